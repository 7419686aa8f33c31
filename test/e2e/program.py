"""Writes a function of TOSA op by op, and compares its generated code with the interpreter."""

import json
import shutil
from typing import NamedTuple

import numpy as np
import pytest
from random_graphs.builder import ints_attr
from random_graphs.elements import dense_literal, is_float, representable, tensor_type

on_a_board = pytest.mark.skipif(
    not (shutil.which("arm-none-eabi-gcc") and shutil.which("qemu-system-arm")),
    reason="needs the Arm compiler and QEMU",
)


class Tensor(NamedTuple):
    name: str
    shape: tuple
    elem: str

    @property
    def type(self):
        if self.elem == "index":
            return f"!tosa.shape<{self.shape[0]}>"
        return tensor_type(self.elem, self.shape)


def names(tensors):
    return ", ".join(x.name for x in tensors)


def types(tensors):
    return ", ".join(x.type for x in tensors)


def declarations(tensors):
    return ", ".join(f"{x.name}: {x.type}" for x in tensors)


def with_extent(shape, axis, extent):
    return (*shape[:axis], extent, *shape[axis + 1 :])


class Program:
    """With `calls`, each input has a value for each call."""

    def __init__(self, calls=None, seed=0):
        self.calls = calls
        self.random = np.random.default_rng(seed)
        self.variables, self.lines, self.inputs, self.results = [], [], {}, []
        self.count = 0

    def fresh(self, shape, elem):
        self.count += 1
        return Tensor(f"%v{self.count}", tuple(shape), elem)

    def input(self, shape, elem="f32", low=-1, high=1):
        x = self.fresh(shape, elem)
        draw = self.random.uniform if is_float(elem) else self.random.integers
        values = draw(low, high, (self.calls, *shape) if self.calls else shape)
        self.inputs[x] = representable(values, elem)
        return x

    def emit(self, op, operands, results, attrs=None, regions=""):
        properties = ", ".join(f"{key} = {value}" for key, value in (attrs or {}).items())
        self.lines.append(
            (f"{names(results)} = " if results else "")
            + f'"tosa.{op}"({names(operands)})'
            + (f" <{{{properties}}}>" if attrs else "")
            + f"{regions} : ({types(operands)}) -> ({types(results)})"
        )
        return results

    def op(self, op, *operands, shape=None, elem=None, **attrs):
        """By default the result has the operands' broadcast shape and the last one's type."""
        shape = np.broadcast_shapes(*(x.shape for x in operands)) if shape is None else shape
        return self.emit(op, operands, [self.fresh(shape, elem or operands[-1].elem)], attrs)[0]

    def constant(self, values, elem="f32"):
        data = representable(values, elem)
        return self.op("const", shape=data.shape, elem=elem, values=dense_literal(data, elem))

    def scalar(self, value, like):
        return self.constant(np.full([1] * len(like.shape), value), like.elem)

    def extents(self, extents):
        values = f"dense<{list(map(int, extents))}> : tensor<{len(extents)}xindex>"
        return self.op("const_shape", shape=[len(extents)], elem="index", values=values)

    def cast(self, x, elem):
        return x if x.elem == elem else self.op("cast", x, elem=elem)

    def mul(self, a, b):
        shape = np.broadcast_shapes(a.shape, b.shape)
        return self.op("mul", a, b, self.constant([0], "i8"), shape=shape, elem=a.elem)

    def reduce(self, kind, x, axis):
        shape = with_extent(x.shape, axis, 1)
        return self.op(f"reduce_{kind}", x, shape=shape, axis=f"{axis} : i32")

    def reshape(self, x, shape):
        return self.op("reshape", x, self.extents(shape), shape=shape, elem=x.elem)

    def transpose(self, x, order):
        shape = [x.shape[axis] for axis in order]
        return self.op("transpose", x, shape=shape, perms=ints_attr(order, "i32"))

    def slice(self, x, axis, start, extent):
        shape = with_extent(x.shape, axis, extent)
        first = self.extents(with_extent([0] * len(shape), axis, start))
        return self.op("slice", x, first, self.extents(shape), shape=shape, elem=x.elem)

    def concat(self, parts, axis):
        shape = with_extent(parts[0].shape, axis, sum(x.shape[axis] for x in parts))
        return self.op("concat", *parts, shape=shape, axis=f"{axis} : i32")

    def scatter(self, x, indices, rows):
        return self.op("scatter", x, indices, rows, shape=x.shape)

    def matmul(self, a, b):
        zero = self.constant([0], a.elem)
        return self.op("matmul", a, b, zero, zero, shape=(*a.shape[:2], b.shape[2]))

    def conv(self, x, weights, depthwise=False, stride=1):
        """Of floats, padded by half of the kernel."""
        kernel = weights.shape[:2] if depthwise else weights.shape[1:3]
        channels = weights.shape[2] * weights.shape[3] if depthwise else weights.shape[0]
        rows, columns = ((extent - 1) // stride + 1 for extent in x.shape[1:3])
        zero = self.constant([0], x.elem)
        return self.op(
            "depthwise_conv2d" if depthwise else "conv2d",
            *(x, weights, self.constant(self.random.uniform(-1, 1, channels), x.elem), zero, zero),
            shape=(x.shape[0], rows, columns, channels),
            acc_type="f32",
            pad=ints_attr([extent // 2 for extent in kernel for _ in range(2)]),
            stride=ints_attr([stride] * 2),
            dilation=ints_attr([1, 1]),
        )

    def variable(self, shape, elem="f32"):
        """Starts as zeros."""
        variable = Tensor(f"@state{len(self.variables)}", tuple(shape), elem)
        zeros = dense_literal(representable(np.zeros(shape), elem), elem)
        self.variables.append(f"tosa.variable {variable.name} = {zeros}")
        return variable

    def read(self, variable):
        x = self.fresh(variable.shape, variable.elem)
        self.lines.append(f"{x.name} = tosa.variable_read {variable.name} : {x.type}")
        return x

    def write(self, variable, x):
        self.lines.append(f"tosa.variable_write {variable.name}, {x.name} : {x.type}")

    def region(self, operands, body):
        """The text of a region, and what `body` yields from its arguments."""
        outer, self.lines = self.lines, []
        arguments = [self.fresh(x.shape, x.elem) for x in operands]
        yielded = body(*arguments)
        self.emit("yield", yielded, [])
        inner, self.lines = self.lines, outer
        return "\n".join([f"{{ ^bb0({declarations(arguments)}):", *inner, "}"]), yielded

    def control(self, op, conditions, operands, first, second):
        (one, _), (other, yielded) = self.region(operands, first), self.region(operands, second)
        results = [self.fresh(x.shape, x.elem) for x in yielded]
        return self.emit(op, [*conditions, *operands], results, regions=f" ({one}, {other})")

    def branch(self, condition, operands, then, otherwise):
        return self.control("cond_if", [condition], operands, then, otherwise)

    def repeat(self, times, operands, body):
        """`body` gets the count so far, as a 1x1 tensor, before the loop's values."""
        return self.control(
            "while_loop",
            [],
            [self.constant([[0]], "i32"), *operands],
            lambda i, *_: [self.op("greater", self.scalar(times, i), i, elem="i1")],
            lambda i, *values: [self.op("add", i, self.scalar(1, i)), *body(i, *values)],
        )[1:]

    def save(self, folder, *results):
        """Writes model.mlir and its inputs."""
        self.folder, self.results = folder, results
        head = f"func.func @main({declarations(self.inputs)}) -> ({types(results)}) {{"
        tail = f"return {names(results)} : {types(results)}"
        lines = [*self.variables, head, *self.lines, tail, "}"]
        (folder / "model.mlir").write_text("\n".join(lines))
        for i, values in enumerate(self.inputs.values()):
            np.save(folder / f"in{i}.npy", values)

    def run(self, cli, *flags):
        words = [f"--input=in{i}.npy" for i in range(len(self.inputs))]
        words += [f"--calls={self.calls}"] if self.calls else []
        cli("run", "model.mlir", *words, *flags)
        return [np.load(self.folder / f"out{i}.npy") for i in range(len(self.results))]

    def check(self, cli, *flags, tolerance=0, build=("--cflags=-O0 -DTOSA2C_EMULATE",)):
        """Asserts that the code is right, to a share of the largest value. Gives its sizes."""
        wanted = self.run(cli, "--interpret")
        for got, want in zip(self.run(cli, *build, *flags), wanted, strict=True):
            assert np.isfinite(want).all()
            np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * np.abs(want).max())
        return json.loads(cli("compile", "model.mlir", "-o", "c", "--format=json", *flags).stdout)
