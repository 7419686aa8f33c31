"""Networks from PyTorch's two exporters, in each form that ONNX Runtime's tools give them.

The exporters and their files are kept with the benchmark's, in build-bench/.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from quantizers import EXACT, OF_WEIGHTS, STATIC, session, unchanged
from running import BUILD, run

HERE = Path(__file__).resolve().parent
# First, since ONNX Runtime puts a module named `benchmark` on the path.
sys.path.insert(0, str(HERE.parent.parent / "bench"))
from benchmark.environment import exported, run_with_torch, torch_onnx  # noqa: E402

CONVOLUTIONAL = ["classifier", "mobile", "shuffle", "upscaler", "unet", "yolo", "audio"]
NETWORKS = [*CONVOLUTIONAL, "lstm", "gru", "transformer"]
TOOLS = EXACT | STATIC | OF_WEIGHTS
CASES = [(network, "script", tool) for network in NETWORKS for tool in TOOLS]
# ONNX Runtime's quantizer fails on these.
CASES.remove(("yolo", "script", "operators_int8"))
CASES.remove(("yolo", "script", "operators_uint8"))
CASES += [(network, "dynamo", tool) for network in NETWORKS for tool in ("float", "qdq_int8")]
CASES += [("quantized", kind, "float") for kind in ("converted", "fake")]


@pytest.fixture(scope="module")
def exports():
    return exported("torch_small", partial(run_with_torch, HERE / "export_torch.py"))


def by_runtime(path, *inputs):
    loaded = session(path)
    return loaded.run(None, {p.name: x for p, x in zip(loaded.get_inputs(), inputs, strict=True)})[
        0
    ]


def deviations(got, want):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    return np.sqrt(np.mean((got - want.astype(float)) ** 2)) / want.std()


@pytest.mark.parametrize(("network", "exporter", "tool"), CASES)
def test_agrees_with_onnx_runtime(exports, tmp_path, network, exporter, tool):
    """Steps that are rounded differently must matter less than the quantization itself."""
    source, path = tmp_path / "source.onnx", tmp_path / "model.onnx"
    samples = np.load(exports / f"{network}.npy")
    unchanged(exports / f"{network}_{exporter}.onnx", source, samples)
    TOOLS[tool](source, path, samples)
    want = by_runtime(path, samples[0])
    (got,) = run(path.read_bytes(), samples[:1], "native" if tool == "qdq_int8" else "tcc")
    noise = deviations(by_runtime(source, samples[0]), want)
    if (network, tool[:7]) == ("lstm", "dynamic"):
        # ONNX Runtime alone quantizes the activations of DynamicQuantizeLSTM.
        want = by_runtime(source, samples[0])
    assert deviations(got, want) <= max(noise, 1e-5)


@pytest.mark.parametrize("network", CONVOLUTIONAL)
@pytest.mark.parametrize("tool", ["qdq_int8", "qdq_uint8_channels", "qdq_float_bias"])
def test_every_product_is_in_integers(exports, tmp_path, network, tool):
    path = tmp_path / "model.onnx"
    TOOLS[tool](exports / f"{network}_script.onnx", path, np.load(exports / f"{network}.npy"))
    text = subprocess.check_output([BUILD / "tosa2c", "opt", path, "--onnx-to-tosa"], text=True)
    products = [line for line in text.splitlines() if "conv2d " in line or "matmul " in line]
    assert products and all(line.endswith("xi32>") for line in products)


@pytest.mark.parametrize("network", ["resnet18", "minilm"])
def test_pretrained_network(network):
    folder = torch_onnx(network)
    inputs = [np.load(path)[0] for path in sorted(folder.glob("in*.npy"))]
    (got,) = run((folder / "float.onnx").read_bytes(), inputs, "native")
    assert deviations(got, by_runtime(folder / "float.onnx", *inputs)) < 1e-4
