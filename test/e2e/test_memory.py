"""--optimize=memory, --max-ram, and the check of the plan."""

import json
import re

import numpy as np
import pytest
from models import Network, save_residual_block, tensor

SANITIZED = "--cflags=-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
FIRMWARE = ("--target=scalar", "--io=workspace")


def workspace_bytes(cli, folder, *flags):
    cli("compile", "model.mlir", "-o", "out", *FIRMWARE, *flags)
    return int(re.search(r"WORKSPACE_BYTES (\d+)", (folder / "out/model.h").read_text())[1])


def assert_right(cli, folder, *flags):
    cli("run", "model.mlir", "--input=x.npy", "--output-dir=want", "--interpret")
    cli("run", "model.mlir", "--input=x.npy", "--output-dir=got", SANITIZED, *flags)
    want = np.load(folder / "want/out0.npy")
    assert len(np.unique(want)) > 10
    np.testing.assert_array_equal(np.load(folder / "got/out0.npy"), want)


def test_a_residual_block_never_holds_a_whole_inner_tensor(cli, tmp_path):
    save_residual_block(tmp_path)
    assert workspace_bytes(cli, tmp_path) >= 2 * 16384
    assert workspace_bytes(cli, tmp_path, "--optimize=memory") < 16384


@pytest.mark.parametrize("target", ["scalar", "native"])
def test_the_smallest_plan_computes_the_same(cli, tmp_path, target):
    save_residual_block(tmp_path)
    assert_right(cli, tmp_path, "--optimize=memory", "--io=workspace", f"--target={target}")


def test_an_output_lies_over_its_dying_input(cli, tmp_path):
    net = Network((1, 40, 10, 20))
    net.save(tmp_path, net.conv(net.input, 20, depthwise=True))
    assert workspace_bytes(cli, tmp_path, "--optimize=memory") < 1.2 * 8000
    assert_right(cli, tmp_path, "--optimize=memory", *FIRMWARE)


def test_a_transposed_convolution_stores_no_wide_sums(cli, tmp_path):
    net = Network((1, 8, 8, 4))
    operands = [
        (net.input[0], tensor(net.input[1], "i8")),
        net.constant(net.random.integers(-127, 128, (16, 4, 4, 4)), "i8"),
        net.constant(range(16), "i32"),
        *[net.constant([0], "i8")] * 2,
    ]
    attrs = "acc_type = i32, out_pad = array<i64: -1, -1, -1, -1>, stride = array<i64: 2, 2>"
    shape = (1, 16, 16, 16)
    sums = net.apply("transpose_conv2d", operands, attrs, tensor(shape, "i32"))
    net.save(tmp_path, net.rescale(sums, shape, "i32", "i8", 40))
    assert workspace_bytes(cli, tmp_path) < 1.5 * np.prod(shape)
    assert_right(cli, tmp_path, *FIRMWARE)


def test_one_branch_ends_before_the_next_starts(cli, tmp_path):
    net = Network((1, 1, 1, 4))
    wide = [net.conv(net.input, 1000, kernel=1) for _ in range(4)]
    narrow = [net.conv(branch, 4, kernel=1) for branch in wide]
    net.save(tmp_path, net.add(net.add(*narrow[:2]), net.add(*narrow[2:])))
    assert workspace_bytes(cli, tmp_path, "--optimize=memory") < 1100
    words = ["report", "model.mlir", *FIRMWARE, "--optimize=memory", "--format=json"]
    layers = json.loads(cli(*words).stdout)["layers"]
    assert [layer["number"] for layer in layers] == list(range(1, len(layers) + 1))
    assert all(layer["schedule"] and layer["weight_bytes"] >= layer["macs"] for layer in layers)


def test_max_ram_gives_up_only_what_it_must(cli, tmp_path):
    save_residual_block(tmp_path)
    fastest = workspace_bytes(cli, tmp_path)
    smallest = workspace_bytes(cli, tmp_path, "--optimize=memory")
    assert workspace_bytes(cli, tmp_path, "--max-ram=1M") == fastest
    assert smallest < workspace_bytes(cli, tmp_path, "--max-ram=30K") <= 30 * 1024
    assert workspace_bytes(cli, tmp_path, f"--max-ram={smallest}") <= smallest
    assert_right(cli, tmp_path, "--max-ram=30K", *FIRMWARE)


def test_max_ram_says_what_is_in_the_way(cli, tmp_path):
    save_residual_block(tmp_path)
    done = cli("compile", "model.mlir", "-o", "none", *FIRMWARE, "--max-ram=1K", status=1)
    smallest = int(re.search(r"the smallest memory plan found takes (\d+) bytes", done.stderr)[1])
    assert workspace_bytes(cli, tmp_path, f"--max-ram={smallest}") == smallest
    assert smallest <= workspace_bytes(cli, tmp_path, "--optimize=memory")
    notes = re.findall(r"alive at the peak: \S+, (\d+) bytes(?:, (\d+) of them)?", done.stderr)
    assert 0.9 * smallest < sum(int(own) - int(shared or 0) for own, shared in notes) <= smallest
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("size", ["0", "-4K", "64KB", "K", "1.5M"])
def test_max_ram_takes_only_sizes(cli, size):
    assert "64K" in cli("compile", "model.mlir", f"--max-ram={size}", status=2).stderr


def test_a_plan_that_overwrites_live_bytes_is_refused(cli, tmp_path):
    save_residual_block(tmp_path)
    planned = cli("opt", "model.mlir", "--compile", "--target=scalar").stdout
    cli("opt", "-", "--verify-plan", input=planned)
    crowded = re.sub(r"\{offset = \d+", "{offset = 0", planned)
    done = cli("opt", "-", "--verify-plan", input=crowded, status=1)
    assert "whose bytes the memory plan gave to another" in done.stderr
