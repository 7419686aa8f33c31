"""A node of each family against NumPy. The suite `onnx` has every operator and attribute."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from onnx_writer import Graph, function, model, refusal, run, single_node
from tflite_runs import pattern


def reals(*shape, seed=1):
    return pattern(shape, seed).astype(np.float32)


IMAGE, MATRIX, ROW = reals(1, 2, 5, 6), reals(3, 4), reals(4, seed=2)
FILTERS, WEIGHTS = reals(3, 2, 2, 3, seed=3), reals(4, 5, seed=4)
LINE = np.float32([[[0, 1, 4, 9]]])
CASES = {}


def case(name, operator, inputs, constants, expected, **attributes):
    data = single_node(operator, inputs, *constants, **attributes)
    CASES[name] = data, inputs, expected if isinstance(expected, tuple) else (expected,)


def windows(x, kernel, pads=(0, 0, 0, 0), fill=0):
    padded = np.pad(x, [(0, 0), (0, 0), pads[::2], pads[1::2]], constant_values=fill)
    return sliding_window_view(padded, kernel, (2, 3))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def parts(z):
    return np.stack([z.real, z.imag], -1)


def lstm(x, w, r):
    h = c = np.zeros((x.shape[1], r.shape[1]))
    for step in x:
        i, o, f, g = np.split(step @ w.T + h @ r.T, 4, 1)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        yield h


def gru(x, w, r):
    h = np.zeros((x.shape[1], r.shape[1]))
    for step in x:
        (z, s, g), (hz, hs, hg) = np.split(step @ w.T, 3, 1), np.split(h @ r.T, 3, 1)
        h = h + (1 - sigmoid(z + hz)) * (np.tanh(g + sigmoid(s + hs) * hg) - h)
        yield h


for name, reference in {
    "Asin": np.arcsin, "Acos": np.arccos, "Atan": np.arctan, "Atanh": np.arctanh, "Tan": np.tan,
    "Asinh": np.arcsinh, "Sinh": np.sinh, "Cosh": np.cosh, "Expm1": np.expm1, "Log1p": np.log1p,
    "Softplus": lambda x: np.logaddexp(x, 0), "Mish": lambda x: x * np.tanh(np.logaddexp(x, 0)),
}.items():  # fmt: skip
    x = np.float32([-0.99, -0.4, -1e-6, 0, 1e-20, 3e-4, 0.3, 0.9])
    case(name, name, [x], [], reference(x.astype(float)), opset=29)

bytes_ = np.uint8([0, 7, 200, 255])
case("bytes wrap", "Add", [bytes_], [np.uint8(100)], bytes_ + np.uint8(100))
case("halves", "Mul", [ROW.astype("f2")], [np.float16(3)], ROW.astype("f2") * np.float16(3))
case("truncation", "Cast", [np.float32([-1.7, 2.9])], [], np.int64([-1, 2]), to=7)
case("remainder", "Mod", [np.int32([-7, 7])], [np.int32([3, -3])], np.int32([2, -2]))
case("fmod", "Mod", [np.float32([-7.5, 41])], [np.float32([2, 41])], [-1.5, 0], fmod=1)
case("power", "Pow", [np.int64([3, -1, 2]), np.int64([39, -3, -1])], [], np.int64([3**39, -1, 0]))
case(
    "shift",
    "BitShift",
    [bytes_],
    [np.uint8([1, 8, 1, 7])],
    np.uint8([0, 0, 144, 128]),
    direction="LEFT",
)
case("crossed bounds", "Clip", [ROW], [np.float32(1), np.float32(0.5)], [0.5] * 4)

taps = windows(IMAGE, (2, 3), (1, 0, 0, 2))[:, :, ::2]
case(
    "conv",
    "Conv",
    [IMAGE],
    [FILTERS],
    np.einsum("nchwij,mcij->nmhw", taps, FILTERS),
    pads=[1, 0, 0, 2],
    strides=[2, 1],
)
case("conv of a line", "Conv", [LINE], [np.float32([[[1, -1]]])], [[[-4, -8]]], dilations=[2])
case(
    "transposed",
    "ConvTranspose",
    [LINE],
    [np.float32([[[1, 2]]])],
    [[[0, 1, 2, 4, 8, 9, 18]]],
    strides=[2],
    pads=[1, 0],
)
case(
    "dilated transposed",
    "ConvTranspose",
    [LINE],
    [np.float32([[[1, 2]]])],
    [[[0, 1, 4, 11, 8, 18]]],
    dilations=[2],
)
case(
    "gemm",
    "Gemm",
    [MATRIX],
    [WEIGHTS.T.copy(), reals(5)],
    MATRIX @ WEIGHTS + 2 * reals(5),
    transB=1,
    beta=2.0,
)
case("vector", "MatMul", [ROW], [WEIGHTS], ROW @ WEIGHTS)
case(
    "einsum",
    "Einsum",
    [reals(2, 3, 3), MATRIX],
    [],
    np.einsum("bii,ij->jb", reals(2, 3, 3), MATRIX),
    equation="bii,ij->jb",
)
case("determinant", "Det", [reals(2, 4, 4)], [], np.linalg.det(reals(2, 4, 4)))

case(
    "ceil mode",
    "MaxPool",
    [LINE],
    [],
    ([[[4, 9]]], np.int64([[[2, 3]]])),
    kernel_shape=[3],
    strides=[2],
    ceil_mode=1,
    outputs=2,
)
case(
    "counted padding",
    "AveragePool",
    [IMAGE],
    [],
    windows(IMAGE, (3, 3), (1,) * 4).mean((4, 5)),
    kernel_shape=[3, 3],
    pads=[1] * 4,
    count_include_pad=1,
)
case(
    "dilated mean",
    "AveragePool",
    [LINE],
    [],
    [[[1, 2, 5]]],
    kernel_shape=[2],
    dilations=[2],
    pads=[1, 0],
)
case("global", "GlobalAveragePool", [IMAGE], [], IMAGE.mean((2, 3), keepdims=True))
case("columns", "Col2Im", [np.float32([[[1, 2], [3, 4]]])], [[3], [2]], [[[1, 5, 4]]])

case("nearest", "Resize", [LINE], [None, None, [1, 1, 6]], [[[0, 0, 1, 4, 4, 9]]])
case(
    "linear",
    "Resize",
    [LINE],
    [None, None, [1, 1, 7]],
    [[[0, 0.5, 1, 2.5, 4, 6.5, 9]]],
    mode="linear",
    coordinate_transformation_mode="align_corners",
)
case(
    "antialias",
    "Resize",
    [LINE],
    [None, np.float32([1, 1, 0.5])],
    [[[7 / 8, 49 / 8]]],
    mode="linear",
    antialias=1,
)
case("old resize", "Upsample", [LINE], [], LINE.repeat(2, 2), scales=[1.0, 1.0, 2.0], opset=7)
case(
    "grid",
    "GridSample",
    [LINE, np.float32([[[-2], [0], [1]]])],
    [],
    [[[0, 2.5, 9]]],
    align_corners=1,
)

case("backwards", "Slice", [MATRIX], [[-1], [-99], [1], [-2]], MATRIX[:, ::-2])
case("wrapped", "Pad", [ROW], [[5, 1]], ROW.take(range(-5, 5), mode="wrap"), mode="wrap")
case("mirrored twice", "Pad", [ROW], [[7, 2]], np.pad(ROW, (7, 2), "reflect"), mode="reflect")
case(
    "uneven split", "Split", [reals(5)], [], (reals(5)[:3], reals(5)[3:]), num_outputs=2, outputs=2
)
case("triangle", "Trilu", [MATRIX, np.int64(1)], [], np.triu(MATRIX, 1))
case("from the end", "Gather", [MATRIX, np.int64([-1, 0])], [], MATRIX[:, [-1, 0]], axis=1)
case("coordinates", "GatherND", [MATRIX, np.int64([[2, -1], [0, 1]])], [], MATRIX[[2, 0], [-1, 1]])
case(
    "repeated index",
    "ScatterElements",
    [LINE[0], np.int64([[1, 1]])],
    [np.float32([[5, 6]])],
    [[0, 12, 4, 9]],
    axis=1,
    reduction="add",
)
sums, messages = reals(3, 4, 19), reals(2, 9, 18, seed=7)
receivers = np.random.default_rng(0).integers(-4, 4, messages.shape)
received = sums.copy()
batches, _, channels = np.indices(messages.shape)
np.add.at(received, (batches, receivers, channels), messages)
case(
    "repeated indices in many lines",
    "ScatterElements",
    [sums, receivers, messages],
    [],
    received,
    axis=1,
    reduction="add",
)
case(
    "least",
    "TopK",
    [np.int64([5, -(2**40), 5, 1])],
    [[3]],
    (np.int64([-(2**40), 1, 5]), np.int64([1, 3, 0])),
    largest=0,
    outputs=2,
)

case("old softmax", "Softmax", [IMAGE], [], softmax(IMAGE.ravel()).reshape(IMAGE.shape), opset=11)
case("a certain class", "LogSoftmax", [np.float32([0, -20])], [], [-np.exp(-20), -20])
centered = MATRIX - MATRIX.mean(1, keepdims=True)
case(
    "layer norm",
    "LayerNormalization",
    [MATRIX],
    [ROW],
    centered / np.sqrt(MATRIX.var(1, keepdims=True) + 1e-5) * ROW,
)
case(
    "loss",
    "SoftmaxCrossEntropyLoss",
    [MATRIX, np.int64([1, 9, 3])],
    [],
    -np.log(softmax(MATRIX)[[0, 2], [1, 3]]).mean(),
    ignore_index=9,
)

steps = reals(3, 2, 4)
w, r = reals(8, 4, seed=5), reals(8, 2, seed=6)
case(
    "lstm",
    "LSTM",
    [steps],
    [w[None], r[None]],
    np.stack([*lstm(steps[::-1], w, r)])[::-1, None],
    direction="reverse",
)
hidden = np.stack([*gru(steps, w[:6], r[:6])]) * (np.arange(3)[:, None, None] < [[3], [1]])
case(
    "gru",
    "GRU",
    [steps],
    [w[None, :6], r[None, :6], None, np.int32([3, 1])],
    hidden[:, None],
    linear_before_reset=1,
)
q, k = reals(1, 2, 3, 4), reals(1, 1, 3, 4, seed=7)
scores = np.where(np.tri(3), q @ k.swapaxes(2, 3) / 2, -np.inf)
case("attention", "Attention", [q, k, k], [], softmax(scores) @ k, is_causal=1, opset=23)
for length in (8, 6, 520):
    signal = pattern((1, length, 1), 8)
    case(f"dft {length}", "DFT", [signal], [], parts(np.fft.rfft(signal[..., 0])), onesided=1)

spectrum = np.fft.rfft(sliding_window_view(reals(11), 6)[::2] * reals(6))
case("stft", "STFT", [reals(1, 11, 1)], [np.int64(2), reals(6)], parts(spectrum)[None])
half = parts(np.fft.rfft(ROW))[None].astype(np.float32)
case("inverse dft", "DFT", [half], [], ROW[None, :, None], inverse=1, onesided=1)
case("window", "HannWindow", [], [np.int64(5)], np.hanning(5), periodic=0)
triangles = np.float32([[1, 1], [0, 0], [0, 0]])
case("mel", "MelWeightMatrix", [], [*np.int64([2, 4, 8000]), *np.float32([0, 2000])], triangles)
case("pack", "Pack", [np.arange(8, dtype="u1")], [], np.uint8([136, 198, 250]), bits=3, opset=29)
case(
    "unpack",
    "Unpack",
    [np.uint8([21])],
    [np.int64(3)],
    np.uint8([0, 1, 2]),
    radix=3,
    group_size=3,
    opset=29,
)

gains = np.float32([2, 3])
case(
    "batch norm",
    "BatchNormalization",
    [IMAGE],
    [gains] * 4,
    (IMAGE - gains[:, None, None]) * np.sqrt(gains)[:, None, None] + gains[:, None, None],
    epsilon=0.0,
)
normal = (IMAGE - IMAGE.mean()) / IMAGE.std()
case(
    "group norm",
    "GroupNormalization",
    [IMAGE],
    [gains, 0 * gains],
    normal * gains[:, None, None],
    num_groups=1,
    epsilon=0.0,
)
case("lrn", "LRN", [IMAGE], [], IMAGE / (1 + (IMAGE**2).sum(1) / 3), size=3, alpha=1.0, beta=1.0)
case("unit length", "LpNormalization", [np.float32([[3, 4], [0, 0]])], [], [[0.6, 0.8], [0, 0]])
case("log sum", "ReduceLogSumExp", [np.float32([[100, 100]])], [[1]], [100 + np.log(2)], keepdims=0)
case("last of equals", "ArgMax", [np.int32([7, 1, 7])], [], np.int64([2]), select_last_index=1)
case("products", "CumProd", [ROW], [np.int64(0)], ROW.cumprod(), opset=26)
case("blocks", "DepthToSpace", [ROW.reshape(1, 4, 1, 1)], [], ROW.reshape(1, 1, 2, 2), blocksize=2)
case("one hot", "OneHot", [np.int64([-1, 3])], [np.int64(3), gains], [[2, 2, 3], [2, 2, 2]])
case("known choice", "Compress", [MATRIX], [np.array([False, True, True])], MATRIX[1:], axis=0)
case("known places", "NonZero", [], [np.eye(2, 3, 1, dtype="f4")], np.int64([[0, 1], [1, 2]]))
cache = [LINE.reshape(1, 4, 1), gains.reshape(1, 2, 1), np.int64([3])]
case("cache", "TensorScatter", cache, [], [[[3], [1], [4], [2]]], mode="circular", opset=24)
case(
    "unpool",
    "MaxUnpool",
    [gains[None, None], np.int64([[[1, 2]]])],
    [],
    [[[0, 2, 3, 0]]],
    kernel_shape=[2],
    strides=[2],
)

ramp = np.arange(16, dtype=np.float32).reshape(1, 1, 4, 4)
region = [ramp, np.float32([[1, 1, 3, 4]]), np.int64([0])]
case("aligned region", "RoiAlign", region, [], [[[[9, 10]]]], output_width=2, sampling_ratio=1)
case(
    "pooled region",
    "MaxRoiPool",
    [ramp, np.float32([[0, 0, 1, 3, 2]])],
    [],
    [[[[9, 11]]]],
    pooled_shape=[1, 2],
)
offsets = np.float32([[[0.5, 0, -3]] * 2]).reshape(1, 2, 3)
case("deformed", "DeformConv", [LINE, gains[None, None], offsets], [], [[[8.5, 14, 0]]])
case(
    "affine grid",
    "AffineGrid",
    [np.float32([[[2, 0, 1], [0, 1, 0]]])],
    [[1, 1, 1, 2]],
    [[[[0, 0], [2, 0]]]],
)

turned = (k[..., :2] + 1j * k[..., 2:]) * np.exp(1j * reals(1, 3, 2))
case(
    "rotary",
    "RotaryEmbedding",
    [k],
    [np.cos(reals(1, 3, 2)), np.sin(reals(1, 3, 2))],
    np.concatenate([turned.real, turned.imag], -1),
    opset=23,
)
heads = {"q_num_heads": 1, "kv_num_heads": 1, "update_rule": "linear", "opset": 27}
case(
    "linear attention",
    "LinearAttention",
    [k[0]] * 3,
    [],
    np.tril(k[0] @ k[0].swapaxes(1, 2)) @ k[0] / 2,
    **heads,
)
case(
    "causal conv",
    "CausalConvWithState",
    [LINE],
    [gains[None, None]],
    ([[[0, 3, 14, 35]]], [[[9]]]),
    outputs=2,
    opset=27,
)
experts, chosen = reals(2, 4, 5), np.int64([[1], [0], [1]])
case(
    "experts",
    "GroupedMatMul",
    [MATRIX, experts, chosen],
    [],
    np.einsum("mk,mskn->msn", MATRIX, experts[chosen]),
    opset=29,
)
case("no such sine", "Asin", [np.float32([2, 1e30])], [], np.float32([np.nan] * 2))
unit = np.ones((1, 1, 1), np.float32)
case(
    "no steps",
    "RNN",
    [unit],
    [unit, unit, None, np.int32([0]), unit],
    (0 * unit[None], 0 * unit),
    outputs=2,
)
case(
    "old training",
    "BatchNormalization",
    [MATRIX],
    [np.ones(4, np.float32), np.zeros(4, np.float32)] * 2,
    ((MATRIX - MATRIX.mean(0)) / np.sqrt(MATRIX.var(0) + 1e-5), MATRIX.mean(0), MATRIX.var(0)),
    outputs=3,
    momentum=0.0,
    opset=9,
)
pair = np.float32([[[[1], [2]]]])
products = pair @ pair.swapaxes(2, 3)
case(
    "capped attention",
    "Attention",
    [pair] * 3,
    [np.ones((2, 1), bool)],
    (softmax(np.tanh(products)) @ pair, pair, pair, products),
    outputs=4,
    softcap=1.0,
    opset=23,
)


def check(cli, folder, name, way):
    data, inputs, expected = CASES[name]
    for got, want in zip(
        run(cli, folder, data, inputs, way), map(np.asarray, expected), strict=True
    ):
        assert got.shape == want.shape
        if got.dtype.kind == "f":
            np.testing.assert_allclose(got, want, rtol=2e-5, atol=0 if got.ndim < 2 else 1e-6)
        else:
            assert got.dtype == want.dtype and (got == want).all()


@pytest.mark.parametrize("name", CASES)
def test_interpreted(cli, tmp_path, name):
    check(cli, tmp_path, name, "--interpret")


@pytest.mark.parametrize(
    "name", ["Log1p", "Expm1", "bytes wrap", "conv", "ceil mode", "antialias", "gru"]
)
def test_compiled(cli, tmp_path, name):
    check(cli, tmp_path, name, "--cflags=-O0")


@pytest.mark.parametrize(
    ("operator", "indices"), [("GatherND", [[0, 4]]), ("GatherElements", [[3]])]
)
def test_an_index_out_of_range_names_no_other_element(cli, tmp_path, operator, indices):
    inputs = [MATRIX, np.int64(indices)]
    with pytest.raises(AssertionError, match="index"):
        run(cli, tmp_path, single_node(operator, inputs), inputs, "--interpret")


def test_a_known_index_out_of_range_is_refused(cli, tmp_path):
    assert "the index 4" in refusal(cli, tmp_path, single_node("Gather", [ROW], [0, 4]))


@pytest.mark.parametrize("way", ["--interpret", "--cflags=-O2"])
def test_a_quotient_that_is_rounded_later_is_exact(cli, tmp_path, way):
    whole = np.arange(1, 200, dtype=np.float32)
    exponents = whole % 4
    body, g = Graph(), Graph()
    body.output(body.node("Div", body.input("a"), "a"))
    x = g.input("x", whole.dtype, whole.shape)
    rows = g.node("Expand", x, [41, 1])
    g.output(
        g.node("Cast", g.node("Mul", g.node("Div", x, x), np.float32(255)), to=2),
        g.node("GreaterOrEqual", g.node("Div", x, x), np.float32(1)),
        g.node("Floor", g.node("ratio", x, domain="local")),
        g.node("Floor", g.node("Abs", g.node("ReduceMean", rows, [0], keepdims=0))),
        g.node("Floor", g.node("Mean", *[x] * 41)),
        g.node("Floor", g.node("Pow", x, exponents)),
    )
    results = run(cli, tmp_path, model(g, functions=[function("ratio", body)]), [whole], way)
    for got, want in zip(
        results, [255, True, 1, whole, whole, whole.astype(float) ** exponents], strict=True
    ):
        np.testing.assert_array_equal(got, want)


def floats_of_any_size(dtype, count, seed):
    """Every bit pattern is as likely as any other, so all exponents occur."""
    return np.frombuffer(np.random.default_rng(seed).bytes(count * dtype().nbytes), dtype)


WAYS = ["--interpret", "--cflags=-O2"]
LIMITS = np.float32([0, 1e-45, 3e-39, 1, 3, 1e38, 3e38, np.inf, np.nan])
LIMITS = np.concatenate([LIMITS, -LIMITS])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_remainder_of_floats_is_exact(cli, tmp_path, way, dtype):
    x, y = (floats_of_any_size(dtype, 60, seed) for seed in (1, 2))
    x = np.concatenate([x, y * pattern([60], 3, 0, 2e6), LIMITS.repeat(len(LIMITS))], dtype=dtype)
    y = np.concatenate([y, y, np.tile(LIMITS, len(LIMITS))])
    g = Graph()
    operands = g.input("x", dtype, x.shape), g.input("y", dtype, y.shape)
    g.output(g.node("Mod", *operands, fmod=1), g.node("Mod", x, y, fmod=1))
    for got in run(cli, tmp_path, model(g), [x, y], way):
        np.testing.assert_array_equal(got, np.fmod(x, y))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("way", WAYS)
def test_roots_and_quotients_at_the_limits_of_floats(cli, tmp_path, way):
    g = Graph()
    x, y = g.input("x", np.float32, [len(LIMITS), 1]), g.input("y", np.float32, LIMITS.shape)
    g.output(
        g.node("Sqrt", y),
        g.node("Div", x, y),
        g.node("Div", x, np.float32(2e-41)),
        g.node("Floor", g.node("Div", y, y)),
        g.node("LpNormalization", np.float32([1e-41, -3e-41]), p=1),
    )
    column = LIMITS[:, None]
    expected = np.sqrt(LIMITS), column / LIMITS, column / np.float32(2e-41), LIMITS / LIMITS
    results = run(cli, tmp_path, model(g), [column, LIMITS], way)
    for got, want in zip(results, [*expected, [0.25, -0.75]], strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-4 if len(got) == 2 else 2e-7, atol=2e-45)


@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.uint32, np.int64])
def test_the_mean_of_integers_does_not_wrap(cli, tmp_path, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    rows = [[high, high, high - 5], [low, low, 3], [high, low, 0], [low, high - 6, 9]]
    x = np.array(rows, dtype)
    (got,) = run(cli, tmp_path, single_node("ReduceMean", [x], [1]), [x], "--interpret")
    assert got.ravel().tolist() == [int(Fraction(sum(row), 3)) for row in rows]


def test_a_subnormal_range_is_quantized(cli, tmp_path):
    x = np.float32([0, 4e-37, 1e-36])
    data = single_node("DynamicQuantizeLinear", [x], outputs=3)
    steps, scale, zero_point = run(cli, tmp_path, data, [x], "--interpret")
    assert zero_point == 0 and np.abs(steps * scale - x).max() <= scale / 2 < 1e-38


def test_a_rounding_is_found_after_any_number_of_nodes(cli, tmp_path):
    g = Graph()
    x = g.node("Div", g.input("x", np.float32, [1]), "x")
    for _ in range(30):
        x = g.node("Max", g.node("Neg", x), g.node("Abs", x))
    g.output(g.node("Floor", x))
    assert run(cli, tmp_path, model(g), [np.float32([41])], "--interpret") == [[1]]


def test_the_divisions_of_a_transformer_stay_plain(cli, tmp_path):
    """A test for subnormal divisors would show as a select, and so would an exact division."""

    def selects(layers):
        g = Graph()
        x = g.input("x", np.float32, [4, 8])
        for _ in range(layers):
            powers = g.node("Exp", g.node("Div", x, np.float32(8)))
            weights = g.node("Div", powers, g.node("ReduceSum", powers, [1]))
            x = g.node("Add", x, g.node("MatMul", weights, reals(8, 8)))
            x = g.node("Sub", x, g.node("ReduceMean", x, [1]))
            variance = g.node("ReduceMean", g.node("Mul", x, x), [1])
            x = g.node("Div", x, g.node("Sqrt", g.node("Add", variance, np.float32(1e-12))))
        g.output(g.node("Greater", x, np.float32(0)))
        (tmp_path / "model.onnx").write_bytes(model(g))
        return cli("opt", "model.onnx", "--onnx-to-tosa").stdout.count("tosa.select")

    assert selects(6) == selects(3)
