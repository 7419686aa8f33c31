"""On a board, no slice takes much more than its budget."""

import re

import numpy as np
import pytest
from models import Network, save_residual_block

BUDGET = 5000
STOPWATCH = """
#include <stdint.h>
#include <stdio.h>
uint64_t board_instructions(void);
int __real_model_run_slice(void *, void *, void *, void *);
int __wrap_model_run_slice(void *place, void *workspace, void *in, void *out)
{
    static long slices, longest, total;
    const uint64_t start = board_instructions();
    const int status = __real_model_run_slice(place, workspace, in, out);
    const long length = (long)(board_instructions() - start);
    slices++, total += length, longest = length > longest ? length : longest;
    if (status >= 0)
        printf("mean %ld, longest %ld\\n", total / slices, longest);
    return status;
}
"""


def save_long_sum(folder):
    net = Network((1, 1, 1, 20000))
    net.save(folder, net.conv(net.input, 4, kernel=1))


@pytest.mark.parametrize(
    ("target", "save", "goal"),
    [
        ("cortex-m0", save_residual_block, "speed"),
        ("cortex-m4", save_residual_block, "memory"),
        ("cortex-m55", save_long_sum, "speed"),
        ("rv32", save_residual_block, "memory"),
    ],
)
def test_slices_keep_near_their_budget(cli, tmp_path, target, save, goal):
    save(tmp_path)
    (tmp_path / "stopwatch.c").write_text(STOPWATCH)
    words = ["run", "model.mlir", "--input=x.npy"]
    cli(*words, "--interpret", "--output-dir=want")
    flags = [f"--target={target}", f"--optimize={goal}", f"--slice={BUDGET}"]
    done = cli(*words, *flags, "--cflags=stopwatch.c -Wl,--wrap=model_run_slice")
    want = np.load(tmp_path / "want/out0.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), want)
    mean, longest = map(int, re.search(r"mean (\d+), longest (\d+)", done.stderr).groups())
    assert BUDGET / 4 < mean <= longest < BUDGET * (4 if target == "cortex-m0" else 2.5)
