"""Build a TFLite model layer by layer, in f32 or int8, with seeded weights.

Each layer is also evaluated on one seeded input. That scales its weights so that activations
neither die nor explode, and gives the ranges for quantization.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Op = schema.BuiltinOperator
LINEAR = schema.ActivationFunctionType.NONE
RELU = schema.ActivationFunctionType.RELU
RELU6 = schema.ActivationFunctionType.RELU6
BOUNDS = {LINEAR: (-np.inf, np.inf), RELU: (0.0, np.inf), RELU6: (0.0, 6.0)}
TENSOR_TYPES = {
    "float32": schema.TensorType.FLOAT32,
    "int8": schema.TensorType.INT8,
    "int32": schema.TensorType.INT32,
}


@dataclass(frozen=True)
class Value:
    """An activation: its tensor, its real values on the seeded input, and its int8 encoding."""

    index: int
    sample: Array
    scale: float
    zero_point: int

    @property
    def channels(self) -> int:
        return int(self.sample.shape[-1])


def same_padding(extent: int, kernel: int, stride: int) -> tuple[int, int]:
    total = max((-(-extent // stride) - 1) * stride + kernel - extent, 0)
    return total // 2, total - total // 2


def taps(x: Array, kernel: tuple[int, int], stride: int, same: bool) -> Iterator[tuple[Any, Array]]:
    """Yield each kernel position with the input pixels that it meets."""
    if same:
        pads = [same_padding(x.shape[1 + axis], kernel[axis], stride) for axis in range(2)]
        x = np.pad(x, [(0, 0), *pads, (0, 0)])
    rows, columns = x.shape[1] - kernel[0] + 1, x.shape[2] - kernel[1] + 1
    for h, w in np.ndindex(kernel):
        yield (h, w), x[:, h : h + rows : stride, w : w + columns : stride]


def window_options(stride: int, same: bool) -> dict[str, int]:
    padding = schema.Padding.SAME if same else schema.Padding.VALID
    return {"padding": padding, "strideH": stride, "strideW": stride}


class Network:
    def __init__(self, shape: tuple[int, ...], quantized: bool) -> None:
        self.quantized = quantized
        self.random = np.random.default_rng(0)
        self.graph = schema.SubGraphT(tensors=[], operators=[], name="main")
        self.buffers = [schema.BufferT()]
        self.codes: list[int] = []
        self.input = self._activation(self._normal(shape))

    def conv(
        self,
        x: Value,
        channels: int,
        kernel: tuple[int, int] = (1, 1),
        stride: int = 1,
        activation: int = RELU,
    ) -> Value:
        weights = self._normal((channels, *kernel, x.channels))
        windows = taps(x.sample, kernel, stride, True)
        sums = np.sum([pixels @ weights[:, h, w].T for (h, w), pixels in windows], axis=0)
        options = schema.Conv2DOptionsT(**window_options(stride, True))
        return self._contraction(Op.CONV_2D, options, x, weights, 0, sums, activation)

    def depthwise(
        self,
        x: Value,
        kernel: tuple[int, int] = (3, 3),
        stride: int = 1,
        activation: int = RELU,
        same: bool = True,
    ) -> Value:
        weights = self._normal((1, *kernel, x.channels))
        windows = taps(x.sample, kernel, stride, same)
        sums = np.sum([pixels * weights[0, h, w] for (h, w), pixels in windows], axis=0)
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=1, **window_options(stride, same))
        return self._contraction(Op.DEPTHWISE_CONV_2D, options, x, weights, 3, sums, activation)

    def dense(self, x: Value, channels: int, activation: int = LINEAR) -> Value:
        weights = self._normal((channels, x.channels))
        options, sums = schema.FullyConnectedOptionsT(), x.sample @ weights.T
        return self._contraction(Op.FULLY_CONNECTED, options, x, weights, None, sums, activation)

    def add(self, a: Value, b: Value, activation: int) -> Value:
        result = self._activation(np.clip(a.sample + b.sample, *BOUNDS[activation]))
        options = schema.AddOptionsT(fusedActivationFunction=activation)
        return self._operator(Op.ADD, options, [a.index, b.index], result)

    def average(self, x: Value) -> Value:
        """Average each channel over the whole image."""
        _, height, width, _ = x.sample.shape
        mean = x.sample.mean(axis=(1, 2), keepdims=True)
        options = schema.Pool2DOptionsT(
            filterHeight=height, filterWidth=width, **window_options(1, False)
        )
        result = self._encoded(mean, x.scale, x.zero_point)
        return self._operator(Op.AVERAGE_POOL_2D, options, [x.index], result)

    def flatten(self, x: Value) -> Value:
        result = self._encoded(x.sample.reshape(1, -1), x.scale, x.zero_point)
        shape = self._constant(np.array(result.sample.shape, np.int32))
        options = schema.ReshapeOptionsT(newShape=list(result.sample.shape))
        return self._operator(Op.RESHAPE, options, [x.index, shape], result)

    def softmax(self, x: Value) -> Value:
        powers = np.exp(x.sample)
        result = self._encoded(powers / powers.sum(), 1 / 256, -128)
        return self._operator(Op.SOFTMAX, schema.SoftmaxOptionsT(beta=1.0), [x.index], result)

    def example_input(self) -> Array:
        x = self.input
        if not self.quantized:
            return x.sample
        return np.clip(np.round(x.sample / x.scale) + x.zero_point, -128, 127).astype(np.int8)

    def serialize(self, output: Value) -> bytes:
        self.graph.inputs, self.graph.outputs = [self.input.index], [output.index]
        codes = [schema.OperatorCodeT(deprecatedBuiltinCode=c, builtinCode=c) for c in self.codes]
        model = schema.ModelT(
            version=3, operatorCodes=codes, subgraphs=[self.graph], buffers=self.buffers
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _normal(self, shape: tuple[int, ...]) -> Array:
        return self.random.standard_normal(shape, np.float32)

    def _contraction(
        self,
        code: int,
        options: Any,
        x: Value,
        weights: Array,
        channel_axis: int | None,
        sums: Array,
        activation: int,
    ) -> Value:
        """Add a layer whose weights have one scale along `channel_axis`, or one in all."""
        weights, sums = weights / sums.std(), sums / sums.std()
        bias = self._normal(sums.shape[-1:]) / 4
        if self.quantized:
            others = tuple(axis for axis in range(weights.ndim) if axis != channel_axis)
            scales = np.abs(weights).max(axis=others, keepdims=True) / 127
            bias_scales = scales.ravel() * x.scale
            operands = [
                self._constant(np.round(weights / scales).astype(np.int8), scales, channel_axis),
                self._constant(np.round(bias / bias_scales).astype(np.int32), bias_scales),
            ]
        else:
            operands = [self._constant(weights), self._constant(bias)]
        options.fusedActivationFunction = activation
        result = self._activation(np.clip(sums + bias, *BOUNDS[activation]))
        return self._operator(code, options, [x.index, *operands], result)

    def _operator(self, code: int, options: Any, inputs: list[int], result: Value) -> Value:
        if code not in self.codes:
            self.codes.append(code)
        kind = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        operator = schema.OperatorT(self.codes.index(code), inputs, [result.index], kind, options)
        self.graph.operators.append(operator)
        return result

    def _activation(self, sample: Array) -> Value:
        low, high = min(float(sample.min()), 0), max(float(sample.max()), 0)
        scale = float(np.float32((high - low) / 255))
        return self._encoded(sample, scale, round(-128 - low / scale))

    def _encoded(self, sample: Array, scale: float, zero_point: int) -> Value:
        tensor = self._tensor(sample.shape, "int8" if self.quantized else "float32")
        if self.quantized:
            tensor.quantization = schema.QuantizationParametersT(
                scale=[scale], zeroPoint=[zero_point]
            )
        return Value(len(self.graph.tensors) - 1, sample.astype(np.float32), scale, zero_point)

    def _constant(self, data: Array, scales: Array | None = None, axis: int | None = None) -> int:
        tensor = self._tensor(data.shape, data.dtype.name)
        tensor.buffer = len(self.buffers)
        self.buffers.append(schema.BufferT(np.frombuffer(data.tobytes(), np.uint8)))
        if scales is not None:
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales.ravel(), zeroPoint=[0] * scales.size, quantizedDimension=axis or 0
            )
        return len(self.graph.tensors) - 1

    def _tensor(self, shape: tuple[int, ...], dtype: str) -> Any:
        name = f"t{len(self.graph.tensors)}"
        self.graph.tensors.append(schema.TensorT(list(shape), TENSOR_TYPES[dtype], name=name))
        return self.graph.tensors[-1]
