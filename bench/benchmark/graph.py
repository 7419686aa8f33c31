"""A float model of TFLite operators, in which every tensor has its value on one seeded input."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, TypeAlias

from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Op = schema.BuiltinOperator
LINEAR = schema.ActivationFunctionType.NONE
RELU = schema.ActivationFunctionType.RELU
RELU6 = schema.ActivationFunctionType.RELU6


class Role(Enum):
    """What a tensor is, which decides how each kind of model stores it."""

    ACTIVATION = auto()
    CONSTANT = auto()
    WEIGHTS = auto()
    BIAS = auto()


@dataclass(frozen=True, eq=False)
class Tensor:
    index: int
    data: Array
    role: Role

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape)

    @property
    def channels(self) -> int:
        return self.shape[-1]


@dataclass(frozen=True)
class Node:
    code: int
    options: Any
    inputs: list[Tensor | None]
    outputs: list[Tensor]


@dataclass(frozen=True)
class Fusion:
    """Several TFLite operators for which ONNX has one, and the indices of its operands."""

    operator: str
    inputs: list[int]


@dataclass
class Graph:
    """The first tensor is the input, and the last is the output."""

    tensors: list[Tensor] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    fusions: dict[int, Fusion] = field(default_factory=dict)  # by the index of the result

    def tensor(self, data: Array, role: Role) -> Tensor:
        self.tensors.append(Tensor(len(self.tensors), data, role))
        return self.tensors[-1]


def same_padding(extent: int, window: int, stride: int) -> tuple[int, int]:
    total = max((-(-extent // stride) - 1) * stride + window - extent, 0)
    return total // 2, total - total // 2
