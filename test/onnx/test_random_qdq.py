"""Random float nodes between dequantizations and one quantization, with scales far apart.

Whichever of them end up in integers, the result is within a step of ONNX Runtime's floats.
"""

import numpy as np
import pytest
from drafts import Chance, Graph, model
from quantizers import session
from recipes_quantized import any_of
from running import run

SHAPE = [1, 4, 4, 4]
TYPES = [np.int8, np.uint8] * 3 + [np.int16, np.uint16]
PLAIN = ["Relu", "Sigmoid", "Tanh", "Neg", "Abs", "HardSwish", "LeakyRelu", "Identity"]


class RandomGraph(Graph):
    def __init__(self, seed):
        super().__init__()
        self.r, self.arrays = Chance(seed), []

    def size(self, shape=()):
        powers = self.r.reals(shape, -3, 3) * self.r.choice([0.3, 1, 2])
        return np.float32(2 ** (np.round(powers) if self.r.flag() else powers))

    def dequantized(self, name, dtype, each=(), axis=None):
        zero_point = any_of(self.r, each, dtype) // dtype(self.r.choice([1, 99]))
        scale = self.size(each) / np.float32(2 ** (8 * dtype().itemsize - 2))
        return self.node("DequantizeLinear", name, scale, zero_point, axis=axis or 0)

    def source(self):
        dtype = self.r.choice(TYPES)
        self.arrays.append(any_of(self.r, SHAPE, dtype))
        name = self.input(f"x{len(self.arrays)}", dtype, SHAPE)
        return self.dequantized(name, dtype, self.r.choice([[]] * 5 + [[4]]), 1)

    def weights(self, shape, axis):
        dtype, each = self.r.choice(TYPES[:2]), self.r.choice([[], [shape[axis]]])
        return self.dequantized(self.constant(any_of(self.r, shape, dtype)), dtype, each, axis)

    def floats(self):
        return self.r.reals(self.r.choice([[], [4], [4, 1, 1], SHAPE])) * self.size()

    def tree(self, depth):
        r, node = self.r, self.node
        if not depth or r.random() < 0.15:
            return self.source()
        x, window = self.tree(depth - 1), {"kernel_shape": [3, 3], "pads": [1] * 4}

        def other():
            return r.choice([self.floats, lambda: self.tree(depth - 1), lambda: x])()

        def halves(y):
            return node("Slice", y, [1], [99], [axis], [2])

        axis, groups = r.randint(1, 3), r.choice([1, 2, 4])
        filters, bias = [4, 4 // groups, 3, 3], r.maybe(r.reals([4]))
        layers = [
            lambda: node(r.choice(PLAIN), x),
            lambda: node(r.choice(["Add", "Sub", "Mul", "Max"]), *r.sample([x, other()], 2)),
            lambda: node(r.choice(["Add", "Sub", "Mul", "PRelu"]), x, other()),
            lambda: node("Clip", x, *np.sort(r.reals([2]))),
            lambda: node("Conv", x, self.weights(filters, 0), bias, group=groups, **window),
            lambda: node(
                "ConvTranspose", x, self.weights(filters, 1), bias, group=groups, **window
            ),
            lambda: node("MatMul", x, r.choice([self.source, lambda: self.weights([4, 4], 1)])()),
            lambda: node("MaxPool", x, **window),
            lambda: node("AveragePool", x, count_include_pad=r.flag(), **window),
            lambda: node("Softmax", x, axis=axis),
            lambda: node("Transpose", x, perm=[0, *r.sample([1, 2, 3], 3)]),
            lambda: node("Expand", node(r.choice(["ReduceMean", "ReduceMin"]), x, [axis]), SHAPE),
            lambda: halves(node("Concat", x, self.tree(depth - 1), axis=axis)),
            lambda: node("Pad", halves(x), [1, 1], r.reals([]) * r.flag(), [axis]),
            lambda: node("Resize", halves(x), None, None, SHAPE, mode="linear"),
            lambda: node("Where", node("Greater", x, r.reals([])), x, other()),
        ]
        return r.choice(layers)()


def by_runtime(g):
    feeds = {f"x{index + 1}": x for index, x in enumerate(g.arrays)}
    return session(model(g)).run(None, feeds)[0]


@pytest.mark.parametrize("seed", range(400))
def test_within_a_step(seed):
    g = RandomGraph(seed)
    real, dtype = g.tree(g.r.randint(1, 3)), g.r.choice(TYPES[:-1])
    g.output(real)
    reach = max(np.abs(by_runtime(g)).max(), 0.01) * g.r.choice([0.1, 1, 1, 3])
    scale = np.float32(reach / 2 ** (8 * dtype().itemsize - 1))
    g.outputs.clear()
    g.output(g.node("QuantizeLinear", real, scale, any_of(g.r, [], dtype) // dtype(2)))
    (got,) = run(model(g), g.arrays, "interpret" if seed % 10 else "tcc")
    assert np.abs(got.astype(int) - by_runtime(g)).max() <= 1
