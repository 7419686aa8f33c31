"""Restate a TFLite model in ONNX, so that ONNX Runtime can join the race."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema

from .graph import LINEAR, RELU6, Fusion, Op, same_padding
from .network import NORM_EPSILON
from .onnx_graph import TO_NCHW, TO_NHWC, OnnxGraph

ELEMENTWISE = {
    Op.ADD: "Add",
    Op.SUB: "Sub",
    Op.MUL: "Mul",
    Op.LOGISTIC: "Sigmoid",
    Op.TANH: "Tanh",
    Op.GELU: "Gelu",
    Op.HARD_SWISH: "HardSwish",
}
# ONNX has these for channels-first images only.
NEED_CHANNELS_FIRST = {
    *(Op.CONV_2D, Op.DEPTHWISE_CONV_2D, Op.TRANSPOSE_CONV, Op.AVERAGE_POOL_2D, Op.MAX_POOL_2D),
    *(Op.RESIZE_BILINEAR, Op.RESIZE_NEAREST_NEIGHBOR),
}
# These work in whichever layout their operands come.
KEEP_LAYOUT = {*ELEMENTWISE, Op.LEAKY_RELU, Op.CONCATENATION, Op.SPLIT, Op.PAD, Op.MEAN}


@dataclass(frozen=True)
class Operator:
    """A TFLite operator, and the layout in which it is translated."""

    code: int
    options: Any
    inputs: list[int]
    outputs: list[int]
    channels_first: bool

    def axis(self, tflite_axis: int) -> int:
        return TO_NHWC[tflite_axis] if self.channels_first else int(tflite_axis)


def operand(g: OnnxGraph, op: Operator, position: int = 0) -> str:
    return g.read(op.inputs[position], op.channels_first)


def operands(g: OnnxGraph, op: Operator) -> list[str]:
    return [g.read(index, op.channels_first) for index in op.inputs]


def window(options: Any, extents: list[int], spans: list[int]) -> dict[str, list[int]]:
    strides, pads = [options.strideH, options.strideW], [0] * 4
    if options.padding == schema.Padding.SAME:
        pads[0::2], pads[1::2] = map(same_padding, extents, spans, strides)
    return {"strides": strides, "pads": pads}


def convolution(g: OnnxGraph, op: Operator) -> str:
    source, weights, bias = op.inputs
    (_, *extents, channels), (_, *kernel, depth) = g.shape(source), g.shape(weights)
    dilations = [op.options.dilationHFactor, op.options.dilationWFactor]
    spans = [(taps - 1) * dilation + 1 for taps, dilation in zip(kernel, dilations, strict=True)]
    depthwise = op.code == Op.DEPTHWISE_CONV_2D
    constants = g.weight(weights, (3, 0, 1, 2) if depthwise else TO_NCHW), g.weight(bias)
    group, placing = channels // (1 if depthwise else depth), window(op.options, extents, spans)
    return g.node("Conv", operand(g, op), *constants, group=group, dilations=dilations, **placing)


def transposed_convolution(g: OnnxGraph, op: Operator) -> str:
    _, weights, _, bias = op.inputs
    placing = window(op.options, g.shape(op.outputs[0])[1:3], g.shape(weights)[1:3])
    constants = g.weight(weights, (3, 0, 1, 2), axis=1), g.weight(bias)
    return g.node("ConvTranspose", operand(g, op, 2), *constants, **placing)


def fully_connected(g: OnnxGraph, op: Operator) -> str:
    source, weights, bias = op.inputs
    x, biases = operand(g, op), [g.weight(bias)] if bias >= 0 else []
    if (g.dtype(source), g.dtype(weights)) == ("float32", "int8"):
        constants = g.constant(g.data(weights).T), g.constant(g.scales(weights))
        return g.node("DynamicQuantizeMatMul", x, *constants, "", *biases, domain="com.microsoft")
    if len(g.shape(source)) == 2:
        return g.node("Gemm", x, g.weight(weights), *biases, transB=1)
    # Only a Gemm takes its bias into the integer kernel. The reshapes around it copy nothing.
    (result,) = op.outputs
    rows = g.node("Reshape", g.stored(source), g.integers([-1, g.shape(source)[-1]]))
    y = g.node("Gemm", g.decoded(rows, source), g.weight(weights), *biases, transB=1)
    return g.decoded(g.node("Reshape", g.encoded(y, result), g.integers(g.shape(result))), result)


def batch_matmul(g: OnnxGraph, op: Operator) -> str:
    def factor(index: int, transposed: bool) -> str:
        if not transposed:
            return g.read(index)
        *batches, rows, columns = range(len(g.shape(index)))
        order = [*batches, columns, rows]
        return g.decoded(g.node("Transpose", g.stored(index), perm=order), index)

    return g.node("MatMul", *map(factor, op.inputs, (op.options.adjX, op.options.adjY)))


def pool(g: OnnxGraph, op: Operator) -> str:
    kind = "MaxPool" if op.code == Op.MAX_POOL_2D else "AveragePool"
    extents, kernel = g.shape(op.inputs[0])[1:3], [op.options.filterHeight, op.options.filterWidth]
    if kernel == extents and g.shape(op.outputs[0])[1:3] == [1, 1]:
        return g.node("Global" + kind, operand(g, op))
    return g.node(kind, operand(g, op), kernel_shape=kernel, **window(op.options, extents, kernel))


def mean(g: OnnxGraph, op: Operator) -> str:
    if not op.options.keepDims:
        raise NotImplementedError("a mean that drops its axes is not translated to ONNX")
    axes = [op.axis(axis) for axis in g.data(op.inputs[1]).ravel()]
    if op.channels_first and axes == [2, 3]:
        return g.node("GlobalAveragePool", operand(g, op))
    return g.node("ReduceMean", operand(g, op), g.integers(axes))


def resize(g: OnnxGraph, op: Operator) -> str:
    before, after = (np.take(g.shape(i), TO_NCHW) for i in (op.inputs[0], op.outputs[0]))
    whole = not (after % before).any()
    # ONNX Runtime's blocked kernels take only whole scales, and for "nearest" only these modes.
    size = [g.constant(np.float32(after / before))] if whole else ["", g.integers(after)]
    if op.code == Op.RESIZE_BILINEAR:
        modes = {"mode": "linear"}
    elif whole:
        modes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    else:
        modes = {"nearest_mode": "round_prefer_ceil"}
    return g.node("Resize", operand(g, op), "", *size, **modes)


def argmax(g: OnnxGraph, op: Operator) -> str:
    source, axis = op.inputs[0], int(g.data(op.inputs[1]).item())
    first = source in g.channels_first and axis == 3
    found = g.node("ArgMax", g.stored(source, first), axis=1 if first else axis, keepdims=0)
    return g.node("Cast", found, to=onnx.TensorProto.INT32)


def pad(g: OnnxGraph, op: Operator) -> str:
    source, margins = op.inputs[0], g.data(op.inputs[1])
    pads = g.integers((margins[list(TO_NCHW)] if op.channels_first else margins).T.ravel())
    zero = g.encoding(source)[1:] if g.dtype(source) == "int8" else ()
    return g.decoded(g.node("Pad", g.stored(source, op.channels_first), pads, *zero), source)


def split(g: OnnxGraph, op: Operator) -> list[str]:
    axis, parts = op.axis(g.data(op.inputs[0]).item()), len(op.outputs)
    return g.node_of_many("Split", parts, operand(g, op, 1), axis=axis, num_outputs=parts)


def strided_slice(g: OnnxGraph, op: Operator) -> str:
    begin, end, strides = (g.integers(g.data(index)) for index in op.inputs[1:])
    return g.node("Slice", operand(g, op), begin, end, "", strides)


RULES: dict[int, Callable[[OnnxGraph, Operator], str | list[str]]] = {
    **dict.fromkeys(ELEMENTWISE, lambda g, op: g.node(ELEMENTWISE[op.code], *operands(g, op))),
    Op.ARG_MAX: argmax,
    Op.AVERAGE_POOL_2D: pool,
    Op.BATCH_MATMUL: batch_matmul,
    Op.CONCATENATION: lambda g, op: g.node(
        "Concat", *operands(g, op), axis=op.axis(op.options.axis)
    ),
    Op.CONV_2D: convolution,
    Op.DEPTHWISE_CONV_2D: convolution,
    Op.DEQUANTIZE: lambda g, op: g.node("Cast", operand(g, op), to=onnx.TensorProto.FLOAT),
    Op.FULLY_CONNECTED: fully_connected,
    Op.LEAKY_RELU: lambda g, op: g.node("LeakyRelu", operand(g, op), alpha=op.options.alpha),
    Op.MAX_POOL_2D: pool,
    Op.MEAN: mean,
    Op.PAD: pad,
    Op.RESHAPE: lambda g, op: g.node("Reshape", operand(g, op), g.integers(g.shape(op.outputs[0]))),
    Op.RESIZE_BILINEAR: resize,
    Op.RESIZE_NEAREST_NEIGHBOR: resize,
    Op.RSQRT: lambda g, op: g.node("Reciprocal", g.node("Sqrt", operand(g, op))),
    Op.SOFTMAX: lambda g, op: g.node("Softmax", operand(g, op)),
    Op.SPLIT: split,
    Op.STRIDED_SLICE: strided_slice,
    Op.TRANSPOSE: lambda g, op: g.node(
        "Transpose", operand(g, op), perm=g.data(op.inputs[1]).tolist()
    ),
    Op.TRANSPOSE_CONV: transposed_convolution,
}


def layer_normalization(g: OnnxGraph, inputs: list[int]) -> str:
    return g.node("LayerNormalization", *map(g.read, inputs), epsilon=NORM_EPSILON)


def lstm(g: OnnxGraph, inputs: list[int]) -> str:
    source, *matrices, bias = inputs
    (steps, features), units = g.shape(source), g.shape(matrices[1])[1]
    x = g.node("Reshape", g.read(source), g.integers([steps, 1, features]))
    quantized = g.dtype(bias) == "int32"
    offsets = np.float32(g.data(bias) * (g.scales(bias) if quantized else 1))
    biases = g.constant(np.concatenate([offsets, np.zeros_like(offsets)])[None])
    if quantized:
        weights = [g.constant(g.data(index).T[None]) for index in matrices]
        encodings = [
            g.constant(x) for i in matrices for x in (g.scales(i)[None], np.zeros(1, "i1"))
        ]
        arguments = [x, *weights, biases, "", "", "", "", *encodings]
        kind, domain = "DynamicQuantizeLSTM", "com.microsoft"
    else:
        arguments = [x, *(g.constant(g.data(index)[None]) for index in matrices), biases]
        kind, domain = "LSTM", ""
    _, last = g.node_of_many(kind, 2, *arguments, hidden_size=units, domain=domain)
    return g.node("Reshape", last, g.integers([1, units]))


FUSED_RULES = {"LayerNormalization": layer_normalization, "LSTM": lstm}


def activated(g: OnnxGraph, op: Operator, name: str) -> str:
    activation = getattr(op.options, "fusedActivationFunction", LINEAR)
    if activation == RELU6:
        return g.node("Clip", name, *(g.constant(np.float32(x)) for x in (0, 6)))
    return name if activation == LINEAR else g.node("Relu", name)


def translate(g: OnnxGraph, code: int, operator: Any) -> None:
    if code not in RULES:
        raise NotImplementedError(f"TFLite operator {code} is not translated to ONNX")
    inputs, outputs = operator.inputs.tolist(), operator.outputs.tolist()
    follows = code in KEEP_LAYOUT and not g.channels_first.isdisjoint(inputs)
    first = follows or code in NEED_CHANNELS_FIRST
    op = Operator(code, operator.builtinOptions, inputs, outputs, first)
    names = RULES[code](g, op)
    for index, name in zip(outputs, [names] if isinstance(names, str) else names, strict=True):
        g.write(index, activated(g, op, name), first)


def to_onnx(tflite: bytes, fusions: dict[int, Fusion]) -> bytes:
    """A float image comes and goes channels-first where that spares a transposition."""
    model = schema.ModelT.InitFromPackedBuf(tflite, 0)
    g, subgraph = OnnxGraph(model), model.subgraphs[0]
    (source,), (result,) = subgraph.inputs, subgraph.outputs
    codes = [max(entry.builtinCode, entry.deprecatedBuiltinCode) for entry in model.operatorCodes]
    is_float = g.dtype(source) == "float32"
    readers = {codes[op.opcodeIndex] for op in subgraph.operators if source in op.inputs}
    if is_float and readers <= NEED_CHANNELS_FIRST:
        g.channels_first.add(source)
    port = g.port(source, "x")
    g.names[source] = port.name
    for operator in subgraph.operators:
        if fusion := fusions.get(operator.outputs[0]):
            g.write(operator.outputs[0], FUSED_RULES[fusion.operator](g, fusion.inputs), False)
        else:
            translate(g, codes[operator.opcodeIndex], operator)
    if not is_float:  # ONNX Runtime's integer kernels are channels-last.
        g.names[result] = g.stored(result)
        g.channels_first.discard(result)
    return g.serialize(port, result)
