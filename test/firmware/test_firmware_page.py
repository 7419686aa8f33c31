"""The commands of the manual's page on firmware."""

import shutil

from manual import examples, follow


def test_the_commands_run(build, digits, tmp_path):
    shutil.copy(digits / "model.mlir", tmp_path / "kws.mlir")
    shutil.copy(digits / "inputs/7.npy", tmp_path / "x.npy")
    commands = [each for each in examples("docs/firmware.md") if each[0].startswith("tosa2c")]
    assert "127, -128, -128]" in follow(commands, tmp_path, build)
