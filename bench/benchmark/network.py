"""Build a network layer by layer, with seeded weights.

LiteRT evaluates each layer on one seeded input as it is added. That gives its shape, scales its
weights so that activations neither die nor explode, and gives the ranges for quantization.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .graph import LINEAR, RELU, Array, Fusion, Graph, Node, Op, Role, Tensor
from .to_tflite import to_tflite

Operands = Sequence[Tensor | None]
# The input's shape, and what builds the layers and returns the last one's result.
Architecture = tuple[tuple[int, ...], Callable[["Network"], Tensor]]
NORM_EPSILON = 1e-5


def evaluate(code: int, options: Any, inputs: Operands, results: int = 1) -> list[Array]:
    graph = Graph()
    operands = [graph.tensor(x.data, Role.CONSTANT) if x else None for x in inputs]
    unshaped = np.zeros(1, np.int32 if code == Op.ARG_MAX else np.float32)
    outputs = [graph.tensor(unshaped, Role.ACTIVATION) for _ in range(results)]
    graph.nodes.append(Node(code, options, operands, outputs))
    interpreter = Interpreter(
        model_content=to_tflite(graph, "f32")[0],
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    interpreter.invoke()
    return [interpreter.get_tensor(output.index) for output in outputs]


def window(stride: int, same: bool, dilation: int | None = None) -> dict[str, int]:
    padding = schema.Padding.SAME if same else schema.Padding.VALID
    fields = {"padding": padding, "strideH": stride, "strideW": stride}
    return fields | ({"dilationHFactor": dilation, "dilationWFactor": dilation} if dilation else {})


class Network:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.random = np.random.default_rng(0)
        self.graph = Graph()
        self.input = self.graph.tensor(self._normal(shape), Role.ACTIVATION)

    # Products

    def conv(
        self,
        x: Tensor,
        channels: int,
        kernel: tuple[int, int] = (1, 1),
        stride: int = 1,
        activation: int = RELU,
        *,
        dilation: int = 1,
        groups: int = 1,
        same: bool = True,
    ) -> Tensor:
        options = schema.Conv2DOptionsT(**window(stride, same, dilation))
        shape = (channels, *kernel, x.channels // groups)
        return self._weighted(Op.CONV_2D, options, lambda w: [x, w], shape, activation)

    def depthwise(
        self,
        x: Tensor,
        kernel: tuple[int, int] = (3, 3),
        stride: int = 1,
        activation: int = RELU,
        *,
        dilation: int = 1,
        multiplier: int = 1,
        same: bool = True,
    ) -> Tensor:
        options = schema.DepthwiseConv2DOptionsT(
            depthMultiplier=multiplier, **window(stride, same, dilation)
        )
        shape = (1, *kernel, x.channels * multiplier)
        return self._weighted(Op.DEPTHWISE_CONV_2D, options, lambda w: [x, w], shape, activation)

    def transposed_conv(self, x: Tensor, channels: int, kernel: int, stride: int) -> Tensor:
        batch, height, width, _ = x.shape
        extents = self._indices(batch, height * stride, width * stride, channels)
        options = schema.TransposeConvOptionsT(**window(stride, True))
        shape = (channels, kernel, kernel, x.channels)
        return self._weighted(Op.TRANSPOSE_CONV, options, lambda w: [extents, w, x], shape, LINEAR)

    def dense(self, x: Tensor, channels: int, activation: int = LINEAR) -> Tensor:
        options = schema.FullyConnectedOptionsT(keepNumDims=len(x.shape) > 2)
        shape = (channels, x.channels)
        return self._weighted(Op.FULLY_CONNECTED, options, lambda w: [x, w], shape, activation)

    def matmul(self, a: Tensor, b: Tensor, transpose_b: bool = False) -> Tensor:
        return self._apply(Op.BATCH_MATMUL, schema.BatchMatMulOptionsT(adjY=transpose_b), a, b)

    # Elements

    def constant(self, value: float | Array) -> Tensor:
        return self.graph.tensor(np.array(value, np.float32), Role.CONSTANT)

    def near(self, centre: float, *shape: int) -> Tensor:
        """Return a seeded constant, such as the gains of a normalization."""
        return self.constant(centre + self._normal(shape) / 4)

    def add(self, a: Tensor, b: Tensor, activation: int = LINEAR) -> Tensor:
        return self._apply(Op.ADD, schema.AddOptionsT(activation), a, b)

    def mul(self, a: Tensor, b: Tensor) -> Tensor:
        return self._apply(Op.MUL, schema.MulOptionsT(), a, b)

    def function(self, code: int, x: Tensor) -> Tensor:
        options = {Op.GELU: schema.GeluOptionsT(), Op.LEAKY_RELU: schema.LeakyReluOptionsT(0.1)}
        return self._apply(code, options.get(code), x)

    def swish(self, x: Tensor) -> Tensor:
        return self.mul(x, self.function(Op.LOGISTIC, x))

    # Windows and reductions

    def pool(self, code: int, x: Tensor, size: int, stride: int) -> Tensor:
        options = schema.Pool2DOptionsT(filterHeight=size, filterWidth=size, **window(stride, True))
        return self._apply(code, options, x)

    def average(self, x: Tensor) -> Tensor:
        """Average each channel over the whole image, as a pool."""
        _, height, width, _ = x.shape
        options = schema.Pool2DOptionsT(filterHeight=height, filterWidth=width, **window(1, False))
        return self._apply(Op.AVERAGE_POOL_2D, options, x)

    def mean(self, x: Tensor, *axes: int) -> Tensor:
        return self._apply(Op.MEAN, schema.ReducerOptionsT(keepDims=True), x, self._indices(*axes))

    def softmax(self, x: Tensor) -> Tensor:
        return self._apply(Op.SOFTMAX, schema.SoftmaxOptionsT(beta=1.0), x)

    def argmax(self, x: Tensor) -> Tensor:
        options = schema.ArgMaxOptionsT(outputType=schema.TensorType.INT32)
        return self._apply(Op.ARG_MAX, options, x, self._indices(len(x.shape) - 1))

    def layer_norm(self, x: Tensor) -> Tensor:
        axis = len(x.shape) - 1
        centred = self._apply(Op.SUB, schema.SubOptionsT(), x, self.mean(x, axis))
        variance = self.mean(self.mul(centred, centred), axis)
        factor = self.function(Op.RSQRT, self.add(variance, self.constant(NORM_EPSILON)))
        gains, offsets = self.near(1, x.channels), self.near(0, x.channels)
        result = self.add(self.mul(self.mul(centred, factor), gains), offsets)
        return self._fused("LayerNormalization", [x, gains, offsets], result)

    def lstm(self, x: Tensor, units: int) -> Tensor:
        """Return the last state for a matrix of steps by features.

        It is unrolled, since XNNPACK takes each of these operators but not TFLite's own LSTM.
        """
        driven = self.dense(x, 4 * units)
        _, weights, bias = self.graph.nodes[-1].inputs
        recurrent = self.graph.tensor(self._normal((4 * units, units)) / units**0.5, Role.WEIGHTS)
        state, cell = self._lstm_step(self.row(driven, 0), None)
        for step in range(1, x.shape[0]):
            options = schema.FullyConnectedOptionsT()
            fed_back = self._apply(Op.FULLY_CONNECTED, options, state, recurrent, None)
            state, cell = self._lstm_step(self.add(self.row(driven, step), fed_back), cell)
        return self._fused("LSTM", [x, weights, recurrent, bias], state)

    # Data movement

    def resize(self, x: Tensor, extents: Sequence[int], bilinear: bool) -> Tensor:
        size = self._indices(*extents)
        if bilinear:
            options = schema.ResizeBilinearOptionsT(halfPixelCenters=True)
            return self._apply(Op.RESIZE_BILINEAR, options, x, size)
        options = schema.ResizeNearestNeighborOptionsT(halfPixelCenters=True)
        return self._apply(Op.RESIZE_NEAREST_NEIGHBOR, options, x, size)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        extents = x.data.reshape(shape).shape
        options = schema.ReshapeOptionsT(list(extents))
        return self._apply(Op.RESHAPE, options, x, self._indices(*extents))

    def flatten(self, x: Tensor) -> Tensor:
        return self.reshape(x, 1, -1)

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        return self._apply(Op.TRANSPOSE, None, x, self._indices(*order))

    def concat(self, *parts: Tensor, axis: int = -1) -> Tensor:
        options = schema.ConcatenationOptionsT(axis % len(parts[0].shape))
        return self._apply(Op.CONCATENATION, options, *parts)

    def split(self, x: Tensor, parts: int) -> list[Tensor]:
        """Split the last axis evenly."""
        operands = [self._indices(len(x.shape) - 1), x]
        return self._apply_many(Op.SPLIT, schema.SplitOptionsT(parts), operands, parts)

    def row(self, x: Tensor, row: int) -> Tensor:
        bounds = self._indices(row, 0), self._indices(row + 1, x.channels), self._indices(1, 1)
        return self._apply(Op.STRIDED_SLICE, schema.StridedSliceOptionsT(), x, *bounds)

    def pad(self, x: Tensor, *margins: tuple[int, int]) -> Tensor:
        return self._apply(Op.PAD, None, x, self._indices(*margins))

    def _lstm_step(self, gates: Tensor, cell: Tensor | None) -> tuple[Tensor, Tensor]:
        admit, emit, keep, candidate = self.split(gates, 4)  # in ONNX's order
        new = self.mul(self.function(Op.LOGISTIC, admit), self.function(Op.TANH, candidate))
        cell = self.add(new, self.mul(self.function(Op.LOGISTIC, keep), cell)) if cell else new
        return self.mul(self.function(Op.LOGISTIC, emit), self.function(Op.TANH, cell)), cell

    def _weighted(
        self,
        code: int,
        options: Any,
        operands: Callable[[Tensor], Operands],
        shape: tuple[int, ...],
        activation: int,
    ) -> Tensor:
        """Add a layer with a bias, and with weights that give its sums a deviation of 1."""
        weights = self.graph.tensor(self._normal(shape), Role.WEIGHTS)
        channels = shape[-1 if code == Op.DEPTHWISE_CONV_2D else 0]
        bias = self.graph.tensor(np.zeros(channels, np.float32), Role.BIAS)
        (sums,) = evaluate(code, options, [*operands(weights), bias])
        weights.data[...] /= sums.std()
        bias.data[...] = self._normal((channels,)) / 4
        options.fusedActivationFunction = activation
        return self._apply(code, options, *operands(weights), bias)

    def _fused(self, operator: str, inputs: Operands, result: Tensor) -> Tensor:
        self.graph.fusions[result.index] = Fusion(operator, [x.index for x in inputs if x])
        return result

    def _apply(self, code: int, options: Any, *inputs: Tensor | None) -> Tensor:
        return self._apply_many(code, options, inputs, 1)[0]

    def _apply_many(self, code: int, options: Any, inputs: Operands, results: int) -> list[Tensor]:
        values = evaluate(code, options, inputs, results)
        outputs = [self.graph.tensor(value, Role.ACTIVATION) for value in values]
        self.graph.nodes.append(Node(code, options, list(inputs), outputs))
        return outputs

    def _indices(self, *values: int | tuple[int, int]) -> Tensor:
        return self.graph.tensor(np.array(values, np.int32), Role.CONSTANT)

    def _normal(self, shape: tuple[int, ...]) -> Array:
        return self.random.standard_normal(shape, np.float32)


def build(architecture: Architecture) -> Graph:
    shape, layers = architecture
    net = Network(shape)
    output = layers(net)
    assert output is net.graph.tensors[-1]
    return net.graph
