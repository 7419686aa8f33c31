"""Networks as PyTorch exports them to ONNX, and as ONNX Runtime then quantizes them."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime import quantization

from .environment import torch_onnx
from .graph import Array

NAMES = [
    *(
        f"onnx_{network}_f32"
        for network in ("resnet18", "mobilenetv3", "yolo", "minilm", "whisper")
    ),
    *(f"onnx_{network}_qdq" for network in ("resnet18", "mobilenetv3")),
]
# A quantized network magnifies the steps that two runtimes round differently.
TOLERANCES = {"f32": 1e-3, "qdq": 0.25}  # of the greatest result


def quantize(source: Path, target: Path, feeds: list[dict[str, Array]]) -> None:
    """With uint8 activations, which ONNX Runtime runs fastest on x86."""
    remaining = iter(feeds)
    reader = type("Reader", (), {"get_next": staticmethod(lambda: next(remaining, None))})()
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(source, target, reader, per_channel=True, activation_type=unsigned)


def export_case(name: str, tool: Path, folder: Path) -> None:
    _, network, kind = name.split("_")
    floats, source = torch_onnx(network) / "float.onnx", folder / "source.onnx"
    ports = [port.name for port in onnxruntime.InferenceSession(floats).get_inputs()]
    samples = [np.load(floats.with_name(f"in{index}.npy")) for index in range(len(ports))]
    feeds = [dict(zip(ports, sample, strict=True)) for sample in zip(*samples, strict=True)]
    if kind == "qdq":
        quantize(floats, source, feeds)
    else:
        shutil.copy(floats, source)
    # Only the count of its products is taken from the TOSA.
    lower = ["--onnx-to-tosa", "--mlir-elide-elementsattrs-if-larger=64"]
    subprocess.run([tool, "opt", source, *lower, "-o", folder / "model.mlir"], check=True)

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    (expected,) = onnxruntime.InferenceSession(source, options).run(None, feeds[0])
    for index, sample in enumerate(samples):
        np.save(folder / f"in{index}.npy", sample[0])
    np.save(folder / "out0.npy", expected)
    fields = {"oracle": "ONNX Runtime, unoptimised", "kind": kind, "compile": source.name}
    atol = TOLERANCES[kind] * float(np.abs(expected).max())
    (folder / "case.json").write_text(json.dumps(fields | {"atol": atol}))
