"""Operators of .tflite files on floats and plain integers, against NumPy."""

import math

import numpy as np
import pytest
from tflite_runs import pattern, run_calls
from tflite_writer import Model

TYPE_NAMES = {
    "float32": "f32",
    "int32": "i32",
    "int64": "i64",
    "uint8": "u8",
    "int8": "i8",
    "bool": "bool",
}

X = np.float32(pattern([2, 4, 6, 4], 1, -3, 3))
ROWS = np.float32(pattern([3, 5], 2, -3, 3))
WHOLE = np.float32([[7], [10], [-7], [41], [82], [0.5], [-1e-9], [3e9]])
DIVISORS = np.float32([4, 3, -4, 41, 0.1])
INTEGERS, INTEGER_DIVISORS = np.int32([[7], [-7], [8], [0]]), np.int32([2, -2, 7])
EDGES = np.float32([-2.5, -1.5, -0.7, 0.5, 1.5, 2.5, 200.9, 1e10])
RISE, RUN = np.float32([[0], [-0.0], [1], [-3], [0.01]]), np.float32([0, -0.0, 2, -0.5, 100])


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def grouped(x, weights, groups):
    parts = zip(np.split(x, groups, -1), np.split(weights[:, 0, 0], groups), strict=True)
    return np.concatenate([part @ own.T for part, own in parts], -1)


def response(x):
    squares = np.pad(x * x, [(0, 0)] * 3 + [(1, 1)])
    return x * (2 + 0.5 * sum(squares[..., i : i + 4] for i in range(3))) ** -0.75


def case(name, inputs, want, label="", **options):
    """Arrays are inputs of the model, and lists or numbers constants."""
    return pytest.param(name, inputs, np.asarray(want), options, id=f"{name} {label}".strip())


FILTERS = np.float32(pattern([8, 1, 1, 2], 3))
ONE_WINDOW = {"padding": "VALID", "stride_w": 1, "stride_h": 1}
CASES = [
    case("FLOOR_DIV", [WHOLE[:-1], DIVISORS], np.floor(WHOLE[:-1].astype(float) / DIVISORS)),
    case("FLOOR_MOD", [WHOLE, DIVISORS], WHOLE % DIVISORS),
    case(
        "FLOOR_DIV",
        [np.float32([3e38, 7e-42]), np.float32([2e38, 2e-42])],
        np.float32([1, 3]),
        "limits",
    ),
    case("FLOOR_MOD", [np.float32([-1e30]), DIVISORS], np.float32(-1e30) % DIVISORS, "large"),
    case("ATAN2", [np.float32([np.inf, 1e-41])] * 2, np.float32([np.pi / 4] * 2), "limits"),
    case("MEAN", [np.int32([[2**31 - 1] * 2]), [1]], np.int32([2**31 - 1]), "does not wrap"),
    case("FLOOR_DIV", [INTEGERS, INTEGER_DIVISORS], INTEGERS // INTEGER_DIVISORS, "i32"),
    case("FLOOR_MOD", [INTEGERS, INTEGER_DIVISORS], INTEGERS % INTEGER_DIVISORS, "i32"),
    case(
        "ADD",
        [INTEGERS, INTEGER_DIVISORS],
        (INTEGERS + INTEGER_DIVISORS).clip(0, 6),
        activation="RELU6",
    ),
    case("ROUND", [EDGES], np.round(EDGES)),
    case("CAST", [EDGES], np.int32([-2, -1, 0, 0, 1, 2, 200, 2**31 - 1]), "truncates"),
    case("CAST", [EDGES], np.uint8([0, 0, 0, 0, 1, 2, 200, 255]), "to u8"),
    case("CAST", [np.uint8([0, 127, 128, 255])], np.float32([0, 127, 128, 255]), "from u8"),
    case("CAST", [np.float32([0, -0.5, 2])], [False, True, True], "to bool"),
    case("SIGN", [np.float32([-2, 0, 3])], np.float32([-1, 0, 1])),
    case("ATAN2", [RISE, RUN], np.arctan2(RISE, RUN)),
    case("GELU", [ROWS], ROWS * (1 + np.vectorize(math.erf)(ROWS / 2**0.5)) / 2),
    case(
        "GELU",
        [ROWS],
        ROWS * (1 + np.tanh((2 / np.pi) ** 0.5 * (ROWS + 0.044715 * ROWS**3))) / 2,
        "tanh",
        approximate=1,
    ),
    case("SOFTMAX", [ROWS], softmax(ROWS * 0.5), beta=0.5),
    case("LOG_SOFTMAX", [ROWS], np.log(softmax(ROWS))),
    case(
        "LOCAL_RESPONSE_NORMALIZATION", [X], response(X), radius=1, bias=2.0, alpha=0.5, beta=0.75
    ),
    case(
        "FAKE_QUANT",
        [np.float32([-5, -0.3, 0.26, 9])],
        np.float32([-1, -0.5, 0.5, 2.5]),
        min=-1.1,
        max=2.4,
        num_bits=3,
    ),
    case("CONV_2D", [X, FILTERS], grouped(X, FILTERS, 2), "groups", **ONE_WINDOW),
    case(
        "CONV_2D", [X, FILTERS[..., :1]], grouped(X, FILTERS[..., :1], 4), "depthwise", **ONE_WINDOW
    ),
    case(
        "CONV_3D",
        [X[None], np.ones([2, 1, 1, 4, 1], "f")],
        X.sum((0, 3))[None, None, ..., None],
        stride_d=1,
        **ONE_WINDOW,
    ),
    case("BATCH_MATMUL", [X, X[0]], X @ X[0].swapaxes(1, 2), adj_y=1),
    case("MEAN", [X, [0, -1, 2]], X.mean((0, 2, 3))),
    case("REDUCE_PROD", [INTEGERS[:3], [0]], np.int32([-392])),
    case("ARG_MIN", [np.int8([[3, -128, -128, 127]]), 1], np.int64([1])),
    case("CUMSUM", [ROWS, 1], np.cumsum(ROWS[:, ::-1], 1)[:, ::-1] - ROWS, exclusive=1, reverse=1),
    case(
        "STRIDED_SLICE",
        [X, [0, 9, 1], [0, 0, 6], [1, -2, 4]],
        X[:, 9:0:-2, 1:6:4],
        begin_mask=1,
        end_mask=1,
    ),
    case(
        "STRIDED_SLICE",
        [X, [0, 0, -1], [0, 0, 0], [1, 1, 1]],
        X[None, ..., -1],
        "masks",
        new_axis_mask=1,
        ellipsis_mask=2,
        shrink_axis_mask=4,
    ),
    case("STRIDED_SLICE", [ROWS, [1, 2], [1, 2], [1, 1]], ROWS[1:2, 2:4], "offset", offset=1),
    case(
        "STRIDED_SLICE",
        [ROWS, np.int32([-1]), np.int32([0]), [1]],
        ROWS[-1],
        "at data",
        shrink_axis_mask=1,
    ),
    case("SLICE", [ROWS, np.int32([1, 2]), [2, 3]], ROWS[1:, 2:], "at data"),
    case(
        "DYNAMIC_UPDATE_SLICE",
        [ROWS * 0, ROWS[:2, :2], np.int32([9, -1])],
        np.pad(ROWS[:2, :2], [(1, 0), (0, 3)]),
    ),
    case(
        "MIRROR_PAD",
        [ROWS, [[2, 0], [1, 4]]],
        np.pad(ROWS, [(2, 0), (1, 4)], "reflect"),
        mode="REFLECT",
    ),
    case(
        "MIRROR_PAD",
        [ROWS, [[3, 0], [1, 4]]],
        np.pad(ROWS, [(3, 0), (1, 4)], "symmetric"),
        "symmetric",
        mode="SYMMETRIC",
    ),
    case(
        "GATHER",
        [ROWS, np.int64([[4], [0], [2]])],
        ROWS[[0, 1, 2], [4, 0, 2], None],
        axis=1,
        batch_dims=1,
    ),
    case("GATHER_ND", [X, np.int32([[1, 3], [0, 2]])], X[[1, 0], [3, 2]]),
    case(
        "ONE_HOT",
        [np.int32([2, -1, 0]), 3, 5, 1],
        np.int32([[1, 1, 5], [1, 1, 1], [5, 1, 1]]),
        axis=-1,
    ),
    case(
        "SCATTER_ND",
        [np.int32([[3], [0], [3]]), np.float32([1, 2, 4]), [5]],
        np.float32([2, 0, 0, 5, 0]),
    ),
    case(
        "SPARSE_TO_DENSE",
        [np.int32([[0, 1], [1, 0]]), [2, 2], [7, 8], 1],
        np.int32([[1, 7], [8, 1]]),
    ),
    case(
        "SELECT", [np.array([True, False, True]), ROWS, -ROWS], ROWS * np.float32([[1], [-1], [1]])
    ),
    case(
        "REVERSE_SEQUENCE",
        [ROWS.T[:3, :2], np.int32([2, 3])],
        ROWS.T[[[1, 2], [0, 1], [2, 0]], [0, 1]],
        seq_dim=0,
        batch_dim=1,
    ),
    case("MATRIX_DIAG", [ROWS], ROWS[..., None] * np.eye(5)),
    case("MATRIX_SET_DIAG", [ROWS * 0, ROWS[:, 0]], ROWS[:, :1] * np.eye(3, 5), "wide"),
    case("MATRIX_SET_DIAG", [ROWS.T * 0, ROWS[:, 0]], ROWS[:, 0] * np.eye(5, 3), "tall"),
    case("TILE", [ROWS, [2, 3]], np.tile(ROWS, [2, 3])),
    case("RANGE", [np.int32(9), 0, -4], np.int32([9, 5, 1])),
    case("BROADCAST_ARGS", [np.int32([3, 1]), np.int32([2, 1, 5])], np.int32([2, 3, 5])),
    case("RESIZE_NEAREST_NEIGHBOR", [X, [8, 3]], X[:, np.arange(8) // 2][:, :, ::2]),
    case("RESIZE_BILINEAR", [X[:, :1], [3, 6]], X[:, [0, 0, 0]], align_corners=1),
]


def type_name(values):
    return "f32" if values.dtype.kind == "f" else TYPE_NAMES[values.dtype.name]


@pytest.mark.parametrize(
    "way", [["--interpret"], ["--target=generic", "--cc=tcc"]], ids=["interpreted", "compiled"]
)
@pytest.mark.parametrize(("name", "operands", "want", "options"), CASES)
def test_agrees_with_numpy(cli, tmp_path, way, name, operands, want, options):
    model = Model()
    g = model.main
    inputs = [x for x in operands if isinstance(x, np.ndarray | np.generic)]
    tensors = [
        g.constant(x) if isinstance(x, list | int) else g.input(x.shape, type_name(x))
        for x in operands
    ]
    g.outputs = [g.op(name, tensors, g.tensor(want.shape, type_name(want)), **options)]
    (got,) = run_calls(cli, tmp_path, model, [x[None] for x in inputs], *way)
    assert got[0].shape == want.shape
    tolerance = 1e-5 if want.dtype.kind == "f" else 0
    np.testing.assert_allclose(got[0], want, rtol=tolerance, atol=tolerance)


def test_a_quotient_that_is_rounded_later_is_exact(cli, tmp_path):
    x = np.arange(1, 200, dtype=np.float32)
    model = Model()
    g = model.main
    quotient = g.op("DIV", [g.input(x.shape), g.input(x.shape)], g.tensor(x.shape))
    g.outputs = [g.op("FLOOR", [g.op("ABS", [quotient], g.tensor(x.shape))], g.tensor(x.shape))]
    (got,) = run_calls(cli, tmp_path, model, [[x * 2], [x]], "--target=native")
    assert (got == 2).all()


def test_known_slices_around_a_tensor_are_no_update_of_a_list(cli, tmp_path):
    model = Model()
    g = model.main
    x = g.input([1, 5], signature=[-1, 5])
    ends = [
        g.op(
            "SLICE",
            [x, g.constant([start, 0]), g.constant([-1, -1])],
            g.tensor([1, 5], signature=[-1, 5]),
        )
        for start in (2, 1)
    ]
    y = g.tensor([1, 5], signature=[-1, 5])
    g.outputs = [g.op("CONCATENATION", [ends[0], x, ends[1]], y, axis=0)]
    (got,) = run_calls(cli, tmp_path, model, [[ROWS]], "--interpret")
    np.testing.assert_array_equal(got[0], ROWS[[2, 0, 1, 2, 1, 2]])
