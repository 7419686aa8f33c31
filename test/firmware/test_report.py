"""The report's totals are what a firmware's linker finds."""

import json
import re
import subprocess

import numpy as np
import pytest
from models import save_residual_block
from test_targets import COMPILERS

STREAMING = """
tosa.variable @sum = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %old = tosa.variable_read @sum : tensor<4xf32>
  %sum = tosa.add %x, %old : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %root = tosa.rsqrt %sum : (tensor<4xf32>) -> tensor<4xf32>
  tosa.variable_write @sum, %root : tensor<4xf32>
  return %root : tensor<4xf32>
}
"""
APP = """
#include "model.h"
char workspace[MODEL_WORKSPACE_BYTES];
#ifdef MODEL_STATE_BYTES
char state[MODEL_STATE_BYTES];
#endif
"""
DIPSTICK = """
#include <stdio.h>
enum { WORDS = 1024, PAINT = 0x5AA5C33C };
int __real_model_run(void *, void *, void *, void *);
int __wrap_model_run(void *a, void *b, void *c, void *d)
{
    volatile int *top;
#ifdef __riscv
    __asm__ volatile("mv %0, sp" : "=r"(top) : : "memory");
#else
    __asm__ volatile("mov %0, sp" : "=r"(top) : : "memory");
#endif
    for (int i = 1; i <= WORDS; i++)
        top[-i] = PAINT;
    const int status = __real_model_run(a, b, c, d);
    int words = WORDS;
    while (words && top[-words] == PAINT)
        words--;
    printf("stack %d\\n", 4 * words);
    return status;
}
"""


def link(cli, folder, target, flags, cflags):
    """Gives the flash, the RAM and the weights of the model and its buffers."""
    cli("compile", "model.mlir", f"--target={target}", "-o", "out", *flags)
    (folder / "out/app.c").write_text(APP)
    command = [*COMPILERS[target].split(), *cflags.split(), "-nostartfiles", "-e", "model_run"]
    command.append("-ffunction-sections")
    if target == "rv32":
        (folder / "own.ld").write_text("SECTIONS {} INSERT AFTER .text;")  # not picolibc's
        command += ["--specs=picolibc.specs", "-T", "own.ld"]
    keep = "-Wl,--gc-sections,-u,workspace,-u,model_reset"
    subprocess.run([*command, keep, *folder.glob("out/*.c"), "-lm"], cwd=folder, check=True)
    sizes = subprocess.check_output(["size", "a.out"], cwd=folder, text=True)
    text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    symbols = subprocess.check_output(["nm", "-S", "-td", "a.out"], cwd=folder, text=True)
    weights = sum(
        int(words[1])
        for words in map(str.split, symbols.splitlines())
        if words[2:3] == ["R"] and words[3].startswith("model_")
    )
    return text + data, data + bss, weights


def report(cli, *flags, **keywords):
    return json.loads(cli("report", "model.mlir", "--format=json", *flags, **keywords).stdout)


def totals(said):
    """The linker ends the RAM on a whole word."""
    return (
        said["flash_bytes"],
        (said["ram_bytes"] - said["stack_bytes"] + 3) // 4 * 4,
        said["weight_bytes"],
    )


@pytest.mark.parametrize(
    ("target", "goal", "cflags"),
    [
        ("cortex-m0", "size", "-Os"),
        ("cortex-m4", "speed", "-O2 -mfloat-abi=hard -mfpu=fpv4-sp-d16"),
        ("cortex-m55", "memory", "-O2"),
        ("cortex-m55", "speed", "-Os"),
        ("rv32", "memory", "-Os"),
    ],
)
def test_totals_equal_the_linkers(cli, tmp_path, target, goal, cflags):
    save_residual_block(tmp_path)
    flags = ["--io=workspace", f"--optimize={goal}"]
    said = report(cli, f"--target={target}", f"--cflags={cflags}", *flags)
    found = link(cli, tmp_path, target, flags, cflags)
    assert totals(said) == found
    assert sum(layer["weight_bytes"] for layer in said["layers"]) == said["weight_bytes"]
    kernels = sum(layer["code_bytes"] for layer in said["layers"])
    assert said["code_bytes"] / 2 < kernels < said["code_bytes"]


def test_totals_hold_the_state_and_the_librarys_data(cli, tmp_path):
    (tmp_path / "model.mlir").write_text(STREAMING)
    said = report(cli, "--target=cortex-m55", "--io=workspace")
    assert said["state_bytes"] == 16
    assert said["static_bytes"] > 0
    found = link(cli, tmp_path, "cortex-m55", ["--io=workspace"], "-O2")
    assert totals(said) == found


@pytest.mark.parametrize("target", ["cortex-m4", "rv32"])
def test_without_a_compiler_only_the_weights_count(cli, tmp_path, target):
    save_residual_block(tmp_path)
    flags, bare = [f"--target={target}", "--weights=file"], {"PATH": str(tmp_path)}
    full, partial = report(cli, *flags), report(cli, *flags, env=bare)
    assert partial["compiler"] is None
    assert partial["stack_bytes"] is None
    assert partial["ram_bytes"] == full["ram_bytes"] - full["stack_bytes"]
    assert partial["flash_bytes"] == partial["weight_bytes"] == full["weight_bytes"]
    assert full["flash_bytes"] > full["weight_bytes"] + 1000
    assert "to count the code too" in cli("report", "model.mlir", *flags, env=bare).stdout
    assert "not found" in cli("report", "model.mlir", "--cc=absent", env=bare, status=1).stderr


@pytest.mark.parametrize(
    ("target", "has_floats"),
    [("cortex-m0", False), ("cortex-m0", True), ("cortex-m55", False), ("rv32", True)],
)
def test_the_stack_is_what_a_run_takes(cli, tmp_path, target, has_floats):
    if has_floats:
        (tmp_path / "model.mlir").write_text(STREAMING)
        np.save(tmp_path / "x.npy", np.float32([0.3, 1.7, 2.5, 9]))
    else:
        save_residual_block(tmp_path)
    (tmp_path / "dipstick.c").write_text(DIPSTICK)
    flags = [f"--target={target}", "--optimize=memory"]
    wrapped = "--cflags=dipstick.c -Wl,--wrap=model_run"
    done = cli("run", "model.mlir", "--input=x.npy", wrapped, *flags)
    taken = int(re.search(r"stack (\d+)", done.stderr)[1])
    said = report(cli, *flags)
    assert 50 < taken <= said["stack_bytes"] <= taken + 100
    parts = ("workspace", "state", "static", "stack")
    assert said["ram_bytes"] == sum(said[f"{part}_bytes"] for part in parts)
