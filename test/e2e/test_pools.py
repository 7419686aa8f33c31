"""--pool cuts the workspace over several memories."""

import json
import re
import subprocess

import numpy as np
import pytest
from models import Network, save_residual_block
from program import Program
from test_memory import SANITIZED, assert_right, workspace_bytes

POOLS = ("--pool=dtcm=6K", "--pool=SRAM=48K")
SELF_TEST = """
#include <stdlib.h>
#include "model.h"
int main(void)
{
    void *dtcm = malloc(MODEL_SELF_TEST_DTCM_BYTES), *sram = malloc(MODEL_SELF_TEST_SRAM_BYTES);
    const int wrong_layer = model_self_test(dtcm, sram);
    free(dtcm), free(sram);
    return wrong_layer;
}
"""


def described(cli, *flags):
    words = ["report", "model.mlir", "--target=scalar", "--format=json", *flags]
    return json.loads(cli(*words).stdout)


@pytest.mark.parametrize(
    "flags",
    [
        ["--target=scalar"],
        ["--target=scalar", "--io=workspace", "--optimize=memory"],
        ["--target=native", "--io=workspace", "--weights=file"],
    ],
)
def test_results_are_the_same(cli, tmp_path, flags):
    save_residual_block(tmp_path)
    assert_right(cli, tmp_path, *POOLS, *flags)


def test_every_buffer_lies_in_its_pool(cli, tmp_path):
    save_residual_block(tmp_path)
    said = described(cli, *POOLS, "--io=workspace")
    code = json.loads(
        cli(
            "compile", "model.mlir", "--target=scalar", "--io=workspace", "--format=json", *POOLS
        ).stdout
    )
    assert code["pools"] == said["pools"]
    assert [(p["name"], p["capacity"]) for p in said["pools"]] == [("dtcm", 6144), ("sram", 49152)]
    assert sum(pool["bytes"] for pool in said["pools"]) == said["workspace_bytes"]
    header = (tmp_path / "model.h").read_text()
    for number, pool in enumerate(said["pools"]):
        ends = [b["offset"] + b["bytes"] for b in said["buffers"] if b["pool"] == number]
        assert max(ends) == pool["bytes"] <= pool["capacity"]
        assert f"#define MODEL_{pool['name'].upper()}_BYTES {pool['bytes']}\n" in header
    page = cli("report", "model.mlir", "--target=scalar", "--format=html", *POOLS).stdout
    assert page.count("<svg>") == 2


@pytest.mark.parametrize("busy", [0, 1])
def test_the_busier_of_two_buffers_gets_the_fast_pool(cli, tmp_path, busy):
    p = Program()
    x = p.input((1, 8, 8, 4))
    pair = [p.conv(x, p.constant(p.random.uniform(-1, 1, (4, 1, 1, 4)))) for _ in range(2)]
    readers = [
        p.conv(y, p.constant(p.random.uniform(-1, 1, (32 if i == busy else 1, 1, 1, 4))))
        for i, y in enumerate(pair)
    ]
    p.save(tmp_path, *readers)
    buffers = described(cli, "--pool=fast=1K,slow=1M")["buffers"]
    assert [b["first_layer"] for b in buffers if b["pool"] == 0] == [1 + busy]


def test_pools_bound_the_plan(cli, tmp_path):
    save_residual_block(tmp_path)
    assert workspace_bytes(cli, tmp_path) > 24 * 1024
    assert workspace_bytes(cli, tmp_path, "--pool=a=8K,b=16K") <= 24 * 1024
    assert workspace_bytes(cli, tmp_path, "--pool=a=8K,b=1M", "--max-ram=24K") <= 24 * 1024
    done = cli("compile", "model.mlir", "-o", "none", "--pool=a=100,b=200", status=1)
    assert re.search(r"needs \d+ bytes in 'b', which has 200", done.stderr)
    assert "alive at the peak" in done.stderr
    assert not (tmp_path / "none").exists()


def test_a_large_buffer_finds_the_one_pool_that_holds_it(cli, tmp_path):
    save_residual_block(tmp_path)
    pools = described(cli, "--pool=big=1M,tiny=1")["pools"]
    assert [pool["bytes"] > 0 for pool in pools] == [True, False]


@pytest.mark.parametrize("io", ["pointers", "workspace"])
def test_the_self_test_takes_the_pools(cli, tmp_path, io):
    save_residual_block(tmp_path)
    cli("compile", "model.mlir", "--target=scalar", "--self-test", f"--io={io}", "-o", "c", *POOLS)
    (tmp_path / "c/app.c").write_text(SELF_TEST)
    command = ["cc", "-Wall", "-Wextra", "-Werror", "-fsanitize=address", *tmp_path.glob("c/*.c")]
    subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run(["./a.out"], cwd=tmp_path, check=True)


def test_state_loops_and_tiers(cli, tmp_path):
    p = Program(calls=3)
    x, total = p.input((4, 64), "i32", -9, 9), p.variable((4, 64), "i32")
    (y,) = p.repeat(3, [x], lambda _, v: [p.op("add", v, p.reduce("max", v, 1))])
    p.write(total, p.op("add", p.read(total), y))
    p.save(tmp_path, p.op("sub", p.read(total), p.reduce("min", y, 0)))
    flags = ["--pool=fast=1200,slow=8K", "--io=workspace", "--target=x86-64"]
    assert all(pool["bytes"] for pool in p.check(cli, *flags)["pools"])


def test_entry_points_share_the_pools(cli, tmp_path):
    for name, side in (("small", 6), ("large", 20)):
        net = Network((1, side, side, 4))
        net.save(tmp_path, net.conv(net.conv(net.input, 16), 4))
        (tmp_path / "model.mlir").rename(tmp_path / f"{name}.mlir")
    words = ["run", "small.mlir", "large.mlir", "--input=x.npy", "--io=workspace"]
    cli("run", "large.mlir", "--input=x.npy", "--interpret", "--output-dir=want")
    cli(*words, "--target=scalar", SANITIZED, "--pool=fast=2K,slow=16K")
    want = np.load(tmp_path / "want/out0.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), want)


@pytest.mark.parametrize(
    ("value", "status", "complaint"),
    [
        ("dtcm", 2, "such as dtcm=64K"),
        ("dtcm=0", 2, "such as dtcm=64K"),
        ("=4K", 2, "a pool's name"),
        ("a*/b=4K", 2, "a pool's name"),
        ("a=4K,A=8K", 2, "given twice"),
        (",".join(f"p{i}=1K" for i in range(9)), 2, "at most 8"),
        ("state=1M", 1, "MODEL_STATE_BYTES means something else"),
        ("in0=1M", 1, "MODEL_IN0_BYTES means something else"),
    ],
)
def test_bad_pools_are_refused(cli, tmp_path, value, status, complaint):
    save_residual_block(tmp_path)
    assert complaint in cli("compile", "model.mlir", f"--pool={value}", status=status).stderr


def test_a_buffer_across_two_pools_is_refused(cli, tmp_path):
    save_residual_block(tmp_path)
    planned = cli("opt", "model.mlir", "--compile", "--target=scalar", *POOLS).stdout
    first, second = map(int, re.search(r"pool_bytes = array<i64: (\d+), (\d+)", planned).groups())
    moved = planned.replace(f"i64: {first}, {second}>", f"i64: {first + 1}, {second - 1}>")
    assert "lies in two pools" in cli("opt", "-", "--verify-plan", input=moved, status=1).stderr
