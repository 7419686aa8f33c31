"""Networks as the exporters write them, against the framework and Arm's reference model.

The exporters and their exports are kept with the benchmark's, in build-bench/. Remove
build-bench/exports to export again.
"""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent.parent / "bench"))
from benchmark.environment import CACHE, pretrained, python_with  # noqa: E402


def cases(kinds, networks):
    return [f"{network}_{kind}" for network in networks.split() for kind in kinds.split()]


# TensorFlow cannot quantize the looping LSTM, nor the transformer to int16, and torch-mlir cannot
# lower a quantized LSTM.
CASES = {
    "tflite": cases("f32 int8", "mobilenetv3 unet wavenet lstm gru transformer")
    + cases("int16", "unet wavenet")
    + cases("f32", "lstm_loop"),
    "torch_mlir": cases("f32", "mobilenetv3 shufflenet unet lstm gru transformer")
    + cases("int8", "unet transformer"),
    "executorch": cases("f32 int8", "unet lstm gru transformer"),
}
EXPORTS = [(exporter, case) for exporter in CASES for case in CASES[exporter]]
# Arm's tools refuse torch-mlir's f64, which departs from the specification.
CONFORMING = [export for export in EXPORTS if export[0] != "torch_mlir"]
MODES = ["--interpret", "--target=generic", "--target=native"]
# Root-mean-square error, over the standard deviation of the framework's result. The exporters
# approximate GELU, and round integers in their own way.
FLOAT_ERROR, INTEGER_ERROR = 1e-3, 0.05


def python_for(framework):
    return python_with(framework, HERE / f"requirements-{framework}.txt")


@cache
def exports_of(exporter):
    folder = CACHE / "exports" / exporter
    if missing := [case for case in CASES[exporter] if not any(folder.glob(f"{case}/model.*"))]:
        python = python_for("keras" if exporter == "tflite" else "torch")
        subprocess.run([python, HERE / f"export_{exporter}.py", folder, *missing], check=True)
    return folder


def model_of(exporter, case):
    folder = exports_of(exporter) / case
    models = list(folder.glob("model.*"))
    assert models, (folder / "error.txt").read_text()
    return models[0]


@pytest.fixture
def run(tosa2c, tmp_path):
    def run_model(model, folder, *options):
        inputs = [f"--input={path}" for path in sorted(folder.glob("in*.npy"))]
        command = [tosa2c, "run", model, *inputs, "--output-dir", tmp_path, *options]
        subprocess.run(command, check=True)
        return np.load(tmp_path / "out0.npy")

    return run_model


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("exporter", "case"), EXPORTS)
def test_agrees_with_the_framework(run, exporter, case, mode):
    model = model_of(exporter, case)
    got, want = run(model, model.parent, mode), np.load(model.parent / "out0.npy")
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    error = np.sqrt(np.mean((got.astype(float) - want) ** 2)) / want.std()
    assert error <= (FLOAT_ERROR if case.endswith("f32") else INTEGER_ERROR)


@pytest.mark.parametrize(("exporter", "case"), CONFORMING)
def test_agrees_with_the_reference_model(tosa2c, run, tmp_path, exporter, case):
    python, model = python_for("torch"), model_of(exporter, case)
    text, flatbuffer, result = model, model, tmp_path / "reference.npy"
    if model.suffix == ".tflite":
        text = tmp_path / "lowered.mlir"
        subprocess.run([tosa2c, "opt", model, "--tfl-to-tosa", "-o", text], check=True)
    if text.suffix == ".mlir":
        flatbuffer = tmp_path / "model.tosa"
        serialize = f"--tosa-serialize=tosa-flatbuffer-filename={flatbuffer}"
        subprocess.run([python.with_name("tosa-opt"), text, serialize, "-o=/dev/null"], check=True)
    command = [python, HERE / "reference_model.py", flatbuffer, model.parent / "in0.npy", result]
    subprocess.run(command, check=True)
    want = np.load(result)
    tolerance = FLOAT_ERROR * want.std() if want.dtype.kind == "f" else 0
    for form in {model, flatbuffer}:
        np.testing.assert_allclose(run(form, model.parent), want, rtol=0, atol=tolerance)


@pytest.mark.parametrize("weights", ["embed", "file"])
@pytest.mark.parametrize("name", ["resnet18_f32", "minilm_f32"])
def test_pretrained_network_agrees_with_pytorch(run, name, weights):
    folder = pretrained(name)
    got = run(folder / "model.mlir", folder, f"--weights={weights}")
    np.testing.assert_allclose(got, np.load(folder / "out0.npy"), rtol=1e-4, atol=1e-4)
