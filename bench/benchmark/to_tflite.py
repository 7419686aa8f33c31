"""Write a graph as a .tflite file of one of KINDS, the way that TensorFlow's converter would."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .graph import Array, Graph, Node, Op, Role, Tensor

# The last two have float activations, and weights in float16 and in int8.
KINDS = ("int8", "f32", "f16", "dynamic")
TENSOR_TYPES = {
    "float32": schema.TensorType.FLOAT32,
    "float16": schema.TensorType.FLOAT16,
    "int8": schema.TensorType.INT8,
    "int32": schema.TensorType.INT32,
}
Encoding = tuple[float, int]  # the scale and the zero point

# TFLite's quantization specification fixes these results' encodings.
FIXED_ENCODINGS = {Op.LOGISTIC: (1 / 256, -128), Op.SOFTMAX: (1 / 256, -128), Op.TANH: (1 / 128, 0)}
# It also wants one encoding for all the activations of each of these.
KEEP_ENCODING = {
    *(Op.AVERAGE_POOL_2D, Op.MAX_POOL_2D, Op.RESIZE_BILINEAR, Op.RESIZE_NEAREST_NEIGHBOR),
    *(Op.CONCATENATION, Op.PAD, Op.RESHAPE, Op.SPLIT, Op.STRIDED_SLICE, Op.TRANSPOSE),
}


def spanning(tensors: set[Tensor]) -> Encoding:
    low = min(0, *(float(tensor.data.min()) for tensor in tensors))
    high = max(0, *(float(tensor.data.max()) for tensor in tensors))
    scale = float(np.float32((high - low) / 255))
    return scale, round(-128 - low / scale)


def calibrate(graph: Graph) -> dict[Tensor, Encoding]:
    """Choose the int8 encoding of each real tensor but the weights and biases."""
    groups = {
        tensor: {tensor}
        for tensor in graph.tensors
        if tensor.role in (Role.ACTIVATION, Role.CONSTANT) and tensor.data.dtype == np.float32
    }
    for node in graph.nodes:
        if node.code in KEEP_ENCODING:
            joined = set().union(*(groups[t] for t in [*node.inputs, *node.outputs] if t in groups))
            groups.update(dict.fromkeys(joined, joined))
    encodings = {tensor: spanning(group) for tensor, group in groups.items()}
    for node in graph.nodes:
        if node.code in FIXED_ENCODINGS:
            encodings.update(dict.fromkeys(groups[node.outputs[0]], FIXED_ENCODINGS[node.code]))
    return encodings


def encode(data: Array, encoding: Encoding) -> Array:
    scale, zero_point = encoding
    return np.clip(np.round(data / scale) + zero_point, -128, 127).astype(np.int8)


class Writer:
    """Each of the graph's tensors keeps its index in the file."""

    def __init__(self, graph: Graph, kind: str) -> None:
        self.kind = kind
        self.encodings = calibrate(graph) if kind == "int8" else {}
        self.subgraph = schema.SubGraphT([], [0], [len(graph.tensors) - 1], [], "main")
        self.buffers = [schema.BufferT()]
        self.codes: list[int] = []
        for tensor in graph.tensors:
            self.declare(tensor)
        for tensor in graph.tensors:
            if tensor.role != Role.ACTIVATION:
                self.define(tensor)
        for node in graph.nodes:
            self.quantize_weights(node)
            inputs = [tensor.index if tensor else -1 for tensor in node.inputs]
            self.operator(node.code, node.options, inputs, [t.index for t in node.outputs])

    def serialize(self) -> bytes:
        placeholder = Op.PLACEHOLDER_FOR_GREATER_OP_CODES
        codes = [schema.OperatorCodeT(min(c, placeholder), builtinCode=c) for c in self.codes]
        model = schema.ModelT(3, codes, [self.subgraph], buffers=self.buffers)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def stored(self, tensor: Tensor) -> Array:
        encoding = self.encodings.get(tensor)
        return encode(tensor.data, encoding) if encoding else tensor.data

    def declare(self, tensor: Tensor) -> None:
        entry = self.append(self.stored(tensor))
        if tensor in self.encodings:
            scale, zero_point = self.encodings[tensor]
            entry.quantization = schema.QuantizationParametersT(
                scale=[scale], zeroPoint=[zero_point]
            )

    def define(self, tensor: Tensor) -> None:
        if self.kind == "f16" and tensor.data.dtype == np.float32:
            halves = tensor.data.astype(np.float16)
            self.fill(self.append(halves), halves)
            self.operator(Op.DEQUANTIZE, None, [len(self.subgraph.tensors) - 1], [tensor.index])
        else:
            self.fill(self.subgraph.tensors[tensor.index], self.stored(tensor))

    def quantize_weights(self, node: Node) -> None:
        by_role = {tensor.role: tensor for tensor in node.inputs if tensor}
        if Role.WEIGHTS not in by_role or self.kind not in ("int8", "dynamic"):
            return
        weights, axis = by_role[Role.WEIGHTS], 3 if node.code == Op.DEPTHWISE_CONV_2D else 0
        # As in MLPerf Tiny's models, a fully connected int8 layer has one scale in all.
        whole = (node.code, self.kind) == (Op.FULLY_CONNECTED, "int8")
        others = tuple(other for other in range(weights.data.ndim) if whole or other != axis)
        scales = np.abs(weights.data).max(axis=others, keepdims=True) / 127
        self.quantize(weights, np.int8, scales, axis)
        if Role.BIAS in by_role and self.kind == "int8":
            input_scale, _ = self.encodings[by_role[Role.ACTIVATION]]
            self.quantize(by_role[Role.BIAS], np.int32, scales.ravel() * input_scale, 0)

    def quantize(self, tensor: Tensor, dtype: type, scales: Array, axis: int) -> None:
        entry = self.subgraph.tensors[tensor.index]
        self.fill(entry, np.round(tensor.data / scales).astype(dtype))
        entry.quantization = schema.QuantizationParametersT(
            scale=scales.ravel(), zeroPoint=[0] * scales.size, quantizedDimension=axis
        )

    def append(self, like: Array) -> Any:
        name = f"t{len(self.subgraph.tensors)}"
        entry = schema.TensorT(list(like.shape), TENSOR_TYPES[like.dtype.name], name=name)
        self.subgraph.tensors.append(entry)
        return entry

    def fill(self, entry: Any, data: Array) -> None:
        if not entry.buffer:
            entry.buffer = len(self.buffers)
            self.buffers.append(schema.BufferT())
        entry.type = TENSOR_TYPES[data.dtype.name]
        self.buffers[entry.buffer].data = np.frombuffer(data.tobytes(), np.uint8)

    def operator(self, code: int, options: Any, inputs: list[int], outputs: list[int]) -> None:
        if code not in self.codes:
            self.codes.append(code)
        name = type(options).__name__.removesuffix("T") if options else "NONE"
        kind = getattr(schema.BuiltinOptions, name)
        operator = schema.OperatorT(self.codes.index(code), inputs, outputs, kind, options)
        self.subgraph.operators.append(operator)


def to_tflite(graph: Graph, kind: str) -> tuple[bytes, Array]:
    """Return the file, and the seeded input as that model takes it."""
    writer = Writer(graph, kind)
    return writer.serialize(), writer.stored(graph.tensors[0])
