"""Models whose results show any change in how floats are computed, and how to check them."""

from pathlib import Path

import numpy as np
from models import Network, tensor

IN_ODD_STATE = f"{Path(__file__).parent / 'Inputs/odd_float_state.c'} -Wl,--wrap=model_run"
FAST_MATH_PARTS = [
    "-ffinite-math-only",
    "-fassociative-math -fno-signed-zeros -fno-trapping-math",
    "-freciprocal-math",
    "-funsafe-math-optimizations",
    "-fno-signed-zeros",
]

# Each gives one row of the result, from %x; the comments say what would spoil it.
FLOAT_ROWS = """
  %zero = tosa.sub %x, %x : (!row, !row) -> !row  // x - x taken for 0
  %sum = tosa.add %x, %large : (!row, !one) -> !row
  %whole = tosa.sub %sum, %large : (!row, !one) -> !row  // reassociation; the rounding mode
  %tiny = tosa.mul %x, %small, %shift : (!row, !one, tensor<1xi8>) -> !row  // flushing
  %less = tosa.sub %x, %half : (!row, !one) -> !row
  %minus = tosa.negate %less, %zp, %zp : (!row, tensor<1xf32>, tensor<1xf32>) -> !row
  %inverse = tosa.reciprocal %minus : (!row) -> !row  // a zero's sign; an estimate
  %most = tosa.maximum %x, %half : (!row, !one) -> !row  // a test for NaN taken out
  %least = tosa.minimum %half, %x {nan_mode = IGNORE} : (!one, !row) -> !row
  %int = tosa.cast %x : (!row) -> tensor<1xNxi32>
  %rounded = tosa.cast %int : (tensor<1xNxi32>) -> !row
  %f16 = tosa.cast %x : (!row) -> tensor<1xNxf16>
  %short = tosa.cast %f16 : (tensor<1xNxf16>) -> !row
"""
FLOAT_RESULTS = ["zero", "whole", "tiny", "inverse", "most", "least", "rounded", "short"]


def save_integer_model(folder, size=12):
    """On `generic` and x86 its sums, rescales and addition are computed in floats."""
    net = Network((1, size, size, 3))
    stem = net.conv(net.input, 16)
    net.save(folder, net.add(stem, net.conv(stem, 16, kernel=1), per_channel=False))


def constant(name, value, kind="!one"):
    return f'%{name} = "tosa.const"() <{{values = dense<{value}> : {kind}}}> : () -> {kind}\n'


def save_rows(folder, x, body, results):
    """A model of elementwise f32 operators, whose results are the rows of one tensor."""
    whole = tensor((len(results), len(x)), "f32")
    names, kinds = ", ".join(f"%{name}" for name in results), ", ".join(["!row"] * len(results))
    text = (
        "!row = tensor<1xNxf32>\n!one = tensor<1x1xf32>\n"
        f"func.func @main(%x: !row) -> {whole} {{\n{constant('shift', 0, 'tensor<1xi8>')}{body}"
        f"%all = tosa.concat {names} {{axis = 0 : i32}} : ({kinds}) -> {whole}\n"
        f"return %all : {whole}\n}}"
    )
    (folder / "model.mlir").write_text(text.replace("xNx", f"x{len(x)}x"))
    np.save(folder / "x.npy", np.array([x], "f4"))


def save_float_model(folder, subnormals=True):
    """IEEE arithmetic leaves it one right result. Its length leaves a part of a vector over."""
    x = [0.0, -0.0, 0.5, 1.5, -2.5, 0.1, -3.3, 7.7, 3e-6, 1e10, -1e30, np.inf, -np.inf, np.nan]
    small = "1.0e-39" if subnormals else "0.3"
    values = {"large": "12582912.0", "small": small, "half": "0.5"}
    body = "".join(constant(*item) for item in values.items())
    body += constant("zp", "0.0", "tensor<1xf32>") + FLOAT_ROWS
    save_rows(folder, [*x, *x, 2.5], body, FLOAT_RESULTS)


def result_of(cli, folder, *flags, **keywords):
    cli("run", "model.mlir", "--input=x.npy", "--output-dir=result", *flags, **keywords)
    return np.load(folder / "result/out0.npy")


def assert_right(cli, folder, *flags, **keywords):
    want = result_of(cli, folder, "--interpret")
    np.testing.assert_array_equal(result_of(cli, folder, *flags, **keywords), want)
