"""Writes models in QDQ form, and computes with NumPy what their floats would."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnx_writer import Graph, model


class Tensor(NamedTuple):
    name: str
    values: np.ndarray


class Quantized:
    """With `dyadic`, every scale is a power of two."""

    def __init__(self, dtype=np.int8, dyadic=False, seed=3):
        self.graph, self.inputs = Graph(), []
        self.dtype, self.dyadic = dtype, dyadic
        self.random = np.random.default_rng(seed)

    def integers(self, shape, dtype):
        limits = np.iinfo(dtype)
        return self.random.integers(limits.min, limits.max, shape, dtype, endpoint=True)

    def scale(self, size):
        return np.float32(2 ** np.ceil(np.log2(size)) if self.dyadic else size)

    def dequantize(self, name, integers, scale, zero_point):
        along = (-1, *[1] * (integers.ndim - 1))
        steps = integers.astype(np.float32) - np.reshape(zero_point, along)
        node = self.graph.node("DequantizeLinear", name, scale, zero_point, axis=0)
        return Tensor(node, np.float64(steps * np.reshape(scale, along)))

    def input(self, *shape):
        x, limits = self.integers(shape, self.dtype), np.iinfo(self.dtype)
        self.inputs.append(x)
        name = self.graph.input(f"x{len(self.inputs)}", self.dtype, shape)
        scale = self.scale(self.random.uniform(5, 9) / 2**limits.bits)
        return self.dequantize(name, x, scale, self.dtype((limits.min + limits.max) // 2 - 20))

    def weights(self, *shape, channels=True, dtype=np.int8):
        w, count = self.integers(shape, dtype), shape[:channels]
        scale = self.scale(self.random.uniform(0.002, 0.004, count))
        zero_point = self.random.integers(120, 136, count) * (dtype == np.uint8)
        return self.dequantize(self.graph.constant(w), w, scale, dtype(zero_point))

    def floats(self, *shape):
        values = np.float32(self.random.integers(-99, 99, shape) / (64 if self.dyadic else 77))
        return Tensor(self.graph.constant(values), np.float64(values))

    def node(self, operator, function, *operands, **attributes):
        """`function` sees only the operands that are a Tensor."""
        names = [x.name if isinstance(x, Tensor) else x for x in operands]
        values = function(*(x.values for x in operands if isinstance(x, Tensor)))
        return Tensor(self.graph.node(operator, *names, **attributes), values)

    def conv(self, x, filters, kernel=3, **options):
        w = self.weights(filters, x.values.shape[1], kernel, kernel, **options)
        return self.node("Conv", convolve, x, w, self.floats(filters), pads=[kernel // 2] * 4)

    def quantize(self, x):
        """In a range that cuts off the greatest tenth. Gives the integers and their parameters."""
        limits = np.iinfo(self.dtype)
        low, high = min(x.values.min(), 0), max(x.values.max() * 0.9, 0)
        scale = self.scale((high - low) / (limits.max - limits.min))
        zero_point = self.dtype(limits.min - int(low / scale))
        steps = np.rint(np.float32(x.values) / scale) + zero_point
        name = self.graph.node("QuantizeLinear", x.name, scale, zero_point)
        return name, self.dtype(steps.clip(limits.min, limits.max)), scale, zero_point

    def requantize(self, x):
        return self.dequantize(*self.quantize(x))

    def finish(self, x):
        """Gives the file, and the integers to expect."""
        name, expected, *_ = self.quantize(x)
        self.graph.output(name)
        return model(self.graph), expected


def windows(x, kernel, fill=0):
    padding = [(0, 0), (0, 0), *[(kernel // 2, kernel // 2)] * 2]
    return sliding_window_view(np.pad(x, padding, constant_values=fill), (kernel, kernel), (2, 3))


def convolve(x, w, bias):
    return np.einsum("nchwyx,ocyx->nohw", windows(x, w.shape[2]), w) + bias[:, None, None]


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def relu(q, x):
    return q.node("Relu", lambda x: x.clip(0), x)


def swish(q, x):
    return q.node("Mul", np.multiply, x, q.node("Sigmoid", lambda x: 1 / (1 + np.exp(-x)), x))


def pool(q, x, operator):
    reduce = {"MaxPool": np.nanmax, "AveragePool": np.nanmean}[operator]
    return q.node(
        operator,
        lambda x: reduce(windows(x, 3, np.nan), (4, 5)),
        x,
        kernel_shape=[3, 3],
        pads=[1] * 4,
    )


def mean(q, x):
    return q.node("GlobalAveragePool", lambda x: x.mean((2, 3), keepdims=True), x)


def dense(q, x, outputs):
    x = q.node("Flatten", lambda x: x.reshape(len(x), -1), x)
    w = q.weights(outputs, x.values.shape[1])
    return q.node("Gemm", lambda x, w, b: x @ w.T + b, x, w, q.floats(outputs), transB=1)


def network(q):
    """Has a layer of each kind that runs in integers."""
    x = q.requantize(swish(q, q.requantize(q.conv(q.input(1, 3, 8, 8), 8))))
    y = q.requantize(relu(q, q.node("Add", np.add, q.requantize(q.conv(x, 8)), x)))
    y = q.requantize(q.node("Mul", np.multiply, y, q.requantize(mean(q, y))))
    parts = pool(q, x, "MaxPool"), q.requantize(pool(q, y, "AveragePool"))
    x = q.requantize(q.node("Concat", lambda *parts: np.concatenate(parts, 1), *parts, axis=1))
    return q.node("Softmax", lambda x: softmax(x, 1), q.requantize(dense(q, x, 10)))
