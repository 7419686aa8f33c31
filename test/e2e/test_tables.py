"""The tables of a resize or an average do not grow with the result, and its values stay exact."""

import json

import numpy as np
import pytest
from models import tensor

DTYPES = {"i8": np.int8, "i16": np.int16, "f32": np.float32}
NEAREST, BILINEAR = "NEAREST_NEIGHBOR", "BILINEAR"
SAME = (1, 1, 1, 1, 0)


def noise(shape, elem):
    largest = 32767 if elem == "i16" else 127
    return np.random.default_rng(0).integers(-largest - 1, largest + 1, shape).astype(DTYPES[elem])


def check(cli, folder, body, x, want, result, most_bytes):
    """`body` makes %y of %x."""
    source = tensor(x.shape, next(name for name, dtype in DTYPES.items() if dtype == x.dtype))
    result = tensor(want.shape, result)
    (folder / "model.mlir").write_text(
        f"func.func @main(%x: {source}) -> {result} {{\n"
        f"{body.replace('SOURCE', source)} -> {result}\nreturn %y : {result}\n}}"
    )
    np.save(folder / "x.npy", x)
    for target in ("generic", "cortex-m4"):
        done = cli("compile", "model.mlir", "-o", "c", f"--target={target}", "--format=json")
        assert json.loads(done.stdout)["weight_bytes"] <= most_bytes
    cli("run", "model.mlir", "--input=x.npy", "--output-dir=.", "--target=generic", "--cflags=-O0")
    atol = 1e-4 if x.dtype == np.float32 else 0
    np.testing.assert_allclose(np.load(folder / "out0.npy"), want, rtol=0, atol=atol)


def resized(x, axis, scale, mode):
    _, outputs, numerator, denominator, offset = scale
    before, past = np.divmod(np.arange(outputs) * denominator + offset, numerator)
    if mode == NEAREST:
        return x.take(before + (2 * past >= numerator), axis, mode="clip")
    past = past.reshape(-1, *[1] * (3 - axis))
    total = x.take(before, axis, mode="clip") * (numerator - past)
    total += x.take(before + 1, axis, mode="clip") * past
    return total / numerator if x.dtype.kind == "f" else total


def shape_constant(name, values):
    attribute = f"dense<{values}> : tensor<{len(values)}xindex>"
    return (
        f"%{name} = tosa.const_shape {{values = {attribute}}} : () -> !tosa.shape<{len(values)}>\n"
    )


# Along each axis: the inputs, the outputs, the scale's numerator and denominator, and the offset.
@pytest.mark.parametrize(
    ("mode", "elem", "height", "width", "channels", "most_bytes"),
    [
        (NEAREST, "i8", SAME, (4000, 8000, 2, 1, 0), 1, 0),
        (NEAREST, "f32", (1000, 4000, 4, 1, -4), SAME, 2, 0),
        (NEAREST, "i16", (300, 100, 2, 6, 2), (600, 300, 1, 2, 0), 1, 0),
        (NEAREST, "i8", SAME, (4000, 6000, 6, 4, -1), 1, 256),
        (NEAREST, "i8", (70, 101, 101, 70, 0), (1000, 2333, 7, 3, -7), 1, 512),
        (NEAREST, "i8", SAME, (16000, 14008, 1999, 2283, 5), 1, 0),
        (BILINEAR, "i8", (150, 300, 4, 2, -1), (100, 400, 8, 2, -3), 2, 32),
        (BILINEAR, "f32", SAME, (4000, 8000, 4, 2, -1), 1, 768),
        (BILINEAR, "i16", SAME, (3000, 2000, 4, 6, 1), 3, 1280),
        (BILINEAR, "i8", (4000, 7999, 2, 1, 0), SAME, 1, 0),
        (BILINEAR, "f32", (100, 298, 3, 1, 0), (200, 333, 10, 6, -3), 1, 64),
        (BILINEAR, "f32", (200, 300, 299, 199, 0), (9, 9, 1, 1, 0), 32, 0),
    ],
)
def test_resize(cli, tmp_path, mode, elem, height, width, channels, most_bytes):
    x = noise((1, height[0], width[0], channels), elem)
    wide = x.astype(np.float64 if elem == "f32" else np.int64)
    want = resized(resized(wide, 1, height, mode), 2, width, mode)
    borders = [(o - 1) * d + offset - (i - 1) * n for i, o, n, d, offset in (height, width)]
    body = (
        shape_constant("scale", [*height[2:4], *width[2:4]])
        + shape_constant("offset", [height[4], width[4]])
        + shape_constant("border", borders)
        + f"%y = tosa.resize %x, %scale, %offset, %border {{mode = {mode}}}"
        " : (SOURCE, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>)"
    )
    result = {"i8": "i32", "i16": "i48"}.get(elem, elem) if mode == BILINEAR else elem
    check(cli, tmp_path, body, x, want, result, most_bytes)


def window_sums(x, kernel):
    for axis, taps in enumerate(kernel, 1):
        totals = np.insert(x.cumsum(axis), 0, 0, axis)
        starts = np.arange(x.shape[axis]) - taps // 2
        x = totals.take(starts + taps, axis, mode="clip") - totals.take(starts, axis, mode="clip")
    return x


def mean(x, kernel):
    counts = window_sums(np.ones(x.shape, np.int64), kernel)
    if x.dtype == np.float32:
        return window_sums(x.astype(np.float64), kernel) / counts
    bits = np.ceil(np.log2(counts)).astype(np.int64)
    multipliers = ((2**30 + 1) << bits) // counts
    return (window_sums(x.astype(np.int64), kernel) * multipliers + (1 << 29 + bits)) >> 30 + bits


@pytest.mark.parametrize(
    ("elem", "shape", "kernel", "stride", "most_bytes"),
    [
        ("i8", (1, 4000, 4), (1, 401), 1, 804),
        ("i8", (60, 70, 1), (11, 11), 1, 144),
        ("i8", (190, 211, 1), (183, 183), 21, 0),
        ("i16", (3000, 1, 2), (3, 1), 1, 8),
        ("i16", (50, 60, 1), (3, 5), 1, 24),
        ("i16", (30, 50, 3), (41, 37), 1, 1024),
        ("i16", (45, 50, 1), (41, 37), 1, 0),
        ("f32", (40, 300, 2), (5, 31), 1, 0),
    ],
)
def test_average(cli, tmp_path, elem, shape, kernel, stride, most_bytes):
    x = noise((1, *shape), elem)
    zero, acc = ("0.0", "f32") if elem == "f32" else ("0", "i32")
    point = tensor((1,), elem)
    pads = ", ".join(f"{taps // 2}, {taps // 2}" for taps in kernel)
    body = f"""%zero = "tosa.const"() <{{values = dense<{zero}> : {point}}}> : () -> {point}
        %y = tosa.avg_pool2d %x, %zero, %zero {{acc_type = {acc},
            stride = array<i64: {stride}, {stride}>,
            kernel = array<i64: {kernel[0]}, {kernel[1]}>, pad = array<i64: {pads}>}}
            : (SOURCE, {point}, {point})"""
    check(cli, tmp_path, body, x, mean(x, kernel)[:, ::stride, ::stride], elem, most_bytes)
