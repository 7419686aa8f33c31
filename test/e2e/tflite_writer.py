"""Writes .tflite files for the tests.

    model = Model()
    x = model.main.input([1, 4], "i8", scale=0.5, zero_point=-3)
    y = model.main.tensor([1, 4], "i8", scale=1 / 256, zero_point=-128)
    model.main.outputs = [model.main.op("SOFTMAX", [x], y, beta=1.0)]
    path.write_bytes(bytes(model))

Nothing is checked, so a test can also write a file that is wrong.
"""

from dataclasses import dataclass

import numpy as np
from flatbuffer_writer import flatbuffer, flexbuffer
from tflite_schema import ENUMERATORS, OPERATORS, OPTIONS, TYPES


def _int32s(values):
    return np.array(values, np.int32)


def _indices(tensors):
    return _int32s([-1 if tensor is None else tensor.index for tensor in tensors])


def _option(field, value):
    """Files are little-endian, so an int32 also serves for a narrower field."""
    if field in ("container", "shared_name"):
        return value
    if isinstance(value, list | tuple):
        return _int32s(value)
    if isinstance(value, float):
        return np.float32(value)
    return np.int32(ENUMERATORS[value] if isinstance(value, str) else value)


@dataclass(eq=False)
class Tensor:
    index: int
    shape: tuple
    type: str
    scale: object = None  # a number, or one for each index of `axis`
    zero_point: object = 0
    axis: int = 0
    name: str = ""
    signature: list | None = None  # the shape, with -1 for an unknown extent
    is_variable: bool = False
    data: np.ndarray | None = None

    @property
    def dtype(self):
        return TYPES[self.type][1]

    def stored(self):
        flat = self.data.ravel()
        if self.type != "i4":
            return np.frombuffer(flat.tobytes(), np.uint8)
        nibbles = np.pad(flat, (0, flat.size % 2)).astype(np.uint8) & 15
        return nibbles[::2] | nibbles[1::2] << 4

    def table(self, buffers):
        fields = {0: _int32s(self.shape), 1: np.int8(TYPES[self.type][0]), 8: np.bool_(True)}
        fields |= {3: self.name or f"t{self.index}", 5: np.bool_(self.is_variable)}
        if self.data is not None:
            fields[2] = np.uint32(len(buffers))
            buffers.append({0: self.stored()})
        if self.scale is not None:
            scales = np.array(self.scale, np.float32).ravel()
            zero_points = np.zeros(scales.shape, np.int64) + self.zero_point
            fields[4] = {2: scales, 3: zero_points, 6: np.int32(self.axis)}
        if self.signature is not None:
            fields[7] = _int32s(self.signature)
        return fields


class Graph:
    def __init__(self, index, name):
        self.index, self.name = index, name
        self.tensors, self.inputs, self.outputs, self.operators = [], [], [], []

    def tensor(self, shape, type="f32", **details):
        self.tensors.append(Tensor(len(self.tensors), tuple(map(int, shape)), type, **details))
        return self.tensors[-1]

    def like(self, tensor, shape=None):
        """A new tensor with the same type and quantization."""
        shape = tensor.shape if shape is None else shape
        return self.tensor(shape, tensor.type, scale=tensor.scale, zero_point=tensor.zero_point)

    def input(self, shape, type="f32", **details):
        self.inputs.append(self.tensor(shape, type, **details))
        return self.inputs[-1]

    def constant(self, values, type="i32", **details):
        data = np.array(values, TYPES[type][1])
        return self.tensor(data.shape, type, data=data, **details)

    def op(self, name, inputs, outputs, /, **options):
        """Returns `outputs`, a tensor or a list. None stands for an input that is left out.

        A name that is no builtin's is a custom operator's, whose options become a FlexBuffer."""
        results = outputs if isinstance(outputs, list) else [outputs]
        self.operators.append((name, list(inputs), results, options))
        return outputs

    def table(self, names, buffers):
        return {
            0: [tensor.table(buffers) for tensor in self.tensors],
            1: _indices(self.inputs),
            2: _indices(self.outputs),
            3: [_operator(names, *operator) for operator in self.operators],
            4: self.name,
        }


def _operator(names, name, inputs, outputs, options):
    fields = {0: np.uint32(names.index(name)), 1: _indices(inputs), 2: _indices(outputs)}
    if name in OPTIONS:
        place, order = OPTIONS[name]
        fields[3] = np.uint8(place)
        fields[4] = {order.index(field): _option(field, value) for field, value in options.items()}
    elif options:
        assert name not in OPERATORS
        fields[5] = np.frombuffer(flexbuffer(options), np.uint8)
    return fields


def _operator_code(name):
    code = OPERATORS.get(name, OPERATORS["CUSTOM"])
    fields = {0: np.int8(min(code, 127)), 3: np.int32(code)}
    return fields if name in OPERATORS else fields | {1: name}


class Model:
    def __init__(self):
        self.graphs = []
        self.main = self.graph("main")

    def graph(self, name):
        self.graphs.append(Graph(len(self.graphs), name))
        return self.graphs[-1]

    def operator_names(self):
        return list(dict.fromkeys(op[0] for graph in self.graphs for op in graph.operators))

    def __bytes__(self):
        names, buffers = self.operator_names(), [{}]
        graphs = [graph.table(names, buffers) for graph in self.graphs]
        codes = [_operator_code(name) for name in names]
        return flatbuffer(b"TFL3", {0: np.uint32(3), 1: codes, 2: graphs, 4: buffers})
