"""A random model of one node, before it is written. It needs only NumPy."""

import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parent.parent / "e2e"))

from onnx_writer import Graph, model

RECIPES = {}


@dataclass
class Known:
    """An operand that is an initializer."""

    values: np.ndarray


def ints(*values):
    return Known(np.array(values, np.int64))


@dataclass
class Draft:
    operator: str
    operands: list  # arrays, which are inputs; Known ones; None
    attributes: dict = field(default_factory=dict)
    opset: int = 21
    outputs: int = 1
    steps: int = 0  # by which quantized results may differ

    @property
    def inputs(self):
        return [x for x in self.operands if isinstance(x, np.ndarray)]

    def __bytes__(self):
        g = Graph()
        names = [
            g.input(f"x{i}", x.dtype, x.shape) if isinstance(x, np.ndarray) else x and x.values
            for i, x in enumerate(self.operands)
        ]
        given = {name: x for name, x in self.attributes.items() if x is not None and x != []}
        outputs = [f"y{i}" for i in range(self.outputs)]
        domain, _, operator = self.operator.rpartition(".")
        g.node(operator, *names, outputs=outputs, domain=domain or None, **given)
        g.output(*outputs)
        return model(g, self.opset)


class Chance(random.Random):
    def flag(self):
        return self.randint(0, 1)

    def maybe(self, value):
        return value if self.flag() else None

    def numbers(self, count, low, high):
        return [self.randint(low, high) for _ in range(count)]

    def shape(self, least_rank=1, most_rank=4, most=5):
        return self.numbers(self.randint(least_rank, most_rank), 1, most)

    def axis(self, rank):
        return self.randint(-rank, rank - 1)

    def axes(self, rank):
        chosen = self.sample(range(rank), self.randint(1, rank))
        return [axis - rank * self.flag() for axis in chosen]

    def reals(self, shape, low=-2, high=2, dtype=np.float32):
        generator = np.random.default_rng(self.getrandbits(32))
        return np.asarray(generator.uniform(low, high, shape), dtype)

    def integers(self, shape, low, high, dtype=np.int64):
        return np.asarray(np.floor(self.reals(shape, low, high + 1, np.float64)), dtype)

    def data(self, shape, dtypes="f4 f4 f8 i4 i8"):
        dtype = np.dtype(self.choice(dtypes.split()))
        if dtype.kind == "f":
            return self.reals(shape, dtype=dtype)
        return self.integers(shape, -9 * (dtype.kind == "i"), 1 if dtype.kind == "b" else 9, dtype)

    def weights(self, shape):
        values = self.reals(shape, -1, 1)
        return Known(values) if self.random() < 0.8 else values

    def broadcasting_to(self, shape):
        return [self.choice([1, n, n]) for n in shape[self.randint(0, len(shape)) :]]


def recipe(*operators):
    """Registers a function of (chance, operator), which gives a Draft."""

    def register(function):
        RECIPES.update(dict.fromkeys(operators, function))
        return function

    return register
