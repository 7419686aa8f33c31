"""--target=x86-64: one build that picks its instructions as it runs."""

import json
import platform
import re
import shutil
import subprocess

import numpy as np
import pytest
from models import save_residual_block
from program import Program

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")

TARGET = "--target=x86-64"
STRICT = "-std=c99 -Wall -Wextra -Wconversion -pedantic -Wmissing-prototypes -Werror"
TIERS = ["", "-DTOSA2C_NO_AVX512", "-DTOSA2C_NO_AVX2"]


def save_layers(folder, calls=None):
    """Its channels fill no whole number of panels, and a variable follows an odd-sized one."""
    p = Program(calls)
    small, total = p.variable([1, 1, 3]), p.variable([1, 5, 72])
    x = p.matmul(p.input([1, 5, 40]), p.constant(p.random.uniform(-1, 1, (1, 40, 72))))
    x = p.op("add", x, p.read(total))
    p.write(total, x)
    y = p.op("add", p.slice(p.slice(x, 1, 0, 1), 2, 0, 3), p.read(small))
    p.write(small, y)
    p.save(folder, p.matmul(x, p.constant(p.random.uniform(-1, 1, (1, 72, 48)))), y)
    return p


def sizes(cli, *flags):
    return json.loads(cli("compile", "model.mlir", "-o", "out", "--format=json", *flags).stdout)


@pytest.mark.parametrize("tier", [*TIERS, "-DTOSA2C_PLAIN_C"])
def test_each_tier_finds_the_state_the_ports_and_the_weights(cli, tmp_path, tier):
    flags = [TARGET, "--io=workspace", "--weights=file"]
    build = [f"--cflags=-O0 {STRICT} {tier}"]
    save_layers(tmp_path, calls=3).check(cli, *flags, tolerance=1e-5, build=build)


def test_float_weights_lie_there_once(cli, tmp_path):
    save_layers(tmp_path)
    assert sizes(cli, TARGET)["weight_bytes"] < 1.15 * 4 * (40 * 72 + 72 * 48)


@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs qemu-user")
@pytest.mark.parametrize("cc", ["cc", "clang"])
def test_the_processor_chooses_the_tier_and_each_passes_the_self_test(cli, tmp_path, cc):
    if not shutil.which(cc):
        pytest.skip(f"needs {cc}")
    save_residual_block(tmp_path)
    cli("compile", "model.mlir", TARGET, "--self-test", "-o", "out")
    (tmp_path / "hook.h").write_text(
        "extern const char *ran;\n#define MODEL_BEFORE_LAYER(layer) (ran = __func__)\n"
    )
    (tmp_path / "app.c").write_text("""#include <stdio.h>
        #include "out/model.h"
        const char *ran;
        static char workspace[MODEL_SELF_TEST_WORKSPACE_BYTES] __attribute__((aligned(64)));
        int main(void) { return model_self_test(workspace) || printf("%s", ran) < 0; }\n""")
    sources = ["app.c", *(tmp_path / "out").glob("*.c")]
    build = [cc, "-O1", *STRICT.split(), "-include", "hook.h", *sources, "-lm"]
    subprocess.run(build, cwd=tmp_path, check=True)
    subprocess.run(["./a.out"], cwd=tmp_path, check=True)
    # Without XSAVE no operating system keeps the wide registers.
    tiers = {"qemu64": "sse2", "Haswell": "avx2", "Haswell,-fma": "sse2", "Haswell,-xsave": "sse2"}
    for cpu, tier in tiers.items():
        command = ["qemu-x86_64", "-cpu", cpu, "./a.out"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert done.stdout == f"model_layers_{tier}"


def test_a_limit_on_ram_holds_for_every_tier(cli, tmp_path):
    save_residual_block(tmp_path)
    least = sizes(cli, TARGET, "--optimize=memory")["workspace_bytes"]
    assert least < sizes(cli, TARGET)["workspace_bytes"]
    assert sizes(cli, TARGET, f"--max-ram={least}")["workspace_bytes"] <= least


def test_a_schedule_applies_to_the_tier_that_it_names(cli, tmp_path):
    p = save_layers(tmp_path)
    cli("tune", "model.mlir", "--target=x86-64-avx2", "--budget=0", "-o", "plan")
    p.check(cli, TARGET, "--schedule=plan", tolerance=1e-5)
    cli("tune", "model.mlir", TARGET, "--budget=0", "-o", "own")
    assert re.search(r"target\W+x86-64-\w+", (tmp_path / "own").read_text())


def test_loop_ir_is_for_one_tier(cli, tmp_path):
    save_layers(tmp_path)
    advice = "such as --target=x86-64-"
    assert advice in cli("opt", "model.mlir", "--compile", TARGET, status=1).stderr
    cli("opt", "model.mlir", "--compile", "--target=x86-64-avx2", "-o", "loops.mlir")
    refused = cli("compile", "loops.mlir", "--pass-pipeline=compile", TARGET, status=1)
    assert advice in refused.stderr


def test_layers_are_measured_and_dumped(cli, tmp_path):
    p = save_layers(tmp_path)
    report = json.loads(cli("report", "model.mlir", TARGET, "--cc=cc", "--format=json").stdout)
    assert all(layer["code_bytes"] for layer in report["layers"] if layer["macs"])
    result = p.run(cli, TARGET, "--dump-layers=layers", "--cflags=-O0")[0]
    dumps = [np.load(path) for path in (tmp_path / "layers").iterdir()]
    assert any(np.array_equal(dump, result) for dump in dumps)


def test_only_the_default_target_gets_advice(cli, tmp_path):
    save_layers(tmp_path)
    assert "--target=x86-64 is faster" in cli("compile", "model.mlir").stdout
    assert "faster" not in cli("compile", "model.mlir", "--target=generic").stdout
