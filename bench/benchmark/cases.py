"""The models of a race. A case is a folder that holds:

model.mlir                   the TOSA
in0.npy..., out0.npy...      inputs, and the outputs to expect
case.json                    "atol" and "rtol", the tolerance for tosa2c
source.tflite, source.onnx   the same network for the peers; either may be missing
"""

import json
import math
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .architectures import ARCHITECTURES, EMPTY
from .environment import exported, pretrained
from .network import Array, Network

SEEDED = [f"{name}_{kind}" for kind in ("int8", "f32") for name in ARCHITECTURES]
PRETRAINED = ["resnet18_f32", "resnet50_f32", "minilm_f32"]
CONTRACTION = re.compile(r'= "?tosa\.(conv2d|conv3d|depthwise_conv2d|fully_connected|matmul)\b')


@dataclass(frozen=True)
class Case:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def model(self) -> Path:
        return self.folder / "model.mlir"

    @cached_property
    def inputs(self) -> list[Array]:
        return self._numbered("in")

    @cached_property
    def expected(self) -> list[Array]:
        return self._numbered("out")

    @property
    def kind(self) -> str:
        return "f32" if self.expected[0].dtype.kind == "f" else "int8"

    @property
    def tolerance(self) -> tuple[float, float]:
        fields = json.loads((self.folder / "case.json").read_text())
        return fields.get("atol", 0), fields.get("rtol", 0)

    def count_macs(self) -> int:
        """Count the multiply-accumulates of the contractions, a dynamic extent being 1."""
        total = 0
        with self.model.open() as lines:
            for line in lines:
                if found := CONTRACTION.search(line, 0, 80):
                    types = re.findall(r"tensor<((?:[\d?]+x)*)", line.rpartition(" : (")[2])
                    shapes = [[int(n) for n in t.replace("?", "1").split("x")[:-1]] for t in types]
                    weights = shapes[1]
                    reduced = {"matmul": weights[1:2], "depthwise_conv2d": weights[:2]}
                    total += math.prod(shapes[-1]) * math.prod(reduced.get(found[1], weights[1:]))
        return total

    def _numbered(self, stem: str) -> list[Array]:
        count = len(list(self.folder.glob(f"{stem}[0-9]*.npy")))
        return [np.load(self.folder / f"{stem}{index}.npy") for index in range(count)]


def export_seeded(name: str, tool: Path, folder: Path) -> None:
    architecture, kind = name.split("_")
    shape, build = (ARCHITECTURES | {"empty": EMPTY})[architecture]
    net = Network(shape, quantized=kind == "int8")
    source = folder / "source.tflite"
    source.write_bytes(net.serialize(build(net)))
    subprocess.run([tool, "opt", source, "--tfl-to-tosa", "-o", folder / "model.mlir"], check=True)

    reference = Interpreter(str(source), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    reference.allocate_tensors()
    reference.set_tensor(reference.get_input_details()[0]["index"], net.example_input())
    reference.invoke()
    np.save(folder / "in0.npy", net.example_input())
    np.save(folder / "out0.npy", reference.get_tensor(reference.get_output_details()[0]["index"]))
    tolerance = 0 if net.quantized else 1e-4
    fields = {"oracle": "LiteRT's reference kernels", "atol": tolerance, "rtol": tolerance}
    (folder / "case.json").write_text(json.dumps(fields))


def built_in(name: str, tool: Path) -> Case:
    """Return a case of SEEDED or PRETRAINED, exporting it on first use."""
    if name in PRETRAINED:
        return Case(pretrained(name))
    return Case(exported(name, partial(export_seeded, name, tool)))


def cases_below(folder: Path) -> list[Case]:
    """Return the cases that have a source for at least one peer."""
    models = sorted(folder.resolve().rglob("model.mlir"))
    return [Case(model.parent) for model in models if any(model.parent.glob("source.*"))]
