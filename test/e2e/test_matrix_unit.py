"""--target=x86-64-amx. Without AMX, the vectors that stand in for it run."""

import os
import random
import re
import subprocess

import numpy as np
import pytest
from models import Network
from program import Program
from test_vectors import CPU

TARGET = "--target=x86-64-amx"
HAS_AMX = "amx_int8" in CPU
EMULATED = "--cflags=-O1 -DTOSA2C_EMULATE"
BUILD = "--cflags=-O1" if "avx512_vnni" in CPU else EMULATED
needs_amx = pytest.mark.skipif(not HAS_AMX, reason="needs AMX")
SEEDS = range(int(os.environ.get("TOSA2C_MATRIX_SEEDS", "8")))
FLAGS = [
    "--threads=1",
    "--threads=2",
    "--optimize=memory",
    "--optimize=size",
    "--updatable-weights",
    "--slice=3000",
    "--strategy=im2col",
    "--no-fusion",
]


def agrees(cli, folder, *flags):
    """Gives the C."""
    cli("run", "model.mlir", "--input=x.npy", "--interpret", "-o", "want")
    assert len(np.unique(np.load(folder / "want/out0.npy"))) > 10
    cli("run", "model.mlir", "--input=x.npy", "--expect=want/out0.npy", "--keep=c", *flags)
    return "".join(path.read_text() for path in (folder / "c").glob("model*.c"))


@pytest.fixture
def layer(tmp_path):
    """Its last block of rows and its last vector are both short."""
    net = Network((1, 5, 37, 32))
    net.save(tmp_path, net.conv(net.input, 40))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_networks_agree_with_the_interpreter(cli, tmp_path, seed):
    pick = random.Random(seed).choice
    extents, channels = [1, 2, 3, 7, 13, 16, 17, 33, 49], [16, 17, 24, 33, 48, 64, 72, 100, 148]
    net = Network((pick([1, 1, 2]), pick(extents), pick(extents[3:]), pick([64, 72, 96])))
    x = net.conv(net.input, pick(channels))
    for _ in range(pick([0, 1, 2])):
        y = net.conv(x, pick([x[1][3], pick(channels)]), pick([1, 3]), stride=pick([1, 1, 2]))
        x = net.add(x, y) if x[1] == y[1] else pick([y, net.swish(y)])
    net.save(tmp_path, x)
    code = agrees(cli, tmp_path, TARGET, BUILD, FLAGS[seed % len(FLAGS)])
    assert "tosa_matrix_add" in code or seed >= len(FLAGS)  # A few shapes do not gain from it.


def test_two_blocks_of_one_row_each(cli, tmp_path):
    net = Network((1, 4, 257, 32))
    net.save(tmp_path, net.conv(net.input, 32))
    assert "tosa_matrix_start(&sums_matrix, 2, 16," in agrees(cli, tmp_path, TARGET, BUILD)


def test_large_weights_are_fetched_ahead(cli, tmp_path):
    net = Network((1, 7, 7, 384))
    net.save(tmp_path, net.conv(net.input, 320))
    code = agrees(cli, tmp_path, TARGET, BUILD, "--weights=file")
    assert "tosa_matrix_add" in code and "tosa_prefetch_to_read" in code
    text = kernels(cli)
    assert cli("opt", input=text).stdout == text


@needs_amx
def test_intels_dialect_of_assembly(cli, tmp_path, layer):
    assert "tosa_matrix_add" in agrees(cli, tmp_path, TARGET, "--cflags=-O1 -masm=intel")


@pytest.mark.parametrize("columns", [16, 48, 50])
def test_a_product_of_two_inputs(cli, tmp_path, columns):
    """Only constants are padded to whole vectors."""
    p = Program()
    a, b = (p.input(shape, "i8", -128, 128) for shape in ((3, 35, 128), (3, 128, columns)))
    a = p.op("clamp", a, min_val="0 : i8", max_val="127 : i8")
    zero = p.constant([0], "i8")
    p.save(tmp_path, p.op("matmul", a, b, zero, zero, shape=(3, 35, columns), elem="i32"))
    p.check(cli, TARGET, build=[BUILD])
    assert ("tosa_matrix_add" in (tmp_path / "c/model.c").read_text()) == (columns % 16 == 0)


@pytest.mark.parametrize("cflags", ["-DTOSA2C_EMULATE", "-DTOSA2C_EMULATE -DTOSA2C_PLAIN_C"])
def test_the_plain_twin_is_right_and_silent(cli, tmp_path, layer, cflags):
    strict = "-std=c99 -Wall -Wextra -Wconversion -pedantic -Werror"
    assert "tosa_matrix_add" in agrees(cli, tmp_path, TARGET, f"--cflags=-O1 {strict} {cflags}")


def test_the_tier_is_written_only_where_it_has_work(cli, tmp_path, layer):
    for cflags in "", "-DTOSA2C_NO_AMX":
        code = agrees(cli, tmp_path, "--target=x86-64", f"--cflags=-O0 {cflags}")
        assert "tosa_runs_amx" in code
    net = Network((1, 9, 9, 32))
    net.save(tmp_path, net.conv(net.input, 32, depthwise=True))
    cli("compile", "model.mlir", "--target=x86-64", "-o", "idle")
    code = (tmp_path / "idle/model.c").read_text()
    assert "tosa_runs_avx512" in code and "amx" not in code
    bench = ["--target=x86-64", "--layers", "--strategy=auto", "--rounds=1", "--cflags=-O0"]
    assert "matrix" not in cli("bench", "model.mlir", *bench).stdout


HOST = """#include <signal.h>
#include <stdio.h>
#include "model.h"
static _Alignas(MODEL_WORKSPACE_ALIGN) char workspace[MODEL_WORKSPACE_BYTES], stack[8192];
static int8_t x[MODEL_IN0_COUNT], y[MODEL_OUT0_COUNT];
int main(void)
{
    if (!fread(x, sizeof x, 1, stdin)) return 1;
    BEFORE;
    return model_run(workspace, x, y) || !fwrite(y, sizeof y, 1, stdout);
}"""
NEIGHBOURS = {
    "signal stack": "if (sigaltstack(&(stack_t){stack, 0, sizeof stack}, 0)) return 2",
    "other shapes": "model_run(workspace, x, y); char shapes[64] = {1, [16] = 4, [48] = 1};"
    '__asm__ volatile("ldtilecfg %0" :: "m"(shapes))',
    "released": 'model_run(workspace, x, y); __asm__ volatile("tilerelease")',
}


@needs_amx
@pytest.mark.parametrize("neighbour", NEIGHBOURS)
def test_what_else_the_process_does_changes_no_result(cli, tmp_path, layer, neighbour):
    """With a signal stack too small for its registers, Linux refuses AMX."""
    cli("run", "model.mlir", "--input=x.npy", "--interpret")
    cli("compile", "model.mlir", TARGET)
    (tmp_path / "app.c").write_text(HOST.replace("BEFORE", NEIGHBOURS[neighbour]))
    subprocess.run(["cc", "-O2", "-march=native", *tmp_path.glob("*.c")], cwd=tmp_path, check=True)
    got = subprocess.check_output([tmp_path / "a.out"], input=np.load(tmp_path / "x.npy").tobytes())
    assert got == np.load(tmp_path / "out0.npy").tobytes()


KEEPS_SHAPES = """#include <string.h>
#include "model.h"
static _Alignas(MODEL_WORKSPACE_ALIGN) char workspace[MODEL_WORKSPACE_BYTES];
static int8_t x[MODEL_IN0_COUNT], y[MODEL_OUT0_COUNT];
static const char shapes[64] = {1, [16] = 4, [48] = 1};
int main(void)
{
    int wrong = 0;
#pragma omp parallel num_threads(2)
    __asm__ volatile("ldtilecfg %0" :: "m"(shapes));
    wrong |= model_run(workspace, x, y);
#pragma omp parallel num_threads(2) reduction(| : wrong)
    {
        char found[64];
        __asm__ volatile("sttilecfg %0" : "=m"(found));
        wrong |= memcmp(found, shapes, sizeof found) != 0;
    }
    return wrong;
}"""


@needs_amx
@pytest.mark.parametrize(("target", "threads"), [(TARGET, 1), ("--target=x86-64", 2)])
def test_each_thread_gets_its_configuration_back(cli, tmp_path, target, threads):
    net = Network((1, 24, 32, 64))
    net.save(tmp_path, net.conv(net.input, 32))
    cli("compile", "model.mlir", target, f"--threads={threads}")
    (tmp_path / "app.c").write_text(KEEPS_SHAPES)
    subprocess.run(["cc", "-O1", "-march=native", "-fopenmp", *tmp_path.glob("*.c")], cwd=tmp_path)
    subprocess.run([tmp_path / "a.out"], check=True)


def kernels(cli, target=TARGET):
    return cli("opt", "model.mlir", "--compile", target, "--threads=1").stdout


@pytest.mark.parametrize("target", [TARGET, "--target=x86-64-avx512-vnni"])
def test_its_own_loop_ir_and_that_of_avx512_both_run(cli, tmp_path, layer, target):
    text = kernels(cli, target)
    assert ("matrix sums" in text) == (target == TARGET)
    assert cli("opt", input=text).stdout == text
    cli("run", "model.mlir", "--input=x.npy", "--interpret", "-o", "want")
    (tmp_path / "loops.mlir").write_text(text)
    flags = [TARGET, BUILD, "--pass-pipeline=verify-plan,verify-accesses"]
    cli("run", "loops.mlir", "--input=x.npy", "--expect=want/out0.npy", *flags)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"products \d", "products 3", "cannot multiply blocks of these shapes"),
        (r"depth = 64>\n", "depth = 32>\n", "cannot multiply blocks of these shapes"),
        (r"products .*", "", "a matrix must start with its products"),
        (r"matrix sums", "block", "products must come first in a matrix"),
        (r"stride = \d+, depth = 64", "stride = 999, depth = 64", "of a buffer of"),
        (r"ow \+ 512\]", "ow + 900]", "of a buffer of 1024"),
    ],
)
def test_damaged_loop_ir_is_refused(cli, layer, old, new, message):
    text = re.sub(old, new, kernels(cli))
    assert message in cli("opt", TARGET, "--verify-accesses", input=text, status=1).stderr


@pytest.mark.parametrize(
    ("loops", "message"),
    [
        ("oh, ow by 5, oc by 16, kh, k by 8, k matrix, ow matrix, oc lanes", None),
        ("oh, ow by 32, oc by 16, kh, k by 8, k matrix, ow matrix, oc lanes", "16 rows"),
        ("oh, ow by 16, oc by 16, kh, k by 16, k matrix, ow matrix, oc lanes", "equal steps"),
        ("oh, ow by 16, oc by 16, kh, k, ow matrix, oc lanes", "a reduction and then"),
    ],
)
def test_a_schedule_may_ask_for_it(cli, tmp_path, layer, loops, message):
    cli("tune", "model.mlir", TARGET, "--budget=0", "--threads=1", "-o", "plan")
    plan = tmp_path / "plan"
    plan.write_text(re.sub(r"(nest \d+) [^#]*matrix[^#]*", rf"\1 {loops} ", plan.read_text()))
    if message:
        assert message in cli("compile", "model.mlir", TARGET, "--schedule=plan", status=1).stderr
    else:
        code = agrees(cli, tmp_path, TARGET, BUILD, "--schedule=plan")
        assert "tosa_matrix_start(&sums_matrix, 1, 5, 1, 8)" in code


def test_a_schedule_for_avx512_serves_it_too(cli, tmp_path, layer):
    cli("tune", "model.mlir", "--target=x86-64-avx512-vnni", "--budget=0", "-o", "plan")
    assert "tosa_matrix" not in agrees(cli, tmp_path, TARGET, BUILD, "--schedule=plan")
