"""Runs an ONNX model with tosa2c, and compares arrays."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

BUILD = Path(os.environ.get("TOSA2C_BUILD", Path(__file__).resolve().parents[2] / "build"))
WAYS = {
    "interpret": ["--interpret"],
    "tcc": ["--target=scalar", "--cc=tcc"],
    "native": ["--target=native"],
}
# About the model or an input, and not about the TOSA that it became.
REFUSAL = re.compile(r"(.*note: .*\n)*(model.onnx|in\d+.npy): error: (?!'tosa|internal)")


class RefusedError(Exception):
    """With status 1, and a message that says where."""


def carried(array):
    """As .npy files hold the types that NumPy lacks."""
    array = np.asarray(array)
    if array.dtype.type.__module__ == "numpy":
        return array
    return array.astype(np.float32 if "float" in array.dtype.name else np.int8)


def run(model, inputs, way):
    """`model` is the bytes of a file. Any failure but a refusal is an AssertionError."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.onnx").write_bytes(model)
        words = [BUILD.resolve() / "tosa2c", "run", "model.onnx", *WAYS[way]]
        for index, values in enumerate(inputs):
            np.save(folder / f"in{index}.npy", carried(values))
            words.append(f"--input=in{index}.npy")
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=300)
        if done.returncode == 1 and REFUSAL.match(done.stderr):
            raise RefusedError(done.stderr)
        assert done.returncode == 0, done.stderr
        return [np.load(folder / f"out{i}.npy") for i in range(len(list(folder.glob("out*.npy"))))]


def assert_agree(results, expected, rtol, atol, steps=0):
    assert len(results) == len(expected)
    for got, want in zip(results, map(carried, expected), strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape), (
            got.dtype,
            got.shape,
            want.shape,
        )
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, rtol=rtol, atol=atol)
        elif steps:
            np.testing.assert_allclose(got.astype(int), want, rtol=0, atol=steps)
        else:
            np.testing.assert_array_equal(got, want)
