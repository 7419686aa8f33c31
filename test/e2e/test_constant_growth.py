"""Folding leaves a model's weights in proportion to its own constants."""

import itertools
import json

import numpy as np
import pytest
from models import Network, tensor

SHAPE = (4,) * 6


def shape_operand(net, values):
    kind = f"!tosa.shape<{len(values)}>"
    attribute = f"dense<{list(values)}> : tensor<{len(values)}xindex>"
    return net.op(f"tosa.const_shape {{values = {attribute}}} : () -> {kind}"), kind


def apply(net, name, operands, shape, attrs=""):
    return net.apply(name, operands, attrs, tensor(shape, "i8")), tensor(shape, "i8")


def weight_bytes(cli):
    return json.loads(cli("compile", "model.mlir", "--format=json").stdout)["weight_bytes"]


def check_result(cli):
    cli("run", "model.mlir", "-i", "x.npy", "--interpret", "-o", "want")
    flags = ["--target=scalar", "--cflags=-O0", "--expect=want/out0.npy"]
    cli("run", "model.mlir", "-i", "x.npy", *flags)


@pytest.mark.parametrize(("count", "factor"), [(10, 4), (20, 2)])
def test_a_chain_of_tiles_stays_small(cli, tmp_path, count, factor):
    net = Network((3 * factor**count,))
    value = net.constant([1, 2, 3], "i8")
    for i in range(count):
        value = apply(net, "tile", [value, shape_operand(net, [factor])], [3 * factor ** (i + 1)])
    name, _ = apply(net, "bitwise_xor", [("%arg0", value[1]), value], net.input[1])
    net.save(tmp_path, (name, net.input[1]))
    assert weight_bytes(cli) < 150_000
    check_result(cli)


def test_many_forms_of_one_constant_stay_small(cli, tmp_path):
    net = Network(SHAPE)
    constant = net.constant(net.random.integers(-128, 128, SHAPE), "i8")
    value = ("%arg0", tensor(SHAPE, "i8"))
    for perms in itertools.islice(itertools.permutations(range(6)), 1, 200):
        moved = apply(
            net, "transpose", [constant], SHAPE, f"perms = array<i32: {str(perms)[1:-1]}>"
        )
        value = apply(net, "bitwise_xor", [value, moved], SHAPE)
    net.save(tmp_path, (value[0], SHAPE))
    assert weight_bytes(cli) < 310_000  # all 199 would take 815,104


def test_reshaped_constants_share_their_bytes(cli, tmp_path):
    net = Network((256,))
    constant = net.constant(net.random.integers(-128, 128, 256), "i8")
    value = ("%arg0", tensor([256], "i8"))
    for shape in [(2, 128), (4, 64), (16, 16)]:
        sides = [
            apply(net, "reshape", [x, shape_operand(net, shape)], shape) for x in (value, constant)
        ]
        value = apply(net, "bitwise_xor", sides, shape)
    net.save(tmp_path, (value[0], shape))
    assert weight_bytes(cli) == 256
    check_result(cli)


def test_a_long_chain_on_large_weights_still_folds(cli, tmp_path):
    net = Network((200_000,))
    wide = tensor(net.input[1], "f32")
    value = net.apply("cast", [net.constant(np.arange(200_000) % 100, "i8")], "", wide)
    for name in ["abs", "floor", "exp", "log", "ceil", "abs", "tanh"]:
        value = net.apply(name, [(value, wide)], "", wide)
    net.save(tmp_path, (apply(net, "cast", [(value, wide)], net.input[1])[0], net.input[1]))
    assert cli("opt", "model.mlir", "--tosa-layerwise-constant-fold").stdout.count("tosa.") == 1
