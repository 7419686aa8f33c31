"""The commands of the manual's page on firmware."""

import shutil
import subprocess

import pytest
from manual import examples, follow


def test_the_commands_run(build, digits, tmp_path):
    shutil.copy(digits / "model.mlir", tmp_path / "kws.mlir")
    shutil.copy(digits / "inputs/7.npy", tmp_path / "x.npy")
    commands = [each for each in examples("docs/firmware.md") if each[0].startswith("tosa2c")]
    assert "127, -128, -128]" in follow(commands, tmp_path, build)


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "cortex-m55", "rv32", "aarch64"])
def test_the_printed_command_builds_the_code(cli, root, tmp_path, target):
    model = root / "docs/examples/walkthrough/tiny.mlir"
    printed = cli("compile", model, f"--target={target}", "-o", "out").stdout
    library = " --specs=picolibc.specs" if target == "rv32" else ""  # its GCC has no default one
    subprocess.run(printed.splitlines()[-1] + library, shell=True, cwd=tmp_path, check=True)
    assert (tmp_path / "tiny.o").exists()
