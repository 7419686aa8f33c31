"""The layers between the products, on shapes that reach each fast form and its remainders."""

import json

import numpy as np
import pytest
from program import Program, ints_attr
from test_vectors import HOSTS
from tflite_runs import run_calls
from tflite_writer import Model

on_hosts = pytest.mark.parametrize("target", HOSTS)


def checked_code(cli, tmp_path, p, results, target, *flags, tolerance=0):
    p.save(tmp_path, *results)
    p.check(cli, f"--target={target}", *flags, tolerance=tolerance, build=("--cflags=-O1",))
    return "".join(path.read_text() for path in (tmp_path / "c").glob("model*.c"))


def random_bytes(p, *shape):
    return p.input(shape, "i8", -128, 128)


def pool_window(x, kernel, stride):
    n, height, width, channels = x.shape
    shape = (n, (height - 1) // stride + 1, (width - 1) // stride + 1, channels)
    window = {"kernel": [kernel] * 2, "stride": [stride] * 2, "pad": [kernel // 2] * 4}
    return {"shape": shape, **{k: ints_attr(v) for k, v in window.items()}}


def max_pool(p, x, kernel, stride, **attrs):
    return p.op("max_pool2d", x, **pool_window(x, kernel, stride), **attrs)


@on_hosts
def test_the_lanes_of_a_row_are_folded_in_a_vector(cli, tmp_path, target):
    p = Program()
    x = p.input((1, 1000), low=1, high=2)
    results = [p.reduce(kind, x, 1) for kind in ("sum", "max", "min")]
    rows = p.input((300, 256))
    results.append(p.op("sub", rows, p.reduce("max", rows, 1)))
    code = checked_code(cli, tmp_path, p, results, target, tolerance=1e-6)
    assert ("tosa_vfirst_f32" in code) == (target != "generic")


@on_hosts
def test_the_partial_results_of_a_long_row_are_folded_in_vectors(cli, tmp_path, target):
    p = Program()
    rows = [p.input((1, length), low=1, high=2) for length in (1024, 1531, 4099)]
    results = [p.reduce(kind, x, 1) for x in rows for kind in ("sum", "max", "min")]
    code = checked_code(cli, tmp_path, p, results, target, tolerance=1e-5)
    assert ("tosa_vfirst_f32" in code) == (target != "generic")


@pytest.mark.parametrize("elem", ["i8", "f32"])
def test_a_large_transposition_fetches_its_rows_ahead(cli, tmp_path, elem):
    p = Program()
    large, small = (p.input((rows, 64), elem, -128, 128) for rows in (2048, 64))
    for x in large, small:
        p.save(tmp_path, p.transpose(x, [1, 0]))
        p.check(cli, "--target=x86-64-avx512-vnni", "--threads=1")
        assert ("tosa_prefetch_to_write" in (tmp_path / "c/model.c").read_text()) == (x is large)


@on_hosts
@pytest.mark.parametrize("elem", ["i8", "f32"])
def test_large_pools_and_pools_of_few_channels(cli, tmp_path, target, elem):
    p = Program()
    zero_point = p.constant([-7 if elem == "i8" else 0], elem)
    sums = "i32" if elem == "i8" else "f32"
    results = []
    for channels, kernel, stride in (1, 3, 1), (3, 3, 1), (1, 9, 2), (20, 7, 1):
        x = p.input((2, 21, 37, channels), elem, -128, 128)
        window = pool_window(x, kernel, stride)
        results.append(max_pool(p, x, kernel, stride))
        results.append(p.op("avg_pool2d", x, zero_point, zero_point, acc_type=sums, **window))
    checked_code(cli, tmp_path, p, results, target, tolerance=1e-4 if elem == "f32" else 0)


@pytest.mark.parametrize("mode, extreme", [("PROPAGATE", np.maximum), ("IGNORE", np.fmax)])
def test_a_large_pool_keeps_its_rule_for_nans(cli, tmp_path, mode, extreme):
    p = Program()
    x = p.input((1, 24, 40, 1))
    p.inputs[x][0, :9, :9] = p.inputs[x][0, 20, 30] = np.nan
    p.save(tmp_path, max_pool(p, x, 7, 1, nan_mode=mode))
    (got,) = p.run(cli, "--target=native", "--cflags=-O1")
    padded = np.pad(p.inputs[x][0, ..., 0], 3, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (7, 7))
    np.testing.assert_array_equal(got[0, ..., 0], extreme.reduce(windows, axis=(2, 3)))


@on_hosts
def test_bytes_run_as_words(cli, tmp_path, target):
    p = Program()
    x = random_bytes(p, 1, 9, 11, 76)
    table = p.constant(p.random.permutation(256) - 128, "i8")
    results = [
        max_pool(p, x, 5, 1),
        max_pool(p, x, 3, 2),
        p.op("table", x, table, shape=x.shape),
        p.op("clamp", x, min_val="-77 : i8", max_val="90 : i8"),
        p.transpose(random_bytes(p, 76, 92), (1, 0)),
    ]
    code = checked_code(cli, tmp_path, p, results, target)
    assert all(f"tosa_v{name}(" in code for name in ("max_i8x4", "min_i8x4", "lookup_word"))
    assert ("tosa_vzip_low" in code) == ("avx" in target)


@on_hosts
@pytest.mark.parametrize("kind", ["max", "min"])
def test_a_nan_anywhere_in_a_row_is_its_extreme(cli, tmp_path, target, kind):
    p = Program()
    x = p.input((101, 100))
    p.inputs[x][range(100), range(100)] = np.nan
    p.save(tmp_path, p.reduce(kind, x, 1))
    (got,) = p.run(cli, f"--target={target}", "--cflags=-O1")
    np.testing.assert_array_equal(got[:, 0], getattr(np, kind)(p.inputs[x], axis=1))


@on_hosts
def test_rows_of_floats(cli, tmp_path, target):
    p = Program()
    x = p.input((37, 70), low=-20, high=20)
    powers = p.op("exp", p.op("sub", x, p.reduce("max", x, 1)))
    results = [p.reduce("sum", powers, 1), p.op("sigmoid", x), p.transpose(x, (1, 0))]
    checked_code(cli, tmp_path, p, results, target, tolerance=1e-6)


@on_hosts
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_few_channels_are_interleaved_as_they_are_stored(cli, tmp_path, target, channels):
    p = Program()
    weights = p.constant(p.random.uniform(-1, 1, (3, 3, 21, channels)))
    results = [
        p.transpose(p.input((channels, 37)), (1, 0)),
        p.transpose(random_bytes(p, channels, 70), (1, 0)),
        p.conv(p.input((1, 4, 5, 21)), weights, depthwise=True),
    ]
    code = checked_code(cli, tmp_path, p, results, target, tolerance=1e-6)
    assert ("scatter" in code) == (target == "generic")


@on_hosts
def test_erf_and_half_floats(cli, tmp_path, target):
    p = Program()
    x = p.input((5, 41), "f16", -5, 5)
    checked_code(cli, tmp_path, p, [p.op("erf", p.cast(x, "f32"))], target, tolerance=6e-7)


def resize(p, x, rows, columns, elem):
    """Bilinear, from corner to corner."""
    n, height, width, channels = x.shape
    scale = p.extents([rows - 1, height - 1, columns - 1, width - 1])
    operands = (x, scale, p.extents([0, 0]), p.extents([0, 0]))
    mode = "#tosa.resize_mode<BILINEAR>"
    return p.op("resize", *operands, shape=(n, rows, columns, channels), elem=elem, mode=mode)


@pytest.mark.parametrize("target", ["generic", "native"])
@pytest.mark.parametrize(("rows", "columns", "channels"), [(41, 50, 21), (8, 9, 3), (13, 31, 3)])
def test_a_resize_in_two_passes(cli, tmp_path, target, rows, columns, channels):
    p = Program()
    x = random_bytes(p, 2, 11, 12, channels)
    results = [
        resize(p, x, rows, columns, "i32"),
        resize(p, p.cast(x, "f32"), rows, columns, "f32"),
    ]
    p.save(tmp_path, *results)
    wanted = p.run(cli, "--interpret")
    got = p.run(cli, f"--target={target}", "--cflags=-O1")
    np.testing.assert_array_equal(got[0], wanted[0])
    np.testing.assert_allclose(got[1], wanted[1], atol=1e-4)


def dilated_conv(p, x, kernel, dilation):
    is_float = x.elem == "f32"
    shape = (18, *kernel, x.shape[3])
    weights = p.random.uniform(-1, 1, shape) if is_float else p.random.integers(-128, 128, shape)
    sums, zero = "f32" if is_float else "i32", p.constant([0], x.elem)
    return p.op(
        "conv2d",
        *(x, p.constant(weights, x.elem), p.constant(np.arange(18), sums), zero, zero),
        shape=(*x.shape[:3], 18),
        elem=sums,
        acc_type=sums,
        pad=ints_attr([k // 2 * d for k, d in zip(kernel, dilation, strict=True) for _ in "ab"]),
        stride=ints_attr([1, 1]),
        dilation=ints_attr(dilation),
    )


@pytest.mark.parametrize("size", [2, 4])
@pytest.mark.parametrize(
    ("kernel", "dilation"), [((3, 3), (2, 3)), ((1, 3), (1, 1)), ((1, 3), (1, 4)), ((3, 1), (2, 1))]
)
def test_winograd_takes_dilated_and_one_sided_windows(cli, tmp_path, size, kernel, dilation):
    flags = ("generic", f"--strategy=winograd-{size}")
    p = Program()
    results = [dilated_conv(p, random_bytes(p, 2, 9, 16, 10), kernel, dilation)]
    assert "winograd_in" in checked_code(cli, tmp_path, p, results, *flags)

    p = Program()
    x = p.input((2, 9, 16, 10))
    p.inputs[x][1, 4, 5, 3] = np.inf
    p.save(tmp_path, dilated_conv(p, x, kernel, dilation))
    (want,) = p.run(cli, "--interpret")
    (got,) = p.run(cli, f"--target={flags[0]}", flags[1], "--cflags=-O1")
    np.testing.assert_allclose(got, want, atol=1e-4)


def dynamic_range_layer(name, input_shape, weight_shape, output_shape, is_stored_real, **options):
    random = np.random.default_rng(0)
    weights = random.integers(-127, 128, weight_shape)
    scales = random.uniform(1e-3, 2e-3, weight_shape[0]).astype(np.float32)
    model = Model()
    g = model.main
    if is_stored_real:
        stored = g.constant((weights.T * scales).T, "f32")
    else:
        stored = g.constant(weights, "i8", scale=scales.tolist())
    operands = [g.input(input_shape), stored, g.constant(scales * 50, "f32")]
    g.outputs = [g.op(name, operands, g.tensor(output_shape), **options)]
    return model


@pytest.mark.parametrize(
    ("layer", "options"),
    [
        (("FULLY_CONNECTED", [4, 300], [70, 300], [4, 70]), {}),
        (
            ("CONV_2D", [4, 5, 6, 50], [40, 3, 3, 50], [4, 5, 6, 40]),
            {"padding": "SAME", "stride_h": 1, "stride_w": 1},
        ),
    ],
)
def test_a_dynamic_range_layer_quantizes_each_item_by_its_own_range(cli, tmp_path, layer, options):
    x = np.random.default_rng(1).uniform(-0.5, 1, layer[1])
    x[1], x[2], x[3] = 0, x[2] * 1e20, -1 - x[3]
    real, narrow = (dynamic_range_layer(*layer, flag, **options) for flag in (True, False))
    (want,) = run_calls(cli, tmp_path, real, [[x]], "--interpret")
    (got,) = run_calls(cli, tmp_path, narrow, [[x]], "--cflags=-O1")
    assert "xi32>" in cli("opt", "model.tflite", "--pass-pipeline=prepare").stdout
    np.testing.assert_array_equal(got[0, 1], want[0, 1])
    for item in (0, 2, 3):
        np.testing.assert_allclose(
            got[0, item], want[0, item], atol=0.01 * abs(want[0, item]).max()
        )


@pytest.mark.parametrize(("before", "after"), [(0, 8), (4, 4)])
def test_a_variable_slides_down_in_place_across_borders(cli, tmp_path, before, after):
    p = Program(calls=3)
    state = p.variable((16,))
    kept = p.slice(p.read(state), 0, before + 2, 8)
    slid = p.op("pad", kept, p.extents([before, after]), p.constant([0]), shape=(16,))
    p.write(state, p.op("add", p.input((16,)), slid))
    p.save(tmp_path, p.op("abs", p.read(state)))
    p.check(cli, "--target=generic")


@on_hosts
@pytest.mark.parametrize(("elem", "largest"), [("i8", 100), ("i16", 2000)])
def test_integer_products_with_weights_that_are_summed_apart(cli, tmp_path, target, elem, largest):
    p = Program()
    x = p.cast(p.input([3, 21, 40], elem, -largest, largest), "i32")
    weights = np.random.default_rng(1).integers(-largest, largest, [3, 21, 40])
    sums = [
        p.reduce("sum", p.mul(x, p.constant(part, "i32")), axis)
        for part, axis in [(weights, 0), (weights[:1], 1), (weights[:1], 2), (weights[:1, :1], 2)]
    ]
    p.save(tmp_path, *sums)
    p.check(cli, f"--target={target}")


@pytest.mark.parametrize("target", ["generic", "native", "scalar"])
@pytest.mark.parametrize("op", ["ADD", "SUB"])
def test_a_large_constant_term_stays_in_bytes(cli, tmp_path, op, target):
    random = np.random.default_rng(2)
    model = Model()
    g = model.main
    term = g.constant(random.integers(-128, 128, [1, 50, 41]), "i8", scale=0.013, zero_point=9)
    operands = [term, g.input([3, 50, 41], "i8", scale=0.02, zero_point=-3)]
    g.outputs = [g.op(op, operands, g.tensor([3, 50, 41], "i8", scale=0.03, zero_point=4))]
    x = random.integers(-128, 128, [1, 3, 50, 41])
    (want,) = run_calls(cli, tmp_path, model, [x], "--interpret")
    (got,) = run_calls(cli, tmp_path, model, [x], f"--target={target}")
    np.testing.assert_array_equal(got, want)
    done = cli("compile", "model.tflite", f"--target={target}", "--format=json", "-o", "c")
    assert json.loads(done.stdout)["weight_bytes"] < 2 * 50 * 41
