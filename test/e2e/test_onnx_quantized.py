"""Quantized ONNX models against NumPy. The suite `onnx` has ONNX Runtime's own."""

import json

import numpy as np
import pytest
from onnx_quantized import (
    Quantized,
    Tensor,
    convolve,
    dense,
    mean,
    network,
    pool,
    relu,
    softmax,
    swish,
    windows,
)
from onnx_writer import Graph, model, refusal, run, single_node

INT4, UINT4 = 22, 21


def image(q):
    return q.input(1, 4, 6, 5)


def doubled(x):
    """Bilinear, with half-pixel centres."""
    for axis in (2, 3):
        places = np.arange(2 * x.shape[axis]) / 2 - 0.25
        x = np.apply_along_axis(lambda row, p=places: np.interp(p, range(len(row)), row), axis, x)
    return x


def batch_norm(q, x):
    def normalize(x, *parameters):
        scale, bias, center = (p[:, None, None] for p in parameters)
        return (x - center) / 2 * scale + bias

    parameters = [q.floats(4) for _ in range(3)]
    return q.node("BatchNormalization", normalize, x, *parameters, np.float32([4] * 4), epsilon=0.0)


def product(q, x, y):
    return q.node("MatMul", np.matmul, x, y)


# With scales that are powers of two, these are exact in floats, and often half-way between steps.
LINEAR = {
    "conv": lambda q: q.conv(image(q), 5),
    "conv with one scale": lambda q: relu(q, q.conv(image(q), 5, 1, channels=False)),
    "conv with zero points": lambda q: q.conv(image(q), 5, dtype=np.uint8),
    "conv, add, relu": lambda q: relu(q, q.node("Add", np.add, q.conv(image(q), 4), image(q))),
    "conv, max pool": lambda q: pool(q, q.conv(image(q), 4), "MaxPool"),
    "dense": lambda q: dense(q, q.input(20, 3, 2, 2), 9),
    "matmul": lambda q: product(q, q.input(2, 9, 3), q.input(2, 3, 11)),
    "matmul, bias": lambda q: q.node(
        "Add", np.add, product(q, q.input(9, 6), q.weights(6, 12, channels=False)), q.floats(12)
    ),
    "add": lambda q: q.node("Add", np.add, image(q), image(q)),
    "sub": lambda q: q.node("Sub", np.subtract, q.floats(4, 1, 1), image(q)),
    "mul": lambda q: q.node("Mul", np.multiply, image(q), q.input(1, 4, 1, 1)),
    "mean": lambda q: mean(q, q.input(1, 90, 2, 2)),
    "bilinear": lambda q: q.node(
        "Resize", doubled, image(q), None, np.float32([1, 1, 2, 2]), mode="linear"
    ),
    "concat": lambda q: q.node(
        "Concat", lambda *parts: np.concatenate(parts, 1), image(q), q.floats(1, 2, 6, 5), axis=1
    ),
    "pad": lambda q: q.node(
        "Pad", lambda x: np.pad(x, 1, constant_values=0.5), image(q), [1] * 8, np.float32(0.5)
    ),
}
OTHERS = {
    "average pool": lambda q: pool(q, image(q), "AveragePool"),
    "swish, average pool": lambda q: pool(q, swish(q, image(q)), "AveragePool"),
    "average of a volume": lambda q: q.node(
        "AveragePool",
        lambda x: x.mean((2, 3, 4), keepdims=True),
        q.input(1, 99, 2, 3, 2),
        kernel_shape=[2, 3, 2],
    ),
    "batch norm": lambda q: batch_norm(q, image(q)),
    "conv, batch norm": lambda q: batch_norm(q, q.conv(image(q), 4)),
    "prelu": lambda q: q.node(
        "PRelu", lambda x, slope: np.where(x < 0, x * slope, x), image(q), q.floats(4, 1, 1)
    ),
    "swish": lambda q: swish(q, image(q)),
    "softmax": lambda q: q.node("Softmax", lambda x: softmax(x, 1), image(q), axis=1),
    "long softmax": lambda q: q.node("Softmax", lambda x: softmax(x, 1), q.input(1, 9000)),
}
WIDE = ["conv", "dense", "matmul", "add", "mean", "concat", "conv, max pool"]


def steps_off(cli, folder, q, layers, *flags):
    data, expected = q.finish(layers(q))
    (got,) = run(cli, folder, data, q.inputs, *flags)
    assert got.dtype == expected.dtype and len(np.unique(expected)) > 8
    assert "f32>" not in cli("opt", "model.onnx", "--onnx-to-tosa").stdout
    return np.abs(got.astype(int) - expected)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [(name, dtype) for name in LINEAR | OTHERS for dtype in (np.int8, np.uint8)]
    + [(name, dtype) for name in WIDE for dtype in (np.int16, np.uint16)],
)
def test_runs_in_integers(cli, tmp_path, name, dtype):
    off = steps_off(cli, tmp_path, Quantized(dtype), (LINEAR | OTHERS)[name], "--interpret")
    assert off.max() <= 1 and off.mean() <= 0.02


@pytest.mark.parametrize("name", LINEAR)
def test_halves_round_to_even(cli, tmp_path, name):
    off = steps_off(cli, tmp_path, Quantized(dyadic=True), LINEAR[name], "--interpret")
    assert not off.any()


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_network_compiles_and_its_scales_reach_the_header(cli, tmp_path, dtype):
    q = Quantized(dtype)
    data, expected = q.finish(network(q))
    (got,) = run(cli, tmp_path, data, q.inputs)
    assert np.abs(got.astype(int) - expected).max() <= 1
    said = json.loads(cli("compile", "model.onnx", "-o", "out", "--format=json").stdout)
    (source,), (result,) = said["entries"][0]["inputs"], said["entries"][0]["outputs"]
    least = np.iinfo(dtype).min
    assert (source["zero_point"], result["zero_point"]) == (least + 107, least)
    assert 5 < source["scale"] * 256 < 9 and 0 < result["scale"] * 255 < 1
    assert (tmp_path / "out/model.h").read_text().count("_SCALE ") == 2


def test_updatable_code_does_not_follow_the_scales(cli, tmp_path):
    def code(seed):
        q = Quantized(np.uint8, seed=seed)
        in_floats = q.node(
            "LpNormalization", lambda x: x / np.linalg.norm(x), q.requantize(network(q))
        )
        (tmp_path / "model.onnx").write_bytes(q.finish(in_floats)[0])
        cli("compile", "model.onnx", "--updatable-weights", "-o", "out")
        return (tmp_path / "out/model.c").read_text()

    assert code(1) == code(2)


def test_floats_are_divided_exactly(cli, tmp_path):
    scale = np.float32(0.0371)
    halves = (np.arange(-140, 140, dtype=np.float32) + 0.5) * scale
    x = np.concatenate([halves, np.nextafter(halves, 99), np.nextafter(halves, -99), [np.inf]])
    x = np.float32(x)
    data = single_node("QuantizeLinear", [x], scale, np.uint8(131))
    (got,) = run(cli, tmp_path, data, [x])
    np.testing.assert_array_equal(got, (np.rint(x / scale) + 131).clip(0, 255))


def test_a_result_far_beyond_its_range_saturates(cli, tmp_path):
    x, w = np.int8([[127] * 600, [-128] * 600, [0] * 600]), np.int8([[127]] * 600)
    one, zero = np.float32(1), np.int8(0)
    data = single_node("QLinearMatMul", [x], one, zero, w, one, zero, np.float32(1e-4), zero)
    assert run(cli, tmp_path, data, [x])[0].tolist() == [[127], [-128], [0]]


@pytest.mark.parametrize(("weight", "expected"), [(1, 107), (127, 108)])
def test_a_bias_near_the_limit_of_32_bits(cli, tmp_path, weight, expected):
    x, w = np.full((1, 800, 1, 1), 127, np.int8), np.full((1, 800, 1, 1), weight, np.int8)
    one, zero, bias = np.float32(1), np.int8(0), np.int32([2**31 - 200_000])
    data = single_node("QLinearConv", [x], one, zero, w, one, zero, np.float32(2e7), zero, bias)
    assert run(cli, tmp_path, data, [x], "--interpret")[0].item() == expected
    assert "f32>" not in cli("opt", "model.onnx", "--onnx-to-tosa").stdout


@pytest.mark.parametrize("flags", [["--interpret"], ["--target=native"]])
@pytest.mark.parametrize("weight_zero_points", [[0, 0, 0, 0], [0, 3, -2, 1]])
def test_dead_filters_among_live_ones_stay_in_integers(cli, tmp_path, flags, weight_zero_points):
    q = Quantized()
    x, w = q.integers((1, 64, 5, 6), np.uint8), q.integers((4, 64, 3, 3), np.int8)
    w[1], w[3] = -127, 127
    zeros, bias = np.int8(weight_zero_points), np.int32([700, 1000 - 2**31, -45, 2**31 - 1000])
    scales = np.float32([5e-5, 3e-8, 7e-5, 2e-8])
    one, x_zero, y_zero = np.float32(1), np.uint8(0), np.uint8(128)
    data = single_node(
        "QLinearConv", [x], one, x_zero, w, scales, zeros, one, y_zero, bias, pads=[1] * 4
    )
    centered = w.astype(int) - zeros[:, None, None, None]
    sums = np.einsum("nchwyx,ocyx->nhwo", windows(x.astype(int), 3), centered) + bias
    assert sums.min() < -(2**31) and sums.max() > 2**31
    expected = np.clip(np.rint(sums * np.float64(scales)) + 128, 0, 255).transpose(0, 3, 1, 2)
    np.testing.assert_array_equal(run(cli, tmp_path, data, [x], *flags)[0], expected)
    assert "f32>" not in cli("opt", "model.onnx", "--onnx-to-tosa").stdout


def test_zero_points_that_are_data(cli, tmp_path):
    q = Quantized()
    x, w = q.integers((1, 2, 4, 5), np.uint8), q.integers((3, 2, 3, 3), np.int8)
    zero, zeros = np.array(77, np.uint8), np.int8([5, -9, 0])
    data = single_node("ConvInteger", [x, w, zero, zeros], pads=[1] * 4)
    centered = w.astype(int) - zeros[:, None, None, None]
    expected = np.einsum("nchwyx,ocyx->nohw", windows(x.astype(int) - 77, 3), centered)
    np.testing.assert_array_equal(run(cli, tmp_path, data, [x, w, zero, zeros])[0], expected)
    inputs = [x[0], w.reshape(-1)[:15].reshape(5, 3), x[0, :, :, :1], zeros]
    expected = (inputs[0].astype(int) - inputs[2]) @ (inputs[1].astype(int) - zeros)
    got = run(cli, tmp_path, single_node("MatMulInteger", inputs), inputs)
    np.testing.assert_array_equal(got[0], expected)


def packed(nibbles):
    return np.uint8(nibbles[..., ::2] & 15 | nibbles[..., 1::2] << 4)


DEPTH, WIDTH, BLOCK = 256, 128, 32
RANDOM = np.random.default_rng(5)
ROWS = np.float32(RANDOM.uniform(-1, 1, (2, DEPTH)))
NIBBLES = RANDOM.integers(0, 16, (WIDTH, DEPTH))
ZEROS = RANDOM.integers(0, 16, (WIDTH, DEPTH // BLOCK))
SCALES = np.float32(RANDOM.uniform(0.01, 0.02, ZEROS.shape))
DECODED = (NIBBLES - ZEROS.repeat(BLOCK, 1)) * SCALES.repeat(BLOCK, 1)


def nbits(g, x):
    weights = packed(NIBBLES).reshape(WIDTH, -1, BLOCK // 2)
    sizes = {"K": DEPTH, "N": WIDTH, "block_size": BLOCK, "domain": "com.microsoft"}
    return g.node("MatMulNBits", x, weights, SCALES, packed(ZEROS), **sizes), ROWS @ DECODED.T


def blocked(g, x, kind, offset):
    w, zeros = (
        g.constant(a, changes={2: kind, 9: packed(a.ravel() - offset).tobytes()})
        for a in (NIBBLES.T, ZEROS.T)
    )
    w = g.node("DequantizeLinear", w, SCALES.T, zeros, axis=0, block_size=BLOCK)
    return g.node("MatMul", x, w), ROWS @ DECODED.T


def dynamic(g, x):
    w = np.int8(NIBBLES.T * 16 - 128)
    scale = (ROWS.max() - ROWS.min()) / np.float32(255)
    zero = np.rint(-ROWS.min() / scale)
    steps = (np.rint(ROWS / scale) + zero).clip(0, 255) - zero
    node = g.node("DynamicQuantizeMatMul", x, w, SCALES[:, 0], domain="com.microsoft")
    return node, steps @ w * scale * SCALES[:, 0]


@pytest.mark.parametrize(
    ("layer", "bits"),
    [
        (nbits, 4),
        (lambda g, x: blocked(g, x, UINT4, 0), 4),
        (lambda g, x: blocked(g, x, INT4, 8), 4),
        (dynamic, 8),
    ],
)
def test_weights_stay_narrow(cli, tmp_path, layer, bits):
    g = Graph()
    result, expected = layer(g, g.input("x", np.float32, ROWS.shape))
    g.output(result)
    np.testing.assert_allclose(run(cli, tmp_path, model(g), [ROWS])[0], expected, atol=2e-5)
    sizes = json.loads(cli("compile", "model.onnx", "--optimize=size", "--format=json").stdout)
    assert sizes["weight_bytes"] < 1.2 * NIBBLES.size * bits / 8 + 2 * SCALES.nbytes


def test_an_embedding_of_4_bits_stays_packed(cli, tmp_path):
    ids, table = np.int64([[5, -1, WIDTH]]), [packed(NIBBLES), SCALES, packed(ZEROS)]
    g = Graph()
    table.insert(1, g.input("ids", ids.dtype, ids.shape))
    g.output(g.node("GatherBlockQuantized", *table, block_size=BLOCK, domain="com.microsoft"))
    (got,) = run(cli, tmp_path, model(g), [ids])
    np.testing.assert_allclose(got[0], [DECODED[5], DECODED[-1], 0 * DECODED[0]], rtol=1e-6)
    sizes = json.loads(cli("compile", "model.onnx", "--format=json").stdout)
    assert sizes["weight_bytes"] < NIBBLES.size / 2 + 2 * SCALES.nbytes


def test_weights_of_4_bits_serve_a_quantized_convolution(cli, tmp_path):
    q, w = Quantized(), NIBBLES.reshape(WIDTH, DEPTH, 1, 1) - 8
    name = q.graph.constant(w, changes={2: INT4, 9: packed(w.ravel()).tobytes()})
    weights = Tensor(q.graph.node("DequantizeLinear", name, np.float32(0.25)), w / 4)
    layer = q.node("Conv", convolve, q.input(1, DEPTH, 2, 2), weights, q.floats(WIDTH))
    assert steps_off(cli, tmp_path, q, lambda _: layer).max() <= 1
    sizes = json.loads(cli("compile", "model.onnx", "--target=cortex-m4", "--format=json").stdout)
    assert sizes["weight_bytes"] < 0.6 * w.size


BYTES, ONE = np.zeros((2, 3), np.int8), np.float32(1)


@pytest.mark.parametrize(
    ("operator", "constants", "attributes", "message"),
    [
        ("DequantizeLinear", [np.float32([1, 2])], {}, "needs tensor<3xf32> for its scales"),
        ("DequantizeLinear", [np.float32([1, 2])], {"axis": 2}, "no axis 2"),
        ("DequantizeLinear", [np.int32(1)], {}, "needs float, float16 or bfloat16"),
        ("DequantizeLinear", [ONE, np.uint8(0)], {}, "needs int8 for its input #2"),
        ("DequantizeLinear", [ONE, np.int8([1, 2, 3])], {}, "3 numbers for its zero points"),
        ("DequantizeLinear", [np.ones((2, 3), "f")], {"block_size": 2}, "tensor<2x2xf32>"),
        ("QuantizeLinear", [ONE, np.int8(0)], {"output_dtype": 2}, "a zero point of uint8"),
        ("QuantizeLinear", [ONE], {"output_dtype": 23}, "does not quantize"),
        ("MatMulInteger", [BYTES.T, np.int8([[1], [2], [3]])], {}, "malformed"),
    ],
)
def test_bad_parameters_are_refused(cli, tmp_path, operator, constants, attributes, message):
    said = refusal(cli, tmp_path, single_node(operator, [BYTES], *constants, **attributes))
    assert message in said
