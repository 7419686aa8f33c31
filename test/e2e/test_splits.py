"""Where whole rows are too much: patches, parts of the channels, and groups through a concat."""

import json

import numpy as np
import pytest
from models import Network, tensor
from program import Program
from test_memory import assert_right

SCALAR = "--target=scalar"


def described(cli, *flags):
    return json.loads(cli("report", "model.mlir", SCALAR, "--format=json", *flags).stdout)


def test_patches_go_below_the_smallest_plan_of_rows(cli, tmp_path):
    net = Network((1, 12, 200, 3))
    x = net.conv(net.conv(net.input, 24), 24, depthwise=True)
    x = net.add(x, net.conv(x, 24, depthwise=True))
    net.save(tmp_path, net.conv(net.conv(x, 2, stride=2), 4, stride=2))
    rows = described(cli, "--optimize=memory")
    limit = rows["workspace_bytes"] * 2 // 5
    patches = described(cli, f"--max-ram={limit}")
    assert patches["workspace_bytes"] <= limit
    assert rows["macs"] < patches["macs"] < 1.2 * rows["macs"]
    assert patches["weight_bytes"] < 1.1 * rows["weight_bytes"]
    assert_right(cli, tmp_path, SCALAR, f"--max-ram={limit}", "--self-test")


def test_a_bottleneck_runs_on_parts_of_its_channels(cli, tmp_path):
    net = Network((1, 6, 6, 8))
    x = net.conv(net.conv(net.input, 200, kernel=1), 200, kernel=5, depthwise=True, stride=5)
    net.save(tmp_path, net.conv(x, 8, kernel=1))
    rows = described(cli, "--optimize=memory")
    limit = rows["workspace_bytes"] // 2
    parts = described(cli, f"--max-ram={limit}")
    assert parts["macs"] == rows["macs"]
    assert_right(cli, tmp_path, SCALAR, f"--max-ram={limit}")


def concat(net, *parts):
    shape = (*parts[0][1][:3], sum(shape[3] for _, shape in parts))
    operands = [(name, tensor(shape, "i8")) for name, shape in parts]
    return net.apply("concat", operands, "axis = 3 : i32", tensor(shape, "i8")), shape


@pytest.mark.parametrize("target", ["scalar", "native"])
def test_a_group_passes_through_concatenations(cli, tmp_path, target):
    net = Network((1, 64, 10, 4))
    x = net.conv(net.input, 6)
    both = concat(net, net.conv(x, 20, kernel=1), net.conv(x, 13), x)
    net.save(tmp_path, net.conv(concat(net, both, net.conv(both, 5)), 4))
    flags = ["--optimize=memory", f"--target={target}"]
    assert described(cli, *flags)["workspace_bytes"] < np.prod(both[1]) / 2
    assert_right(cli, tmp_path, *flags)


def test_a_limit_that_nothing_meets_names_the_smallest_patches(cli, tmp_path):
    p = Program()
    x = p.input((1, 8, 96, 2))
    for channels in (12, 12, 1):
        weights = p.random.uniform(-1, 1, (channels, 3, 3, x.shape[3]))
        x = p.conv(x, p.constant(weights))
    p.save(tmp_path, x)
    refusal = cli("compile", "model.mlir", SCALAR, "--max-ram=1", status=1).stderr
    least = int(refusal.partition("found takes ")[2].split()[0])
    assert least < described(cli, "--optimize=memory")["workspace_bytes"] / 3
    assert p.check(cli, SCALAR, f"--max-ram={least}", tolerance=1e-5)["workspace_bytes"] == least
