"""Corners of single operators: what docs/numerics.md promises for data that breaks a REQUIRE, types
outside the specification's rows, and shapes that take a lowering's less common path."""

import subprocess

import numpy as np
import pytest

ELEMENTS = {
    "bool": "i1",
    "int8": "i8",
    "int16": "i16",
    "int32": "i32",
    "int64": "i64",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
}
LOWEST, HIGHEST = -(2**31), 2**31 - 1
i8, i16, i32, i64, f32 = np.int8, np.int16, np.int32, np.int64, np.float32


class Constant:
    """An operand that is a tosa.const or, if it is a list, a tosa.const_shape."""

    def __init__(self, values, element=None):
        if isinstance(values, list):
            self.type = f"!tosa.shape<{len(values)}>"
            attribute = f"dense<{values}> : tensor<{len(values)}xindex>"
            self.text = f"tosa.const_shape {{values = {attribute}}} : () -> {self.type}"
        else:
            self.type = type_of(values, element)
            attribute = f"dense<{values.tolist()}> : {self.type}"
            self.text = f'"tosa.const"() <{{values = {attribute}}}> : () -> {self.type}'


def type_of(array, element=None):
    extents = "".join(f"{extent}x" for extent in array.shape)
    return f"tensor<{extents}{element or ELEMENTS[array.dtype.name]}>"


def module(op, operands, results, attributes):
    types = [x.type if isinstance(x, Constant) else type_of(x) for x in operands]
    arguments = [
        f"%x{i}: {types[i]}" for i, x in enumerate(operands) if not isinstance(x, Constant)
    ]
    constants = [f"%x{i} = {x.text}\n" for i, x in enumerate(operands) if isinstance(x, Constant)]
    values = ", ".join(f"%y{i}" for i in range(len(results)))
    return f"""func.func @main({", ".join(arguments)}) -> ({", ".join(results)}) {{
      {"".join(constants)}
      {values} = "tosa.{op}"({", ".join(f"%x{i}" for i in range(len(operands)))}) {{{attributes}}}
        : ({", ".join(types)}) -> ({", ".join(results)})
      return {values} : {", ".join(results)}
    }}"""


@pytest.fixture(params=["--interpret", "--target=generic"])
def run(request, tosa2c, tmp_path):
    def run_op(op, operands, results, attributes):
        (tmp_path / "model.mlir").write_text(module(op, operands, results, attributes))
        command = [tosa2c, "run", "model.mlir", "--output-dir=.", request.param]
        for i, operand in enumerate(operands):
            if not isinstance(operand, Constant):
                np.save(tmp_path / f"in{i}.npy", operand)
                command.append(f"--input=in{i}.npy")
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run_op


@pytest.fixture
def check(run, tmp_path):
    def check_op(op, operands, *wanted, attributes="", element=None, atol=0):
        done = run(op, operands, [type_of(want, element) for want in wanted], attributes)
        assert done.returncode == 0, done.stderr
        for i, want in enumerate(wanted):
            got = np.load(tmp_path / f"out{i}.npy")
            if atol:
                np.testing.assert_allclose(got, want, rtol=0, atol=atol)
            else:
                np.testing.assert_array_equal(got, want)

    return check_op


def noise(shape, dtype):
    return np.random.default_rng(0).integers(-100, 100, shape).astype(dtype)


@pytest.mark.parametrize(
    ("op", "operands", "want"),
    [
        ("intdiv", [i32([7, LOWEST, -7]), i32([0, -1, 2])], i32([0, LOWEST, -3])),
        ("add", [i32([HIGHEST, 1]), i32([1, 1])], i32([LOWEST, 2])),
        ("abs", [i32([LOWEST, -1])], i32([LOWEST, 1])),
        ("abs", [i16([-32768, -1])], i16([-32768, 1])),
        ("clz", [i16([-1, 1, 0])], i16([0, 15, 16])),
        ("logical_left_shift", [i32([1, 1]), i32([33, -1])], i32([2, LOWEST])),
        ("logical_right_shift", [i8([-1, -1, -1]), i8([1, 8, 33])], i8([127, 0, 127])),
        ("mul", [i32([3, 2**30]), i32([5, 8]), i8([65])], i32([8, 0])),
        ("cast", [f32([np.nan, np.inf, -1e30, 2.5])], i32([0, HIGHEST, LOWEST, 2])),
        ("cast", [f32([np.nan, 300, -300, -0.5])], i8([0, 127, -128, 0])),
        ("pow", [f32([-2, -2, 0]), f32([3, 0.5, 0])], f32([-8, np.nan, 1])),
        ("pow", [f32([-2, 0.5, -np.inf]), Constant(f32([3]))], f32([-8, 0.125, -np.inf])),
        (
            "scatter",
            [i8([[[1], [2]]]), i32([[1, 1]]), i8([[[3], [4]]])],
            i8([[[1], [4]]]),
        ),
    ],
)
def test_defined_value(check, op, operands, want):
    check(op, operands, want)


@pytest.mark.parametrize("index", [i32([[0, 2]]), i32([[-1, 0]]), i64([[0, 2**32]])])
@pytest.mark.parametrize("op", ["gather", "scatter"])
def test_bad_index_is_an_error(run, op, index):
    values = noise((1, 2, 9), f32)
    operands = [values, index] + ([values] if op == "scatter" else [])
    done = run(op, operands, [type_of(values)], "")
    assert done.returncode == 1
    assert "index" in done.stderr


@pytest.mark.parametrize(
    ("value", "want"),
    [
        (i32([2**30 + 2**22 + 1, -(2**30) - 2**22 - 1]), [2**30 + 2**23, -(2**30) - 2**23]),
        (i64([2**40 + 2**32 + 1, 2**40 + 2**32]), [2**40 + 2**33, 2**40]),
        (np.float64([1 + 2**-8 + 2**-40, 1 + 3 * 2**-8 - 2**-40]), [1 + 2**-7, 1 + 2**-7]),
    ],
)
def test_cast_to_small_float_rounds_once(check, value, want):
    check("cast", [value], f32(want), element="bf16")


@pytest.mark.parametrize("dtype", [i8, f32])
@pytest.mark.parametrize(
    ("kernel", "stride", "pad"),
    [
        ((4, 3), (2, 2), (-1, -1, -2, 1)),
        ((2, 1), (3, 4), (1, 2, 0, 3)),  # outputs that no tap reaches
        ((11, 5), (5, 6), (-3, 2, 1, -2)),  # all phases in one kernel
    ],
)
def test_transposed_convolution(check, dtype, kernel, stride, pad):
    x, weight = noise((2, 3, 4, 5), dtype), noise((9, *kernel, 5), dtype)
    wide, zero_point = (i32, 3) if dtype == i8 else (f32, 0)
    bias = noise(9, wide)
    margin = 4
    height, width = 2 * stride[0] + kernel[0], 3 * stride[1] + kernel[1]
    sums = np.zeros((2, height + 2 * margin, width + 2 * margin, 9), wide)
    for ky, kx in np.ndindex(kernel):
        rows, columns = (
            margin + ky + stride[0] * np.arange(3),
            margin + kx + stride[1] * np.arange(4),
        )
        sums[:, rows[:, None], columns] += (x.astype(wide) - zero_point) @ weight[:, ky, kx].T
    want = sums[:, margin - pad[0] : pad[1] - margin, margin - pad[2] : pad[3] - margin] + bias
    check(
        "transpose_conv2d",
        [x, Constant(weight), bias, Constant(dtype([zero_point])), Constant(dtype([0]))],
        want,
        attributes=f"acc_type = {ELEMENTS[want.dtype.name]}, "
        f"stride = array<i64: {str(stride)[1:-1]}>, out_pad = array<i64: {str(pad)[1:-1]}>",
    )


@pytest.mark.parametrize(("kernel", "channels"), [(3, 200), (1, 1031), (1, 40)])
def test_sums_past_32_bits(check, kernel, channels):
    x = np.full((1, kernel + 1, kernel + 2, channels), -32768, i16)
    x[..., ::7] = noise(x[..., ::7].shape, i16)
    weight = np.minimum(noise((9, kernel, kernel, channels), i8), -120) - i8(
        np.arange(channels) % 9
    )
    bias = noise(9, i64) << 33
    windows = np.lib.stride_tricks.sliding_window_view(i64(x), (kernel, kernel), (1, 2))
    check(
        "conv2d",
        [x, Constant(weight), Constant(bias, "i48"), Constant(i16([0])), Constant(i8([0]))],
        np.einsum("nhwcyx,oyxc->nhwo", windows, i64(weight)) + bias,
        attributes="acc_type = i48, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, "
        "pad = array<i64: 0, 0, 0, 0>",
        element="i48",
    )


def test_fft(check):
    real, imaginary = noise((2, 2, 8, 128), f32)
    want = np.fft.fft2(real.astype(complex) + 1j * imaginary)
    parts = f32(want.real), f32(want.imag)
    check("fft2d", [real, imaginary], *parts, attributes="inverse = false", atol=0.01)


def test_real_fft(check):
    real = noise((3, 16, 64), f32)
    want = np.fft.rfft2(real.astype(float))
    check("rfft2d", [real], f32(want.real), f32(want.imag), atol=0.01)


def test_nearest_resize_repeats_rows_and_samples_columns(check):
    x = noise((1, 3, 4, 9), i8)
    shapes = [Constant([4, 2, 3, 2]), Constant([-1, 0]), Constant([1, 0])]
    want = x.repeat(2, axis=1)[:, :, [0, 1, 1, 2, 3]]
    check("resize", [x, *shapes], want, attributes="mode = #tosa.resize_mode<NEAREST_NEIGHBOR>")


def test_high_ranks_share_loops(check):
    x = noise((2, 3, 1, 2, 2, 3, 2, 1, 2, 2), i32)
    y = x[:, :, :, :1, :1, :, :, :, :1]
    check("sub", [x, y], x - y)
    check("reverse", [x], np.flip(x, 4), attributes="axis = 4 : i32")
    check("reduce_max", [x], x.max(5, keepdims=True), attributes="axis = 5 : i32")
    check("concat", [x, x[:, :1]], np.concatenate([x, x[:, :1]], 1), attributes="axis = 1 : i32")
    order = [5, 6, 7, 0, 1, 2, 9, 3, 4, 8]
    check(
        "transpose", [x], x.transpose(order), attributes=f"perms = array<i32: {str(order)[1:-1]}>"
    )
    multiples = [1, 1, 2, 1, 1, 3, 1, 1, 1, 1]
    check("tile", [x, Constant(multiples)], np.tile(x, multiples))
    padding = [(1, 2) if d == 4 else (0, 0) for d in range(x.ndim)]
    operands = [x, Constant(np.ravel(padding).tolist()), Constant(i32([7]))]
    check("pad", operands, np.pad(x, padding, constant_values=7))


@pytest.mark.parametrize(
    ("op", "dtype", "shape"),
    [
        ("sum", i32, (21, 49)),
        ("sum", f32, (1, 2003)),
        ("sum", np.float64, (5, 131)),
        ("max", f32, (5, 128)),
        ("min", i8, (3, 100)),
    ],
)
def test_reduction_along_rows(check, op, dtype, shape):
    x = noise(shape, dtype)
    x[0, -1] = {"sum": 1, "max": np.nan, "min": -128}[op]
    want = getattr(x, op)(1, keepdims=True).astype(dtype)
    check(f"reduce_{op}", [x], want, attributes="axis = 1 : i32")


@pytest.mark.parametrize(("dtype", "wide"), [(i8, i32), (f32, f32)])
def test_matrix_times_vector(check, dtype, wide):
    matrix, vector = noise((1, 7, 1003), dtype), noise((1, 1003, 1), dtype)
    zero = Constant(dtype([0]))
    check("matmul", [matrix, vector, zero, zero], matrix.astype(wide) @ vector.astype(wide))
