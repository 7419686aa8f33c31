"""The commands of the manual's pages on firmware and targets."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from manual import blocks, examples, follow


@pytest.mark.parametrize(
    ("page", "printed"),
    [("docs/firmware.md", "modelled cycles"), ("docs/targets.md", "127, -128, -128]")],
)
def test_the_commands_run(build, digits, tmp_path, page, printed):
    shutil.copy(digits / "model.mlir", tmp_path / "kws.mlir")
    shutil.copy(digits / "inputs/7.npy", tmp_path / "x.npy")
    commands = [each for each in examples(page) if re.match("tosa2c(?!.*wasm32)", each[0])]
    assert printed in follow(commands, tmp_path, build)


@pytest.mark.parametrize("page", ["docs/guide-firmware.md", "docs/guide-strategies.md"])
def test_the_guides_steps_for_a_board(build, tmp_path, page):
    step = re.compile(r"cp |cd |arm-none-eabi|qemu|tosa2c .*--target=(stm32|cortex)")
    assert "cycles" in follow([c for c in examples(page) if step.match(c[0])], tmp_path, build)


@pytest.mark.parametrize(
    "target",
    ["cortex-m0", "cortex-m4", "cortex-m55", "rv32", "rv32v", "rv64v", "aarch64", "wasm32"],
)
def test_the_printed_command_builds_the_code(cli, root, tmp_path, target):
    model = root / "docs/examples/walkthrough/tiny.mlir"
    printed = cli("compile", model, f"--target={target}", "-o", "out").stdout
    library = " --specs=picolibc.specs" if target == "rv32" else ""  # its GCC has no default one
    subprocess.run(printed.splitlines()[-1] + library, shell=True, cwd=tmp_path, check=True)
    assert (tmp_path / "tiny.o").exists()


def test_javascript_calls_the_module(build, digits, tmp_path):
    page = "docs/targets.md"
    shutil.copy(digits / "model.mlir", tmp_path / "kws.mlir")
    shutil.copy(digits / "inputs/7.npy", tmp_path / "x.npy")
    (tmp_path / "exports.c").write_text(blocks(page, "c")[0])
    start = f"const features = {np.load(tmp_path / 'x.npy').ravel().tolist()};\n"
    start += 'const bytes = (await import("node:fs")).readFileSync("kws.wasm");\n'
    (tmp_path / "app.mjs").write_text(start + blocks(page, "js")[0] + "console.log(...scores);")
    commands = [*"".join(blocks(page, "sh")).splitlines(), "node app.mjs"]
    printed = follow([(command, "") for command in commands], tmp_path, build)
    assert "127, -128, -128]" in printed and printed.endswith("127 -128 -128\n")
