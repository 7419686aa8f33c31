"""Quantized operators of .tflite files.

A checksum is of what the reference kernels of TensorFlow Lite Micro give for the same model and
inputs, or LiteRT's for the resize of int16, which it lacks. Round scales put many results on a
half, where the order of roundings shows.
"""

import zlib

import numpy as np
import pytest
from tflite_runs import both_ways, run_calls
from tflite_writer import Model

SHAPE = [1, 8, 8, 8]
BYTES = {"type": "i8", "scale": 0.05, "zero_point": 3}
OTHER_BYTES = {"type": "i8", "scale": 0.02, "zero_point": -40}
COARSE_BYTES = {"type": "i8", "scale": 0.1, "zero_point": -7}
WORDS = {"type": "i16", "scale": 0.0003}
OTHER_WORDS = {"type": "i16", "scale": 0.0012}
PROBABILITY = {"type": "i8", "scale": 2**-8, "zero_point": -128}
UNIT_BYTES = {"type": "i8", "scale": 2**-7}
UNIT_WORDS = {"type": "i16", "scale": 2**-15}
WINDOW = {"padding": "SAME", "stride_w": 2, "stride_h": 2}


def scattered(shape, seed, low, high):
    """Every integer of the range in turn, in an order that no release of NumPy changes."""
    steps = np.arange(np.prod(shape, dtype=int)) * 40507 + seed * 7919
    return (low + steps % (high - low + 1)).reshape(shape)


def weights(g, shape, axis=0, type="i8"):
    scales = 0.002 * (1 + np.arange(shape[axis]) % 3)
    reach = 7 if type == "i4" else 127
    return g.constant(scattered(shape, 5, -reach, reach), type, scale=scales, axis=axis)


def bias(g, count, type):
    return g.constant(scattered([count], 6, -900, 900), type)


def layer(name, inputs, result, more=lambda g: [], shape=SHAPE, least=None, **options):
    """Gives a model of one operator, and its inputs."""
    model = Model()
    g = model.main
    operands = [g.input(SHAPE, **details) for details in inputs] + more(g)
    g.outputs = [g.op(name, operands, g.tensor(shape, **result), **options)]
    limits = [np.iinfo(x.dtype) for x in g.inputs]
    values = [scattered(SHAPE, i, least or x.min, x.max) for i, x in enumerate(limits)]
    return model, values


LAYERS = {
    "add": layer("ADD", [BYTES, OTHER_BYTES], COARSE_BYTES, activation="RELU6"),
    "add i16": layer("ADD", [WORDS, OTHER_WORDS], OTHER_WORDS),
    "sub i16": layer("SUB", [WORDS, OTHER_WORDS], OTHER_WORDS),
    "mul": layer("MUL", [BYTES, OTHER_BYTES], COARSE_BYTES),
    "div": layer("DIV", [BYTES, OTHER_BYTES], OTHER_BYTES, least=30),
    "squared difference": layer("SQUARED_DIFFERENCE", [BYTES, OTHER_BYTES], COARSE_BYTES),
    "add_n": layer("ADD_N", [BYTES] * 3, COARSE_BYTES),
    "cumsum": layer("CUMSUM", [BYTES], COARSE_BYTES, lambda g: [g.constant(3)]),
    "less": layer("LESS", [BYTES, OTHER_BYTES], {"type": "bool"}),
    "abs": layer("ABS", [BYTES], COARSE_BYTES),
    "relu": layer("RELU", [BYTES], OTHER_BYTES),
    "leaky relu": layer("LEAKY_RELU", [BYTES], COARSE_BYTES, alpha=0.3),
    "prelu": layer("PRELU", [BYTES, OTHER_BYTES], COARSE_BYTES),
    "elu": layer("ELU", [BYTES], OTHER_BYTES),
    "hard swish": layer("HARD_SWISH", [BYTES], OTHER_BYTES),
    "rsqrt": layer("RSQRT", [BYTES], OTHER_BYTES, least=3),
    "rsqrt i16": layer("RSQRT", [WORDS], WORDS, least=1),
    "logistic": layer("LOGISTIC", [COARSE_BYTES], PROBABILITY),
    "logistic i16": layer("LOGISTIC", [WORDS], UNIT_WORDS),
    "tanh": layer("TANH", [OTHER_BYTES], UNIT_BYTES),
    "tanh i16": layer("TANH", [WORDS], UNIT_WORDS),
    "softmax": layer("SOFTMAX", [OTHER_BYTES], PROBABILITY, beta=1.0),
    "softmax i16": layer("SOFTMAX", [WORDS], UNIT_WORDS, beta=0.5),
    "log softmax": layer(
        "LOG_SOFTMAX", [BYTES], {"type": "i8", "scale": 1 / 16, "zero_point": 127}
    ),
    "l2 normalization": layer("L2_NORMALIZATION", [BYTES], UNIT_BYTES),
    "mean": layer("MEAN", [BYTES], OTHER_BYTES, lambda g: [g.constant([1, 2])], [1, 8]),
    "to uint8": layer("QUANTIZE", [BYTES], {"type": "u8", "scale": 0.1, "zero_point": 99}),
    "average pool": layer(
        "AVERAGE_POOL_2D",
        [BYTES],
        BYTES,
        shape=[1, 4, 4, 8],
        filter_width=3,
        filter_height=2,
        **WINDOW,
    ),
    "bilinear": layer(
        "RESIZE_BILINEAR",
        [BYTES],
        BYTES,
        lambda g: [g.constant([16, 11])],
        [1, 16, 11, 8],
        half_pixel_centers=1,
    ),
    "bilinear i16": layer(
        "RESIZE_BILINEAR", [WORDS], WORDS, lambda g: [g.constant([13, 11])], [1, 13, 11, 8]
    ),
    "bilinear i16, doubled": layer(
        "RESIZE_BILINEAR", [WORDS], WORDS, lambda g: [g.constant([16, 16])], [1, 16, 16, 8]
    ),
    "grouped conv": layer(
        "CONV_2D",
        [BYTES],
        COARSE_BYTES,
        lambda g: [weights(g, [6, 3, 3, 4]), bias(g, 6, "i32")],
        [1, 4, 4, 6],
        **WINDOW,
    ),
    "conv i4": layer(
        "CONV_2D",
        [BYTES],
        OTHER_BYTES,
        lambda g: [weights(g, [3, 3, 3, 8], type="i4"), bias(g, 3, "i32")],
        [1, 4, 4, 3],
        **WINDOW,
    ),
    "depthwise i16": layer(
        "DEPTHWISE_CONV_2D",
        [WORDS],
        OTHER_WORDS,
        lambda g: [weights(g, [1, 3, 3, 16], 3), bias(g, 16, "i64")],
        [1, 4, 4, 16],
        depth_multiplier=2,
        **WINDOW,
    ),
    "dense i16, bias i32": layer(
        "FULLY_CONNECTED",
        [WORDS],
        OTHER_WORDS,
        lambda g: [weights(g, [5, 8]), bias(g, 5, "i32")],
        [64, 5],
    ),
    "matmul": layer("BATCH_MATMUL", [BYTES, OTHER_BYTES], COARSE_BYTES, adj_x=1),
}
CHECKSUMS = {
    "add": 0xD5FC2FA4,
    "add i16": 0x4E214B54,
    "sub i16": 0x546057C1,
    "mul": 0x2E2492AF,
    "div": 0xB68456FD,
    "squared difference": 0xBC08B296,
    "add_n": 0x0D8F77ED,
    "cumsum": 0x5816BFE5,
    "less": 0x44F86FC3,
    "abs": 0xAAB6E5FF,
    "relu": 0x1D6BF135,
    "leaky relu": 0xAA0CDF1C,
    "prelu": 0x598B289A,
    "elu": 0x0DBF3D84,
    "hard swish": 0xF25DD594,
    "rsqrt": 0x980E1616,
    "rsqrt i16": 0xA53BC93A,
    "logistic": 0xE43C13D4,
    "logistic i16": 0xD4374016,
    "tanh": 0x58A2267E,
    "tanh i16": 0x5B2420E0,
    "softmax": 0xF65DF5F7,
    "softmax i16": 0x51F5C9C6,
    "log softmax": 0xF24E803E,
    "l2 normalization": 0x2CFFCB7F,
    "mean": 0x712522C3,
    "to uint8": 0xF7BA04CA,
    "average pool": 0x8071ED08,
    "bilinear": 0x00C1A71D,
    "bilinear i16": 0xD8E06C3A,
    "bilinear i16, doubled": 0x2EE4AAF0,
    "grouped conv": 0xEBDA2F75,
    "conv i4": 0xAD112D50,
    "depthwise i16": 0xD499913F,
    "dense i16, bias i32": 0xBD715EF4,
    "matmul": 0x391417DC,
}


@pytest.mark.parametrize("name", LAYERS)
def test_equals_the_reference_kernels(cli, tmp_path, name):
    model, inputs = LAYERS[name]
    (got,) = run_calls(cli, tmp_path, model, [x[None] for x in inputs], "--interpret")
    assert zlib.crc32(got.tobytes()) == CHECKSUMS[name]


def result_of(cli, folder, name, inputs, result, values, *flags, **options):
    model = Model()
    g = model.main
    operands = [g.input(np.shape(x), **details) for x, details in zip(values, inputs, strict=True)]
    g.outputs = [g.op(name, operands, g.tensor(np.shape(values[0]), **result), **options)]
    return run_calls(cli, folder, model, [[x] for x in values], *flags or ["--interpret"])[0][0]


@both_ways
@pytest.mark.parametrize("to", [BYTES, WORDS], ids=["i8", "i16"])
def test_quantize_divides_exactly_and_saturates(cli, tmp_path, way, to):
    limits, scale = np.iinfo(np.int8 if to is BYTES else np.int16), np.float32(to["scale"])
    halves = np.float32(np.linspace(limits.min - 9, limits.max + 9, 999).round() + 0.5) * scale
    near = (halves.view(np.int32)[:, None] + np.int32([-2, -1, 0, 1, 2])).view(np.float32)
    x = np.float32([*near.ravel(), 1e30, -1e30, np.inf, -np.inf])
    steps = (x / scale).astype(float)
    want = np.trunc(steps + np.copysign(0.5, steps)) + to.get("zero_point", 0)
    got = result_of(cli, tmp_path, "QUANTIZE", [{}], to, [x], way)
    np.testing.assert_array_equal(got, want.clip(limits.min, limits.max))


def test_relu6_requantizes(cli, tmp_path):
    got = result_of(cli, tmp_path, "RELU6", [BYTES], COARSE_BYTES, [[-128, 3, 43, 127]])
    assert got.tolist() == [-7, -7, 13, 53]


def test_tanh_takes_the_scale_of_its_result(cli, tmp_path):
    got = result_of(cli, tmp_path, "TANH", [BYTES], COARSE_BYTES, [[-128, 3, 13, 127]])
    assert got.tolist() == [-17, -7, -2, 3]


def test_a_tiny_quotient_is_zero(cli, tmp_path):
    got = result_of(cli, tmp_path, "DIV", [BYTES, BYTES], COARSE_BYTES, [[3, 4, 2], [127] * 3])
    assert got.tolist() == [-7] * 3


@pytest.mark.parametrize("length", [1024, 16384])
def test_softmax_of_a_long_row(cli, tmp_path, length):
    fine = {"type": "i16", "scale": 2**-16, "zero_point": -32768}
    got = result_of(cli, tmp_path, "SOFTMAX", [BYTES], fine, [[5] * length], beta=1.0)
    assert set(got.tolist()) == {65536 // length - 32768}
    got = result_of(cli, tmp_path, "SOFTMAX", [BYTES], PROBABILITY, [[5] * length], beta=1.0)
    assert set(got.tolist()) == {-128}
    logarithm = {"type": "i8", "scale": 1 / 16, "zero_point": 127}
    got = result_of(cli, tmp_path, "LOG_SOFTMAX", [BYTES], logarithm, [[5] * length])
    assert set(got.tolist()) == {127 - round(16 * np.log(length))}


def test_a_long_sum_does_not_overflow(cli, tmp_path):
    unit, coarse = {"type": "i8", "scale": 1}, {"type": "i8", "scale": 100}
    got = result_of(cli, tmp_path, "ADD_N", [unit] * 50, coarse, [[100, -100, 2]] * 50)
    assert got.tolist() == [50, -50, 1]


def test_space_to_batch_pads_with_the_zero_point(cli, tmp_path):
    model = Model()
    g = model.main
    x = g.input([1, 1, 1], **BYTES)
    margins = g.constant([[0, 1]])
    g.outputs = [g.op("SPACE_TO_BATCH_ND", [x, g.constant([2]), margins], g.like(x, [2, 1, 1]))]
    (got,) = run_calls(cli, tmp_path, model, [[[[[9]]]]], "--interpret")
    assert got.ravel().tolist() == [9, 3]


def test_uint8_is_computed_as_int8(cli, tmp_path):
    def unsigned(details):
        return details | {"type": "u8", "zero_point": details["zero_point"] + 128}

    x, y = scattered([2, 300], 1, -128, 127)
    want = result_of(cli, tmp_path, "MUL", [BYTES, OTHER_BYTES], COARSE_BYTES, [x, y])
    inputs = [unsigned(BYTES), unsigned(OTHER_BYTES)]
    got = result_of(cli, tmp_path, "MUL", inputs, unsigned(COARSE_BYTES), [x + 128, y + 128])
    assert got.dtype == np.uint8
    np.testing.assert_array_equal(got, want.astype(int) + 128)


def test_embedding_rows_have_their_own_scales(cli, tmp_path):
    model = Model()
    g = model.main
    table = g.constant([[1, 2], [3, 4], [5, 6]], "i8", scale=[1, 0.5, 0.25])
    g.outputs = [g.op("EMBEDDING_LOOKUP", [g.input([2], "i32"), table], g.tensor([2, 2]))]
    (got,) = run_calls(cli, tmp_path, model, [[[2, 1]]], "--interpret")
    assert got.tolist() == [[[1.25, 1.5], [1.5, 2]]]


def test_a_constant_of_zeros_may_have_the_scale_zero(cli, tmp_path):
    model = Model()
    g = model.main
    operands = [g.input([3], **WORDS), g.constant(0, "i16", scale=0)]
    g.outputs = [g.op("GREATER", operands, g.tensor([3], "bool"))]
    g.outputs.append(g.op("ADD", operands, g.tensor([3], **WORDS)))
    greater, total = run_calls(cli, tmp_path, model, [[[-1, 0, 1]]], "--interpret")
    assert (greater.tolist(), total.tolist()) == ([[False, False, True]], [[-1, 0, 1]])


@pytest.mark.parametrize("type", ["i8", "i16", "i32", "i64"])
def test_fill_takes_its_shape_in_any_integer_type(cli, tmp_path, type):
    model = Model()
    g = model.main
    g.outputs = [
        g.op("FILL", [g.constant([2, 3], type), g.input([], "i8")], g.tensor([2, 3], "i8"))
    ]
    (got,) = run_calls(cli, tmp_path, model, [[5, -7]], "--interpret")
    assert got.tolist() == [[[5] * 3] * 2, [[-7] * 3] * 2]
