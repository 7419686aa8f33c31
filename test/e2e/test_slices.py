"""--slice adds a run function that does a bounded part of the work and returns."""

import subprocess

import numpy as np
import pytest
from models import save_residual_block
from program import Program
from test_memory import assert_right

STRICT = ["-std=c99", "-O1", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
TAKING_TURNS = """
#include <stdio.h>
#include <string.h>
#include "model.h"

static struct {
    model_place place;
    int64_t workspace[MODEL_WORKSPACE_BYTES / 8 + 1];
    int8_t in[MODEL_IN0_COUNT], out[MODEL_OUT0_COUNT], want[MODEL_OUT0_COUNT];
} a, b;
int hook_calls;

#define SLICE(r) model_run_slice(&(r).place, (r).workspace, (r).in, (r).out)

int main(void)
{
    static const model_place fresh;
    long slices = 1;
    for (int i = 0; i < MODEL_IN0_COUNT; i++)
        a.in[i] = (int8_t)(i * 7), b.in[i] = (int8_t)(i * i);
    if (model_run(a.workspace, a.in, a.want) || model_run(b.workspace, b.in, b.want))
        return 1;
    const int hooks_of_two_runs = hook_calls;
    SLICE(b), SLICE(b), b.place = fresh;
    hook_calls = 0;
    for (; SLICE(a) == TOSA2C_UNFINISHED; slices++)
        if (SLICE(b) != TOSA2C_UNFINISHED)
            return 2;
    printf("%ld", slices);
    return SLICE(b) || memcmp(a.out, a.want, sizeof a.out) || memcmp(b.out, b.want, sizeof b.out) ||
           memcmp(&a.place, &fresh, sizeof fresh) || hook_calls != hooks_of_two_runs;
}
"""
HOOKS = """
extern int hook_calls;
#define MODEL_BEFORE_LAYER(layer) hook_calls++
#define MODEL_AFTER_LAYER(layer, output, bytes) hook_calls++
"""


@pytest.mark.parametrize(
    "flags",
    [
        ["--slice=1", "--target=scalar"],
        ["--slice=300", "--target=scalar", "--optimize=memory", "--io=workspace"],
        ["--slice=100", "--target=native", "--pool=a=6K,b=64K", "--self-test"],
    ],
)
def test_results_are_the_same(cli, tmp_path, flags):
    save_residual_block(tmp_path)
    assert_right(cli, tmp_path, *flags)


def count_slices(cli, folder, budget):
    cli("compile", "model.mlir", "--target=scalar", f"--slice={budget}", "-o", "c")
    (folder / "c/app.c").write_text(TAKING_TURNS)
    (folder / "hooks.h").write_text(HOOKS)
    command = ["cc", *STRICT, "-include", "hooks.h", *folder.glob("c/*.c")]
    subprocess.run(command, cwd=folder, check=True)
    return int(subprocess.check_output(["./a.out"], cwd=folder))


def test_two_runs_take_turns_and_the_budget_sets_their_length(cli, tmp_path):
    save_residual_block(tmp_path)
    assert count_slices(cli, tmp_path, 500) > 10 * count_slices(cli, tmp_path, 10000) > 100


@pytest.mark.parametrize("target", ["scalar", "generic", "x86-64"])
def test_a_long_sum_stops_in_its_middle(cli, tmp_path, target):
    p = Program()
    x = p.input((1, 5, 700))
    y = p.matmul(x, p.constant(p.random.uniform(-1, 1, (1, 700, 19))))
    p.save(tmp_path, y, p.reduce("sum", x, 2), p.reduce("max", x, 2), p.concat([x, x], 1))
    p.check(cli, "--slice=60", f"--target={target}", tolerance=1e-5)
    assert "TOSA_KEEP" in "".join(path.read_text() for path in tmp_path.glob("c/*.c"))


def test_loops_branches_and_state(cli, tmp_path):
    p = Program(calls=4)
    x, total = p.input((4, 64), "i32", -9, 9), p.variable((4, 64), "i32")

    def body(i, v):
        is_late = p.op("greater", i, p.scalar(1, i), elem="i1")
        return p.branch(
            is_late,
            [v],
            lambda w: [p.op("add", w, p.reduce("max", w, 1))],
            lambda w: [p.op("sub", p.reduce("min", w, 0), w)],
        )

    p.write(total, p.op("add", p.read(total), p.repeat(4, [x], body)[0]))
    p.save(tmp_path, p.read(total))
    p.check(cli, "--slice=40", "--target=scalar")


def test_a_model_of_many_layers_goes_on_inside_its_parts(cli, tmp_path):
    p = Program()
    x = p.input((3, 5), "i32", -9, 9)
    for i in range(110):
        x = p.op("sub", p.reduce("max", x, i % 2), x)
    p.save(tmp_path, x)
    p.check(cli, "--slice=25", "--target=scalar")
    assert "model_part_2(" in (tmp_path / "c/model.c").read_text()


def test_an_error_of_an_early_slice_comes_out_of_the_last(cli, tmp_path):
    p = Program()
    table, indices = p.input((1, 8, 4), "i32"), p.input((1, 50), "i32", 0, 8)
    p.save(tmp_path, p.op("gather", table, indices, shape=(1, 50, 4), elem="i32"))
    np.save(tmp_path / "in1.npy", np.array([[99] + [0] * 49], np.int32))
    words = ["run", "model.mlir", "--input=in0.npy", "--input=in1.npy", "--slice=20"]
    assert "out of range" in cli(*words, status=1).stderr


def test_bad_budgets_and_threads_are_refused(cli, tmp_path):
    save_residual_block(tmp_path)
    assert "takes 1 to" in cli("compile", "model.mlir", "--slice=0", status=2).stderr
    assert "one thread" in cli("compile", "model.mlir", "--slice=9", "--threads=2", status=1).stderr
