"""Elementwise operators, changes of type, and reductions."""

import math

import numpy as np
from draft import LITERT, REAL, layer


def broadcast(d, shape):
    """A shape that broadcasts with the given one, and the shape of their result."""
    if d.chance(0.4):
        return shape, shape
    other = [d.pick(1, n) if n > 1 else d.pick(1, 1, 3) for n in shape]
    other = other[d.pick(0, d.between(0, len(other))) :]
    return other, np.broadcast_shapes(shape, tuple(other))


def either_way(d, x, other):
    return d.pick([x, other], [other, x])


@layer("ADD SUB MUL", REAL + " i32", ranks=(0, 1, 2, 3, 4, 4, 5))
@layer("SQUARED_DIFFERENCE", REAL)
@layer("SQUARED_DIFFERENCE", "i32", is_first=True)
def arithmetic(d, name, x):
    shape, result = broadcast(d, x.shape)
    other = d.feed(d.result(shape, x.type, d.around(d.reach(x), 4)))
    a, b = d.reach(x), d.reach(other)
    reach = {"MUL": a * b, "SQUARED_DIFFERENCE": (a + b) ** 2}.get(name, a + b)
    # TFLM ignores the activation of some operators on int32.
    has_activation = name != "SQUARED_DIFFERENCE" and x.type != "i32"
    options = {"activation": d.activation()} if has_activation else {}
    if name in ("ADD", "SUB"):
        options["pot_scale_int16"] = d.chance()
    return d.op(name, either_way(d, x, other), d.result(result, x.type, reach), **options)


@layer("DIV", "f32 i32")
@layer("DIV", "i8", is_first=True)
@layer("FLOOR_DIV FLOOR_MOD", "f32", is_first=True)
@layer("FLOOR_DIV FLOOR_MOD", "i32", oracle=LITERT)
def division(d, name, x):
    shape, result = broadcast(d, x.shape)
    if x.type == "i8":  # TFLM shifts too far for a dividend near zero.
        d.bounds[x] = (x.zero_point + 16, 127) if x.zero_point < 0 else (-128, x.zero_point - 16)
    divisor = d.result(shape, x.type, 4)
    divisor.zero_point = d.between(-20, 20) if x.type == "i8" else 0
    low, high = (0.5, 4) if x.type == "f32" else (divisor.zero_point + 3, 100)
    is_negative = d.chance(0.3)
    d.feed(divisor, (-high, 2 * divisor.zero_point - low) if is_negative else (low, high))
    options = {"activation": d.activation()} if name == "DIV" and x.type != "i32" else {}
    return d.op(name, [x, divisor], d.result(result, x.type, d.reach(x)), **options)


@layer("MAXIMUM MINIMUM", REAL + " i32 i64")
@layer("LOGICAL_AND LOGICAL_OR", "bool")
def choice(d, name, x):
    shape, result = broadcast(d, x.shape)
    return d.op(name, either_way(d, x, d.feed(d.like(x, shape))), d.like(x, result))


@layer("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", "f32 i8 i32 i64", is_first=True)
@layer("EQUAL NOT_EQUAL", "bool")
def comparison(d, name, x):
    shape, result = broadcast(d, x.shape)
    other = d.like(x, shape) if d.chance() else d.result(shape, x.type, d.reach(x))
    if x.type != "bool" and x in d.graph.inputs and d.chance():
        d.bounds[x] = d.bounds[other] = (-2, 2)
    return d.op(name, either_way(d, x, d.feed(other)), d.result(result, "bool"))


@layer("SELECT_V2", REAL)
def select(d, name, x):
    shape, result = broadcast(d, x.shape)
    mask, result = broadcast(d, result)
    inputs = [d.feed(d.result(mask, "bool")), *either_way(d, x, d.feed(d.like(x, shape)))]
    return d.op(name, inputs, d.like(x, result))


@layer("ADD_N", "f32 i8")
def add_n(d, name, x):
    others = [d.feed(d.like(x)) for _ in range(d.between(1, 4))]
    return d.op(name, [x, *others], d.result(x.shape, x.type, 2 * d.reach(x)))


@layer("PRELU", REAL)
def prelu(d, name, x):
    shape = [d.pick(1, n) for n in x.shape[d.pick(0, 1) :]]
    alpha = d.feed(d.result(shape, "i8" if x.type == "i16" else x.type, 0.5), constant=True)
    return d.op(name, [x, alpha], d.result(x.shape, x.type, d.reach(x)))


@layer("ABS RELU LEAKY_RELU", REAL)
@layer("ELU HARD_SWISH", "f32 i8")
@layer("RELU6 NEG", "f32")
@layer("RELU6 RELU_N1_TO_1 RELU_0_TO_1 GELU", "f32 i8", oracle=LITERT)
@layer("SIN COS", "f32", is_first=True)
@layer("CEIL FLOOR ROUND", "f32", is_first=True)
@layer("LOGICAL_NOT", "bool")
def unary(d, name, x):
    options = {"LEAKY_RELU": {"alpha": d.around(0.3, 6)}, "GELU": {"approximate": d.chance()}}
    y = d.like(x) if d.chance(0.3) else d.result(x.shape, x.type, d.reach(x))
    return d.op(name, [x], y, **options.get(name, {}))


@layer("RELU6", "i8 i16")
@layer("ZEROS_LIKE", "f32 i8 i32 i64")
def unary_on_one_scale(d, name, x):
    return d.op(name, [x], d.like(x))


@layer("SQUARE EXP", "f32", is_first=True)
def growing(d, name, x):
    d.reaches[x] = 3
    return d.op(name, [x], d.result(x.shape, x.type, 20))


@layer("LOG SQRT", "f32", is_first=True)
@layer("RSQRT", REAL, is_first=True)
def of_positive(d, name, x):
    if x.type == "f32":
        d.bounds[x] = (0.01, 30)
    else:
        d.bounds[x] = (x.zero_point, np.iinfo(x.dtype).max)
    return d.op(name, [x], d.result(x.shape, x.type, 4 / math.sqrt(d.reach(x))))


def fixed(d, x, type, scale, zero_point):
    """A result whose quantization the operator dictates."""
    if type == "f32":
        return d.result(x.shape, type, 1)
    if type == "i16":
        scale, zero_point = 2**-15, 0
    return d.graph.tensor(x.shape, type, scale=scale, zero_point=zero_point)


@layer("LOGISTIC", REAL)
def logistic(d, name, x):
    return d.op(name, [x], fixed(d, x, x.type, 1 / 256, -128))


@layer("TANH", REAL)
@layer("L2_NORMALIZATION", "f32 i8", is_first=True)
def within_one(d, name, x):
    return d.op(name, [x], fixed(d, x, x.type, 1 / 128, 0))


@layer("SOFTMAX", REAL)
def softmax(d, name, x):
    y = fixed(d, x, x.type, 1 / 256, -128)
    if x.type == "i8" and d.chance(0.2):  # No other operator takes an int16 with a zero point.
        y = [d.graph.tensor(x.shape, "i16", scale=2**-16, zero_point=-32768)]
    return d.op(name, [x], y, beta=d.pick(1.0, d.around(1, 3)))


@layer("LOG_SOFTMAX", "f32 i8")
def log_softmax(d, name, x):
    y = fixed(d, x, x.type, 1 / 16, 127)
    d.reaches[y] = 2 * d.reach(x) + 4
    return d.op(name, [x], y)


@layer("QUANTIZE", "i8 i16 u8")
@layer("QUANTIZE", "f32 i32", is_first=True)
def quantize(d, name, x):
    types = {"i8": ["i8", "u8", "i16", "i32"], "i16": ["i8", "i16", "i32"], "u8": ["i8"]}
    if x.type == "i32":
        x.scale = d.around(1 / 256, 4)
    y = d.result(x.shape, d.pick(*types.get(x.type, ["i8", "i16"])), d.reach(x))
    if y.type != "i32":
        return d.op(name, [x], y)
    y.scale = d.around(x.scale / 16, 8)
    return [d.op(name, [x], y)]


@layer("DEQUANTIZE", "i8 i16 u8")
def dequantize(d, name, x):
    return d.op(name, [x], d.result(x.shape, "f32", d.reach(x)))


@layer("CAST", REAL + " i32 u32 bool", is_first=True)
def cast(d, name, x):
    type = d.pick("f32", "i8", "i16", "i32", "u32")
    x.scale, x.zero_point = None, 0
    if x.type == "f32":
        d.bounds[x] = (0 if type == "u32" else -127, 127)
    return [d.op(name, [x], d.graph.tensor(x.shape, type))]


@layer("MEAN SUM", REAL, ranks=(1, 2, 3, 4, 4, 5))
@layer("REDUCE_MAX REDUCE_MIN", "f32 i8")
@layer("REDUCE_ALL", "bool")
@layer("REDUCE_ANY", "bool", oracle=LITERT)
def reduction(d, name, x):
    rank, keeps = len(x.shape), d.chance()
    axes = d.random.permutation(rank)[: d.between(1, rank)].tolist()
    if rank == 4 and d.chance(0.3):
        axes = [1, 2]
    shape = [1 if i in axes else n for i, n in enumerate(x.shape) if keeps or i not in axes]
    gain = math.sqrt(math.prod(x.shape) / math.prod(shape)) if name == "SUM" else 1
    rescales = name in ("MEAN", "SUM") and d.chance(0.7)
    y = d.result(shape, x.type, d.reach(x) * gain) if rescales else d.like(x, shape)
    axes = [d.pick(axis, axis, axis - rank) for axis in axes]
    return d.op(name, [x, d.integers(axes)], y, keep_dims=keeps)


@layer("ARG_MAX ARG_MIN", "f32 i8", is_first=True)
def arg_extreme(d, name, x):
    axis = d.axis(len(x.shape))
    y = d.result(np.delete(x.shape, axis), "i32")
    return d.op(name, [x, d.integers(d.pick(axis, [axis]))], y, output_type="i32")


@layer("CUMSUM", "f32 i8")
def cumsum(d, name, x):
    inputs = [x, d.integers(d.between(0, len(x.shape) - 1))]
    y = d.result(x.shape, x.type, 3 * d.reach(x))
    return d.op(name, inputs, y, exclusive=d.chance(), reverse=d.chance())
