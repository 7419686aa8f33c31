"""The models of a race. A case is a folder that holds:

model.mlir                   the TOSA
in0.npy..., out0.npy...      inputs, and the outputs to expect
case.json                    "atol" and "rtol", the tolerance for tosa2c; optionally "kind", and
                             "compile", the file that tosa2c takes in the place of model.mlir
source.tflite, source.onnx   the same network for the peers; either may be missing
"""

import json
import math
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from . import from_torch
from .classifiers import CLASSIFIERS
from .environment import CACHE, fresh_folder, pretrained
from .families import FAMILIES
from .graph import Array
from .layers import LAYERS
from .network import Architecture, build
from .to_onnx import to_onnx
from .to_tflite import KINDS, to_tflite

# Next to no work: its time is what a call costs.
EMPTY: Architecture = ((1, 1), lambda net: net.add(net.input, net.input))
ARCHITECTURES = CLASSIFIERS | FAMILIES | LAYERS | {"empty": EMPTY}
# These are bound by the reading of their weights, so they also come with narrow ones.
IN_EVERY_KIND = {"mlp", "rows1", "rows5", "rows16"}
# In a dynamic-range model each runtime is free to quantize the activations, in its own way.
TOLERANCES = {"int8": 0, "f32": 1e-4, "f16": 1e-4, "dynamic": 0.2}
CONTRACTION = re.compile(
    r'= "?tosa\.(conv2d|conv3d|depthwise_conv2d|transpose_conv2d|fully_connected|matmul)\b'
)


def case_names(architectures: dict[str, Architecture]) -> list[str]:
    return [
        f"{name}_{kind}"
        for kind in KINDS
        for name in architectures
        if kind in ("f32", "int8") or name in IN_EVERY_KIND
    ]


SETS = {
    "classifiers": case_names(CLASSIFIERS),
    "families": case_names(FAMILIES),
    "layers": case_names(LAYERS),
    "pretrained": ["resnet18_f32", "resnet50_f32", "minilm_f32"],
    "onnx": from_torch.NAMES,
}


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
    def compiled(self) -> Path:
        return self.folder / str(self._fields.get("compile", self.model.name))

    @property
    def kind(self) -> str:
        return str(
            self._fields.get("kind", "f32" if self.expected[0].dtype.kind == "f" else "int8")
        )

    @property
    def tolerance(self) -> tuple[float, float]:
        return self._fields.get("atol", 0), self._fields.get("rtol", 0)

    @cached_property
    def _fields(self) -> Any:
        return json.loads((self.folder / "case.json").read_text())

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
                    if found[1] == "transpose_conv2d":
                        total += math.prod(shapes[0]) * math.prod(weights[:-1])
                    else:
                        total += math.prod([*shapes[-1], *reduced.get(found[1], weights[1:])])
        return total

    def _numbered(self, stem: str) -> list[Array]:
        count = len(list(self.folder.glob(f"{stem}[0-9]*.npy")))
        return [np.load(self.folder / f"{stem}{index}.npy") for index in range(count)]


def export_seeded(name: str, tool: Path, folder: Path) -> None:
    architecture, kind = name.split("_")
    graph = build(ARCHITECTURES[architecture])
    tflite, example = to_tflite(graph, kind)
    source = folder / "source.tflite"
    source.write_bytes(tflite)
    (folder / "source.onnx").write_bytes(to_onnx(tflite, graph.fusions))
    subprocess.run([tool, "opt", source, "--tfl-to-tosa", "-o", folder / "model.mlir"], check=True)

    reference = Interpreter(str(source), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    reference.allocate_tensors()
    reference.set_tensor(reference.get_input_details()[0]["index"], example)
    reference.invoke()
    np.save(folder / "in0.npy", example)
    np.save(folder / "out0.npy", reference.get_tensor(reference.get_output_details()[0]["index"]))
    fields = {"oracle": "LiteRT's reference kernels", "kind": kind, "compile": source.name}
    tolerance = dict.fromkeys(("atol", "rtol"), TOLERANCES[kind])
    (folder / "case.json").write_text(json.dumps(fields | tolerance))


def built_in(name: str, tool: Path) -> Case:
    """Return a case of SETS. A seeded one is made anew, so that it follows its script."""
    if name in SETS["pretrained"]:
        return Case(pretrained(name))
    folder = fresh_folder(CACHE / "models" / name)
    (from_torch.export_case if name in SETS["onnx"] else export_seeded)(name, tool, folder)
    return Case(folder)


def case_folders_below(folder: Path) -> list[Path]:
    """Return the cases that have a source for at least one peer."""
    models = sorted(folder.resolve().rglob("model.mlir"))
    return [model.parent for model in models if any(model.parent.glob("source.*"))]
