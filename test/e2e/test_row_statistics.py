"""Softmax and layer norm run a few rows at a time, and store no whole intermediate."""

import re
import subprocess

import numpy as np
import pytest

ROWS, COLUMNS = 203, 389

SOFTMAX = """
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!all) -> !row
  %below = tosa.sub %x, %max : (!all, !row) -> !all
  %exp = tosa.exp %below : (!all) -> !all
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!all) -> !row
  %share = tosa.reciprocal %sum : (!row) -> !row
  %y = tosa.mul %exp, %share, %shift : (!all, !row, tensor<1xi8>) -> !all
"""

# In f64, as PyTorch's exports take the variance.
LAYER_NORM = f"""
  %n = "tosa.const"() <{{values = dense<{1 / COLUMNS}> : tensor<1x1xf64>}}> : () -> tensor<1x1xf64>
  %wide = tosa.cast %x : (!all) -> !all64
  %sum = tosa.reduce_sum %wide {{axis = 1 : i32}} : (!all64) -> !row64
  %mean = tosa.mul %sum, %n, %shift : (!row64, tensor<1x1xf64>, tensor<1xi8>) -> !row64
  %off = tosa.sub %wide, %mean : (!all64, !row64) -> !all64
  %square = tosa.mul %off, %off, %shift : (!all64, !all64, tensor<1xi8>) -> !all64
  %squares = tosa.reduce_sum %square {{axis = 1 : i32}} : (!all64) -> !row64
  %variance = tosa.mul %squares, %n, %shift : (!row64, tensor<1x1xf64>, tensor<1xi8>) -> !row64
  %narrow = tosa.cast %variance : (!row64) -> !row
  %scale = tosa.rsqrt %narrow : (!row) -> !row
  %centre = tosa.cast %mean : (!row64) -> !row
  %centred = tosa.sub %x, %centre : (!all, !row) -> !all
  %y = tosa.mul %centred, %scale, %shift : (!all, !row, tensor<1xi8>) -> !all
"""


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def layer_norm(x):
    return (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)


@pytest.mark.parametrize("target", ["generic", "native"])
@pytest.mark.parametrize(
    ("body", "reference"), [(SOFTMAX, softmax), (LAYER_NORM, layer_norm)], ids=["softmax", "norm"]
)
def test_rows_are_fused(tosa2c, tmp_path, body, reference, target):
    (tmp_path / "model.mlir").write_text(f"""
        !all = tensor<{ROWS}x{COLUMNS}xf32>
        !row = tensor<{ROWS}x1xf32>
        !all64 = tensor<{ROWS}x{COLUMNS}xf64>
        !row64 = tensor<{ROWS}x1xf64>
        func.func @main(%x: !all) -> !all {{
          %shift = "tosa.const"() <{{values = dense<0> : tensor<1xi8>}}> : () -> tensor<1xi8>
          {body}
          return %y : !all
        }}""")
    x = np.random.default_rng(0).normal(1, 3, (ROWS, COLUMNS)).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    options = ["model.mlir", f"--target={target}", "--threads=2"]

    subprocess.run(
        [tosa2c, "run", *options, "--input=x.npy", "--output-dir=."], cwd=tmp_path, check=True
    )
    got = np.load(tmp_path / "out0.npy")
    np.testing.assert_allclose(got, reference(x.astype(float)), rtol=1e-5, atol=1e-6)

    subprocess.run([tosa2c, "compile", *options, "-o", "."], cwd=tmp_path, check=True)
    workspace = re.search(r"_WORKSPACE_BYTES (\d+)", (tmp_path / "model.h").read_text())
    assert int(workspace[1]) < x.nbytes / 4
    assert (tmp_path / "model.c").read_text().count("#pragma omp parallel") <= 1
