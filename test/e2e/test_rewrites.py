"""Graphs that are dense in what one rewrite looks for keep their results, bit for bit."""

import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

ELEMS = {"int8": "i8", "int32": "i32", "float32": "f32"}


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple
    elem: str

    @property
    def type(self):
        if self.elem == "shape":
            return f"!tosa.shape<{self.shape[0]}>"
        return f"tensor<{''.join(f'{n}x' for n in self.shape)}{self.elem}>"


def ints(values, elem="i64"):
    return f"array<{elem}: {', '.join(map(str, values))}>"


class Graph:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.arguments, self.lines, self.results = {}, [], []

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def pick(self, items):
        return items[self.between(0, len(items) - 1)]

    def argument(self, data):
        value = Value(f"%arg{len(self.arguments)}", data.shape, ELEMS[data.dtype.name])
        self.arguments[value] = data
        return value

    def op(self, name, operands, shape, elem=None, **attrs):
        value = Value(f"%{len(self.lines)}", tuple(map(int, shape)), elem or operands[0].elem)
        self.lines.append(
            f'{value.name} = "tosa.{name}"({", ".join(v.name for v in operands)}) '
            f"{{{', '.join(f'{key} = {text}' for key, text in attrs.items())}}} "
            f": ({', '.join(v.type for v in operands)}) -> {value.type}"
        )
        return value

    def const(self, values, dtype):
        data = np.asarray(values, dtype)
        like = Value("", data.shape, ELEMS[data.dtype.name])
        elements = f'dense<"0x{data.tobytes().hex()}"> : {like.type}'
        return self.op("const", [], like.shape, like.elem, values=elements)

    def shape(self, values):
        elements = f"dense<{[int(n) for n in values]}> : tensor<{len(values)}xindex>"
        return self.op("const_shape", [], [len(values)], "shape", values=elements)

    def text(self):
        types = ", ".join(v.type for v in self.results)
        header = f"func.func @main({', '.join(f'{v.name}: {v.type}' for v in self.arguments)})"
        footer = f"return {', '.join(v.name for v in self.results)} : {types}"
        return "\n".join([f"{header} -> ({types}) {{", *self.lines, footer, "}"])


@pytest.fixture
def rewrite(tosa2c, tmp_path):
    """Returns the text after the passes, having checked that it gives the same results."""

    def interpret(graph, model):
        inputs = [f"--input=in{i}.npy" for i in range(len(graph.arguments))]
        command = [tosa2c, "run", "--interpret", model, "--output-dir=.", *inputs]
        subprocess.run(command, cwd=tmp_path, check=True)
        return [np.load(tmp_path / f"out{i}.npy") for i in range(len(graph.results))]

    def run(graph, *flags):
        for i, data in enumerate(graph.arguments.values()):
            np.save(tmp_path / f"in{i}.npy", data)
        (tmp_path / "before.mlir").write_text(graph.text())
        command = [tosa2c, "opt", "before.mlir", *flags, "-o", "after.mlir"]
        subprocess.run(command, cwd=tmp_path, check=True)
        subprocess.run([tosa2c, "validate", "after.mlir"], cwd=tmp_path, check=True)
        before = interpret(graph, "before.mlir")
        for got, want in zip(interpret(graph, "after.mlir"), before, strict=True):
            np.testing.assert_array_equal(got, want)
        return (tmp_path / "after.mlir").read_text()

    return run


def transpose(g, x, perms):
    return g.op("transpose", [x], [x.shape[d] for d in perms], perms=ints(perms, "i32"))


def reshape(g, x, shape):
    return g.op("reshape", [x, g.shape(shape)], shape)


def regrouped(g, dims):
    """Merges two neighbouring axes, or cuts one in two."""
    axis = g.between(0, len(dims) - 1)
    if axis and (len(dims) > 4 or g.between(0, 1)):
        return [*dims[: axis - 1], dims[axis - 1] * dims[axis], *dims[axis + 1 :]]
    part = g.pick([n for n in range(1, dims[axis] + 1) if dims[axis] % n == 0])
    return [*dims[:axis], part, dims[axis] // part, *dims[axis + 1 :]] if len(dims) < 6 else dims


def move(g, x, others):
    """One random op that tosa-reduce-transposes can see through."""
    rank, dims = len(x.shape), np.array(x.shape)
    axis = g.between(0, rank - 1)
    along, is_axis = f"{axis} : i32", np.arange(rank) == axis
    kind = g.between(0, 14) if dims.prod() < 500 else 0
    if kind <= 1:
        start = [g.between(0, n // 2) for n in dims]
        size = [g.between(max(1, n - s - 1), n - s) for n, s in zip(dims, start, strict=True)]
        return g.op("slice", [x, g.shape(start), g.shape(size)], size)
    if kind == 2:
        pad = g.rng.integers(0, 2, (rank, 2))
        fill = g.const([g.between(0, 1)], "int32")
        return g.op("pad", [x, g.shape(pad.ravel()), fill], dims + pad.sum(1))
    if kind == 3:
        return g.op("concat", [x, x], dims * (1 + is_axis), axis=along)
    if kind == 4:
        return g.op("tile", [x, g.shape(1 + is_axis)], dims * (1 + is_axis))
    if kind == 5:
        return g.op("reduce_max", [x], np.where(is_axis, 1, dims), axis=along)
    if kind == 6:
        return g.op("reverse", [x], dims, axis=along)
    if kind == 7:
        scale = g.const(g.rng.integers(-9, 9, np.where(is_axis, dims, 1)), "int32")
        return g.op("sub", [scale, x], dims)
    if kind == 8:
        fitting = [y for y in others if len(y.shape) == rank]
        fitting = [y for y in fitting if all((y.shape == dims) | np.equal(y.shape, 1))]
        return g.op("bitwise_xor", [x, g.pick(fitting)], dims)
    if kind <= 11:
        return reshape(g, x, regrouped(g, dims))
    return transpose(g, x, g.rng.permutation(rank))


@pytest.mark.parametrize("name", ["tosa-reduce-transposes", "canonicalize"])
@pytest.mark.parametrize("seed", range(2))
def test_data_movement(rewrite, name, seed):
    g = Graph(seed)
    for _ in range(150):
        shape = [g.between(1, 3) for _ in range(g.between(2, 4))]
        values = [g.argument(g.rng.integers(-99, 99, shape).astype("int32"))]
        for _ in range(12):
            values.append(move(g, values[-1] if g.between(0, 5) else g.pick(values), values))
        g.results += [values[-1], g.pick(values)]
    assert rewrite(g, f"--{name}").count("tosa.transpose") < g.text().count("tosa.transpose")


def test_transposes_cancel_around_values_with_many_users(rewrite):
    g = Graph(0)
    x = g.argument(g.rng.integers(-99, 99, [2, 3, 4]).astype("int32"))
    mask = transpose(g, g.argument(g.rng.integers(-99, 99, [2, 3, 4]).astype("int32")), [2, 0, 1])
    bias = g.const(g.rng.integers(-9, 9, [4, 1, 1]), "int32")
    for _ in range(50):
        y = g.op("bitwise_xor", [transpose(g, x, [2, 0, 1]), mask], mask.shape)
        x = transpose(g, g.op("add", [y, bias], y.shape), [1, 2, 0])
        g.results.append(x)
    assert "tosa.transpose" not in rewrite(g, "--tosa-reduce-transposes")


def test_dense_weights_take_the_order_of_their_input(rewrite):
    g = Graph(0)
    for _ in range(40):
        rows, *image = (g.between(1, 4) for _ in range(4))
        x = g.argument(g.rng.integers(-128, 128, [rows, *image]).astype("int8"))
        x = transpose(g, x, [0, *1 + g.rng.permutation(3)])
        x, depth = g.op("bitwise_not", [x], x.shape), np.prod(image)
        zeros = [g.const([g.between(-9, 9)], "int8") for _ in range(2)]
        if g.between(0, 1):
            w = g.const(g.rng.integers(-128, 128, [1, depth, 5]), "int8")
            x = reshape(g, x, [1, rows, depth])
            g.results.append(g.op("matmul", [x, w, *zeros], [1, rows, 5], "i32"))
        else:
            w = g.const(g.rng.integers(-128, 128, [5, 1, 1, depth]), "int8")
            operands = [reshape(g, x, [rows, 1, 1, depth]), w, g.const([3], "int32"), *zeros]
            window = {"pad": ints([0] * 4), "stride": ints([1, 1]), "dilation": ints([1, 1])}
            g.results.append(
                g.op("conv2d", operands, [rows, 1, 1, 5], "i32", acc_type="i32", **window)
            )
    assert "tosa.transpose" not in rewrite(g, "--tosa-reduce-transposes")


def convolution_operands(g, dtype, x_shape, w_shape, channels):
    is_float = dtype == "float32"
    x = g.rng.integers(-128, 128, x_shape).astype(dtype)
    if is_float:
        x.flat[g.between(0, x.size - 1)] = np.inf
    bias = g.rng.integers(-99, 99, g.pick([1, channels]))
    return [
        g.argument(x),
        g.const(g.rng.integers(1, 128, w_shape), dtype),
        g.const(bias, dtype if is_float else "int32"),
        *(g.const([0 if is_float else g.between(-128, 127)], dtype) for _ in range(2)),
    ]


@pytest.mark.parametrize(("dtype", "acc"), [("int8", "i32"), ("float32", "f32")])
def test_decompositions(rewrite, dtype, acc):
    g = Graph(0)
    while len(g.results) < 200:
        size, kernel, stride = (g.rng.integers(1, 5, 2) for _ in range(3))
        pad = np.array([[g.between(1 - k, 3) for _ in range(2)] for k in kernel])
        out = (size - 1) * stride + pad.sum(1) + kernel
        if out.min() < 1:
            continue
        operands = convolution_operands(g, dtype, [2, *size, 2], [3, *kernel, 2], 3)
        attrs = {"acc_type": acc, "out_pad": ints(pad.ravel()), "stride": ints(stride)}
        g.results.append(g.op("transpose_conv2d", operands, [2, *out, 3], acc, **attrs))
        pad = abs(pad)
        operands = convolution_operands(g, dtype, [2, *size, 2], [1, 1, 2, 3], 6)
        attrs = {"acc_type": acc, "pad": ints(pad.ravel()), "stride": ints([1, 1])}
        shape = [2, *(size + pad.sum(1)), 6]
        g.results.append(
            g.op("depthwise_conv2d", operands, shape, acc, dilation=ints([1, 1]), **attrs)
        )
    after = rewrite(g, "--tosa-optional-decompositions")
    assert "transpose_conv2d" not in after
    assert "depthwise_conv2d" not in after


def sparse_layer(g, x, zero_point, *, is_depthwise):
    """Returns the layer's result and its zero point."""
    inputs, kernel = x.shape[3], g.pick([1, 3])
    outputs = inputs if is_depthwise else g.pick([3, 8, 16])
    weights = g.rng.integers(-60, 60, [outputs, kernel, kernel, 1 if is_depthwise else inputs])
    weights[g.rng.random(outputs) < (0.1 if is_depthwise else 0.5)] = 0
    if is_depthwise:
        weights = weights.transpose(1, 2, 0, 3)
    else:
        weights[..., g.rng.random(inputs) < 0.15] = 0
    weight_zp, output_zp = g.pick([0, 5]), g.between(-100, 20)
    pad = [g.between(0, 1) if x.shape[1 + i // 2] > 4 else 1 for i in range(4)]
    pad = pad if kernel == 3 else [0] * 4
    shape = [
        1,
        *(x.shape[1 + d] + sum(pad[2 * d : 2 * d + 2]) - kernel + 1 for d in (0, 1)),
        outputs,
    ]
    operands = [x, g.const(weights + weight_zp, "int8")]
    operands += [g.const(g.rng.integers(-9000, 9000, outputs), "int32")]
    operands += [g.const([zero_point], "int8"), g.const([weight_zp], "int8")]
    attrs = {"acc_type": "i32", "pad": ints(pad), "stride": ints([1, 1]), "dilation": ints([1, 1])}
    y = g.op("depthwise_conv2d" if is_depthwise else "conv2d", operands, shape, "i32", **attrs)
    operands = [y, g.const(g.rng.integers(2**30, 2**31, outputs), "int32")]
    operands += [g.const(g.rng.integers(37, 40, outputs), "int8")]
    operands += [g.const([0], "int32"), g.const([output_zp], "int8")]
    attrs = {"scale32": "true", "per_channel": "true"}
    attrs |= {"input_unsigned": "false", "output_unsigned": "false"}
    mode = f"#tosa.rounding_mode<{g.pick(['SINGLE_ROUND', 'DOUBLE_ROUND'])}>"
    y = g.op("rescale", operands, shape, "i8", rounding_mode=mode, **attrs)
    return g.op("clamp", [y], shape, min_val=f"{output_zp} : i8", max_val="127 : i8"), output_zp


def between_layers(g, x, zero_point):
    window = {"kernel": ints([3, 3]), "stride": ints([1, 1]), "pad": ints([1] * 4)}
    kind = g.between(0, 8)
    if kind == 0:
        zero_points = [g.const([zp], "int8") for zp in (zero_point, zero_point // 2)]
        return g.op("avg_pool2d", [x, *zero_points], x.shape, acc_type="i32", **window)
    if kind == 1:
        return g.op("max_pool2d", [x], x.shape, **window)
    if kind == 2:
        return g.op("table", [x, g.const(g.rng.integers(-128, 128, 256), "int8")], x.shape)
    if kind == 3:
        fill = g.const([g.pick([zero_point, 1])], "int8")
        shape = np.add(x.shape, [0, 1, 0, 0])
        return g.op("pad", [x, g.shape([0, 0, 1, 0, 0, 0, 0, 0]), fill], shape)
    if kind == 4:
        shape = [1, x.shape[2], x.shape[1], x.shape[3]]
        return g.op("reshape", [x, g.shape(shape)], shape)
    return x


@pytest.mark.parametrize("seed", range(2))
def test_zero_filters(rewrite, seed):
    g = Graph(seed)
    for _ in range(60):
        layers = [(g.argument(g.rng.integers(-128, 128, [1, 6, 7, 3]).astype("int8")), 0)]
        for _ in range(7):
            x, zero_point = layers[-1] if g.between(0, 6) else g.pick(layers)
            x = between_layers(g, x, zero_point)
            layers.append(sparse_layer(g, x, zero_point, is_depthwise=g.between(0, 2) == 0))
        g.results += [layers[-1][0], layers[-2][0]]
    after = rewrite(g, "--drop-zero-filters", "--target=x86-64-avx2")
    kept = rewrite(g, "--drop-zero-filters", "--keep-zero-filters", "--cse")
    assert after.count("x16xi32>") < kept.count("x16xi32>")
    assert "x12xi32>" not in after


def call_tree(levels, calls):
    lines = ["func.func private @f0(%x: tensor<i32>) -> tensor<i32> { return %x : tensor<i32> }"]
    for level in range(1, levels + 1):
        head = "@main" if level == levels else f"private @f{level}"
        lines.append(f"func.func {head}(%0: tensor<i32>) -> tensor<i32> {{")
        for i in range(calls):
            lines.append(f"%{i + 1} = call @f{level - 1}(%{i}) : (tensor<i32>) -> tensor<i32>")
        lines.append(f"return %{calls} : tensor<i32> }}")
    return "\n".join(lines)


def inline(tosa2c, text):
    command = [tosa2c, "opt", "--inline"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_a_long_chain_of_calls_is_inlined(tosa2c):
    done = inline(tosa2c, call_tree(50000, 1))
    assert done.stdout.count("func.func") == 1
    assert "return %arg0" in done.stdout


def test_a_doubling_tree_of_calls_is_refused(tosa2c):
    done = inline(tosa2c, call_tree(100, 2))
    assert done.returncode == 1
    assert "more than the limit of 500000 ops" in done.stderr
