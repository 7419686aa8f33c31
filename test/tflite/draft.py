"""A random model while it is being drawn, and the register of the layers that can extend it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from tflite_schema import TYPES
from tflite_writer import Model

MICRO, LITERT = "tflite-micro", "LiteRT"
REAL = "f32 i8 i16"
ANY_RANK = (1, 2, 3, 4)


@dataclass
class Layer:
    name: str
    draw: Callable  # (draft, name, input) -> an output or a list of them
    type: str
    ranks: tuple
    oracle: str
    is_first: bool  # it sets its input's values or shape, or a float's last bit could upset it


LAYERS: list[Layer] = []


def layer(names, types, ranks=ANY_RANK, oracle=MICRO, is_first=False):
    def register(draw):
        for name in names.split():
            LAYERS.extend(Layer(name, draw, t, ranks, oracle, is_first) for t in types.split())
        return draw

    return register


class Draft:
    def __init__(self, seed, oracle):
        self.random = np.random.default_rng(seed)
        self.model = Model()
        self.graph = self.model.main
        self.oracle = oracle
        self.calls = 1
        self.spread = self.pick(2, 2, 2, 12)  # how far a scale may be from the one that suits
        self.has_round_scales = self.chance(0.4)
        self.bounds = {}  # of the values of an input, where they are not its type's or its reach
        self.reaches = {}
        self.distinct = set()  # inputs in which no two elements are equal
        self.trim = None  # cuts from a call's outputs what the oracle leaves undefined

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def chance(self, probability=0.5):
        return bool(self.random.random() < probability)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def around(self, value, factor):
        return float(np.float32(value * factor ** self.random.uniform(-1, 1)))

    def scale(self, about):
        """Round scales put results on halves, where the last bit of a multiplier shows."""
        scale = self.around(about, self.spread)
        if self.has_round_scales:
            scale = self.pick(2.0 ** round(np.log2(scale)), *[float(f"{scale:.0e}")] * 2)
        return float(np.float32(scale))

    def extent(self):
        return self.pick(1, self.between(2, 5), self.between(2, 9), self.between(2, 9))

    def channels(self):
        return self.pick(self.extent(), self.extent(), self.between(1, 40), 8, 16)

    def shape(self, rank):
        return [self.extent() for _ in range(rank - 1)] + [self.channels()][:rank]

    def axis(self, rank):
        """Counted from either end."""
        return self.between(-rank, rank - 1)

    def activation(self):
        return self.pick("NONE", "NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1")

    def reach(self, tensor):
        """About the largest real number in the tensor, by which a later scale is chosen."""
        if tensor.scale is None:
            return self.reaches.get(tensor, 4.0)
        return tensor.scale * (32768 if tensor.type == "i16" else 128)

    def result(self, shape, type, reach=None):
        """A tensor whose scale suits numbers up to about `reach`, so that only some saturate."""
        reach = reach or self.around(4, 6)
        if type not in ("i8", "u8", "i16"):
            tensor = self.graph.tensor(shape, type)
            self.reaches[tensor] = reach
            return tensor
        reach = max(reach, 0.05)  # TFLM overflows when it quantizes an activation's bounds.
        scale = self.scale(reach / (32768 if type == "i16" else 128))
        zero_point = self.pick(0, -128, self.between(-128, 127), *self.random.integers(-30, 30, 2))
        zero_point = {"i8": int(zero_point), "u8": int(zero_point) + 128, "i16": 0}[type]
        return self.graph.tensor(shape, type, scale=scale, zero_point=zero_point)

    def like(self, tensor, shape=None):
        copy = self.graph.like(tensor, shape)
        self.reaches[copy] = self.reach(tensor)
        return copy

    def values(self, tensor, calls=()):
        shape = (*calls, *tensor.shape)
        if tensor.type == "f32":
            reach = self.reach(tensor)
            low, high = self.bounds.get(tensor, (-reach, reach))
            values = self.random.uniform(low, high, shape)
            if tensor in self.distinct:
                return values.astype(np.float32)
            halves = np.clip(np.round(values * 2) / 2, low, high)
            return np.where(self.random.random(shape) < 0.15, halves, values).astype(np.float32)
        if tensor.type == "bool":
            return np.asarray(self.random.random(shape) < self.pick(0.5, 0.9))
        whole = np.iinfo(tensor.dtype)
        usual = (whole.min, whole.max) if whole.bits <= 16 else (max(whole.min, -1000), 1000)
        low, high = self.bounds.get(tensor, usual)
        if tensor in self.distinct:
            return (low + self.random.choice(high - low + 1, shape, False)).astype(tensor.dtype)
        values = self.random.integers(low, high + 1, shape)
        ends = self.random.choice([low, high, np.clip(tensor.zero_point, low, high)], shape)
        return np.where(self.random.random(shape) < 0.08, ends, values).astype(tensor.dtype)

    def feed(self, tensor, bounds=None, constant=None):
        """Makes the tensor an input of the model or, sometimes, a constant."""
        if bounds:
            self.bounds[tensor] = bounds
        if self.chance(0.4) if constant is None else constant:
            tensor.data = self.values(tensor)
        else:
            self.graph.inputs.append(tensor)
        return tensor

    def weights(self, shape, type, reach, axis=None):
        """Symmetric, and with a scale for each index of `axis` if there is one."""
        if type == "f32":
            return self.graph.constant(self.random.uniform(-reach, reach, shape), type)
        most = {"i4": 7, "i8": 127, "i16": 32767}[type]
        count = 1 if axis is None else shape[axis]
        scales = [self.scale(reach / most) for _ in range(count)]
        values = self.random.integers(-most, most + 1, shape)
        scale = scales[0] if axis is None else np.array(scales)
        return self.graph.constant(values, type, scale=scale, axis=axis or 0)

    def bias(self, count, type, source, weights, reach):
        values = self.random.uniform(-reach, reach, count) / 4
        if type == "f32":
            return self.graph.constant(values, type)
        scale = np.float32(source.scale) * np.float32(weights.scale)
        most = np.iinfo(TYPES[type][1]).max // 4
        return self.graph.constant(np.clip(values / scale, -most, most), type, scale=scale)

    def integers(self, values):
        return self.graph.constant(values, "i32")

    def op(self, name, inputs, outputs, /, **options):
        return self.graph.op(name, inputs, outputs, **options)
