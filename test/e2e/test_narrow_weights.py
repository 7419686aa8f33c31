"""Weights that a model stores narrow and widens in its graph stay narrow in the generated code."""

import json

import numpy as np
import pytest
from program import Program, on_a_board, with_extent

BITS = {"i8": 8, "i4": 4, "signed nibbles": 4, "unsigned nibbles": 4, "f16": 16, "bf16": 16}
OUTPUTS, DEPTH, BLOCK = 47, 96, 32


def nibbles(p, shape, is_signed):
    """Two to a byte along the last axis, unpacked by masks and shifts."""
    halves = (*shape[:-1], shape[-1] // 2, 1)
    packed = p.cast(p.constant(p.random.integers(-128, 128, halves), "i8"), "i32")
    low = p.op("bitwise_and", packed, p.scalar(15, packed))
    high = p.op("arithmetic_right_shift", packed, p.scalar(4, packed), round="false")
    if is_signed:
        low = p.op("sub", low, p.scalar(8, low))
    else:
        high = p.op("bitwise_and", high, p.scalar(15, high))
    return p.reshape(p.concat([low, high], len(shape)), shape)


def stored(p, kind, shape):
    if "nibbles" in kind:
        return nibbles(p, shape, kind.startswith("signed"))
    if "f" in kind:
        return p.constant(p.random.uniform(-1, 1, shape), kind)
    reach = 1 << BITS[kind] - 1
    return p.constant(p.random.integers(-reach, reach, shape), kind)


def decoded(p, kind, shape, scales="channel", zero_point=None):
    """The weights in f32, and the bytes that they need. Channels come first, and blocks last."""
    weights, size = stored(p, kind, shape), np.prod(shape) * BITS[kind] // 8
    if not scales:
        return p.cast(weights, "f32"), size
    each = with_extent([1] * len(shape), 0, shape[0] if scales == "channel" else 1)
    if scales == "block":
        each = (*shape[:-1], shape[-1] // BLOCK, 1)
        weights = p.reshape(weights, (*each[:-1], BLOCK))
    if zero_point:
        points = p.constant(p.random.integers(1, 8, each), zero_point)
        weights = p.op("sub", p.cast(weights, zero_point), points)
    weights = p.mul(p.cast(weights, "f32"), p.constant(p.random.uniform(0.005, 0.01, each)))
    return p.reshape(weights, shape), size + np.prod(each) * (8 if zero_point else 4)


def linear(p, x, weights):
    return p.matmul(x, p.reshape(p.transpose(weights, [1, 0]), (1, *weights.shape[::-1])))


def assert_narrow(p, cli, size, *flags):
    """A vector's spare lanes and a bias may add a little."""
    sizes = p.check(cli, *flags, tolerance=1e-5)
    assert sizes["weight_bytes"] <= 1.1 * size + 256
    return sizes


@pytest.mark.parametrize(
    ("kind", "scales", "zero_point", "target"),
    [
        ("i8", "tensor", "i32", "generic"),
        ("i8", "channel", None, "x86-64-avx512-vnni"),
        ("i8", "block", "f32", "scalar"),
        pytest.param("i8", "block", "f32", "cortex-m55", marks=on_a_board),
        ("i4", "channel", None, "scalar"),
        ("signed nibbles", "block", None, "x86-64-avx2"),
        ("unsigned nibbles", "block", "i32", "scalar"),
        pytest.param("unsigned nibbles", "block", "i32", "cortex-m4", marks=on_a_board),
        ("f16", None, None, "x86-64-avx-vnni"),
        ("bf16", None, None, "scalar"),
    ],
)
def test_a_linear_layer(cli, tmp_path, kind, scales, zero_point, target):
    p = Program()
    weights, size = decoded(p, kind, (OUTPUTS, DEPTH), scales, zero_point)
    p.save(tmp_path, linear(p, p.input((1, 1, DEPTH)), weights))
    assert assert_narrow(p, cli, size, f"--target={target}")["workspace_bytes"] <= 1024


def test_more_nibbles_than_any_small_model_may_fold(cli, tmp_path):
    """Unpacking them writes more than the 64 MiB that folding grants without regard to size."""
    p = Program()
    x, total = p.input((1, 1, 2048)), 0
    for _ in range(6):
        weights, size = decoded(p, "signed nibbles", (2048, 2048))
        x, total = linear(p, x, weights), total + size
    p.save(tmp_path, x)
    sizes = json.loads(cli("compile", "model.mlir", "--weights=file", "--format=json").stdout)
    assert sizes["weight_bytes"] <= 1.1 * total and sizes["workspace_bytes"] <= 2 * 4 * 2048


def test_scales_and_zero_points_that_are_repeated_over_their_blocks(cli, tmp_path):
    p = Program()
    shape, blocks = (OUTPUTS, DEPTH), (OUTPUTS, DEPTH // BLOCK, 1)

    def repeated(values):
        tiled = (*blocks[:2], BLOCK)
        x = p.op("tile", p.constant(values), p.extents((1, 1, BLOCK)), shape=tiled, elem="f32")
        return p.reshape(x, shape)

    weights = p.cast(stored(p, "unsigned nibbles", shape), "f32")
    weights = p.op("sub", weights, repeated(p.random.integers(1, 8, blocks)))
    weights = p.mul(repeated(p.random.uniform(0.005, 0.01, blocks)), weights)
    p.save(tmp_path, linear(p, p.input((1, 1, DEPTH)), weights))
    assert_narrow(p, cli, np.prod(shape) // 2 + 8 * np.prod(blocks), "--target=scalar")


@pytest.mark.parametrize("kind", ["i8", "i4", "f16"])
def test_a_convolution_that_is_optimized_for_size(cli, tmp_path, kind):
    p = Program()
    weights, size = decoded(p, kind, (16, 3, 3, 26))
    p.save(tmp_path, p.conv(p.input((1, 23, 9, 26)), weights))
    assert_narrow(p, cli, size, "--target=x86-64-avx2", "--optimize=size")


def test_a_depthwise_convolution(cli, tmp_path):
    p = Program()
    weights, size = decoded(p, "i8", (61, 5, 5, 1))
    p.save(tmp_path, p.conv(p.input((1, 5, 7, 61)), p.transpose(weights, [1, 2, 0, 3]), True))
    assert_narrow(p, cli, size + 4 * 61, "--target=scalar")


@pytest.mark.parametrize("region", ["loop", "branch"])
def test_weights_that_are_decoded_outside_their_region(cli, tmp_path, region):
    p = Program()
    weights, size = decoded(p, "i8", (DEPTH, DEPTH))
    operands = [p.input((1, 1, DEPTH)), weights]
    if region == "loop":
        results = p.repeat(3, operands, lambda _, x, w: [p.op("tanh", linear(p, x, w)), w])
    else:
        taken = p.input((1,), "i1", 1, 2)
        results = p.branch(taken, operands, lambda x, w: [linear(p, x, w)], lambda x, _: [x])
    p.save(tmp_path, results[0])
    assert assert_narrow(p, cli, size, "--target=scalar")["workspace_bytes"] <= 1024


@pytest.mark.parametrize(
    ("kind", "scales", "zero_point"),
    [("i8", "channel", None), ("i8", "block", "i32"), ("i8", "tensor", "f32"), ("f16", None, None)],
)
def test_an_embedding_table(cli, tmp_path, kind, scales, zero_point):
    p = Program()
    table, size = decoded(p, kind, (OUTPUTS, DEPTH), scales, zero_point)
    operands = [p.reshape(table, (1, OUTPUTS, DEPTH)), p.input((1, 5), "i32", 0, OUTPUTS)]
    p.save(tmp_path, p.op("gather", *operands, shape=(1, 5, DEPTH), elem="f32"))
    assert_narrow(p, cli, size, "--target=scalar")


def test_scales_that_span_several_rows_of_a_table(cli, tmp_path):
    p = Program()
    table = p.reshape(decoded(p, "i8", (2, 10, 8))[0], (1, 20, 8))
    ids = p.input((1, 30), "i32", 0, 20)
    p.save(tmp_path, p.op("gather", table, ids, shape=(1, 30, 8), elem="f32"))
    p.check(cli, "--target=scalar")
