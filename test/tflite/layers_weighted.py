"""Convolutions, products and pools."""

import math

from draft import LITERT, REAL, layer
from tflite_compression import HUFFMAN, LOOKUP, PRUNING, decoder_operands


def window(d, extents, dilates=True):
    """Options and a kernel that fit the height and width, and the result's height and width."""
    padding = d.pick("SAME", "VALID")
    options, kernel, result = {"padding": padding}, [], []
    for letter, extent in zip("hw", extents, strict=True):
        taps, stride = d.pick(1, 2, 3, 3, 4, 5), d.pick(1, 1, 2, 3)
        dilation = d.pick(1, 1, 1, 2, 3) if dilates else 1
        if padding == "VALID":
            taps = min(taps, (extent - 1) // dilation + 1)
            extent -= (taps - 1) * dilation
        options[f"stride_{letter}"] = stride
        if dilates:
            options[f"dilation_{letter}_factor"] = dilation
        kernel.append(taps)
        result.append(-(-extent // stride))
    return options, kernel, result


def weight_type(d, x):
    return {"f32": "f32", "i8": d.pick("i8", "i8", "i8", "i4"), "i16": "i8"}[x.type]


def parameters(d, x, shape, type, axis, terms, bias_types=("i64", "i32")):
    """Weights, a bias, and the reach of their sums. `bias_types` are those that TFLM takes for
    an int16 input."""
    weights = d.weights(shape, type, 1 / math.sqrt(terms), axis if d.chance(0.7) else None)
    bias_type = {"f32": "f32", "i8": "i32", "i16": d.pick(*bias_types)}[x.type]
    return weights, d.bias(shape[axis], bias_type, x, weights, d.reach(x)), d.reach(x)


@layer("CONV_2D", REAL, ranks=(4,))
def convolution(d, name, x):
    options, kernel, size = window(d, x.shape[1:3])
    depth = x.shape[3]
    groups = d.pick(*(n for n in range(1, 9) if depth % n == 0)) if d.chance(0.2) else 1
    count = d.channels() if groups == 1 else groups * d.between(1, 4)
    shape = [count, *kernel, depth // groups]
    weights, bias, reach = parameters(d, x, shape, weight_type(d, x), 0, math.prod(shape[1:]))
    y = d.result([x.shape[0], *size, count], x.type, reach)
    inputs = [x, weights, bias if d.chance(0.85) else None]
    return d.op(name, inputs, y, activation=d.activation(), **options)


@layer("DEPTHWISE_CONV_2D", REAL, ranks=(4,))
def depthwise(d, name, x):
    options, kernel, size = window(d, x.shape[1:3])
    options["depth_multiplier"] = d.pick(1, 1, 1, 2, 3)
    count = x.shape[3] * options["depth_multiplier"]
    shape = [1, *kernel, count]
    weights, bias, reach = parameters(d, x, shape, weight_type(d, x), 3, math.prod(kernel), ["i64"])
    y = d.result([x.shape[0], *size, count], x.type, reach)
    return d.op(name, [x, weights, bias], y, activation=d.activation(), **options)


@layer("TRANSPOSE_CONV", REAL, ranks=(4,))
def transposed_convolution(d, name, x):
    padding, count = d.pick("SAME", "VALID"), d.extent()
    kernel, strides = [d.between(1, 4), d.between(1, 4)], [d.between(1, 3), d.between(1, 3)]
    size = [
        (extent - 1) * stride + (1 if padding == "SAME" else taps) + d.between(0, stride - 1)
        for extent, taps, stride in zip(x.shape[1:3], kernel, strides, strict=True)
    ]
    shape, type = [count, *kernel, x.shape[3]], "f32" if x.type == "f32" else "i8"
    weights, bias, reach = parameters(d, x, shape, type, 0, math.prod(shape[1:]), ["i64", "i16"])
    y = d.result([x.shape[0], *size, count], x.type, reach)
    inputs = [d.integers(y.shape), weights, x, bias][: d.pick(3, 4, 4)]
    options = {"padding": padding, "stride_h": strides[0], "stride_w": strides[1]}
    return d.op(name, inputs, y, activation=d.activation(), **options)


@layer("FULLY_CONNECTED", REAL, ranks=(2, 2, 3, 4))
def fully_connected(d, name, x):
    keeps, count, type = d.chance(), d.channels(), weight_type(d, x)
    depth = x.shape[-1] if keeps or d.chance() else math.prod(x.shape[1:])
    weights = d.weights(
        [count, depth], type, depth**-0.5, 0 if type == "i8" and d.chance() else None
    )
    if type == x.type and d.chance(0.2):
        weights = d.feed(d.result(weights.shape, type, depth**-0.5))
    bias_type = {"f32": "f32", "i8": "i32", "i16": d.pick("i64", "i32")}[x.type]
    bias = d.bias(count, bias_type, x, weights, d.reach(x)) if d.chance(0.8) else None
    rows = x.shape[:-1] if keeps else [math.prod(x.shape) // depth]
    y = d.result([*rows, count], x.type, d.reach(x))
    return d.op(name, [x, weights, bias], y, activation=d.activation(), keep_num_dims=keeps)


@layer("BATCH_MATMUL", REAL, ranks=(2, 3, 4, 5))
def batch_matmul(d, name, x):
    adj_x, adj_y, columns = d.chance(0.3), d.chance(0.3), d.channels()
    rows, depth = x.shape[-2:][:: -1 if adj_x else 1]
    others = [d.pick(1, n) if n > 1 else d.pick(1, 1, 3) for n in x.shape[:-2]]
    others = others[d.pick(0, 0, len(others)) :]
    other = d.feed(d.result([*others, *[depth, columns][:: -1 if adj_y else 1]], x.type, 1))
    padded = [1] * (len(x.shape) - 2 - len(others)) + others
    batch = map(max, x.shape[:-2], padded)
    y = d.result([*batch, rows, columns], x.type, d.reach(x) * d.reach(other) * math.sqrt(depth))
    return d.op(name, [x, other], y, adj_x=adj_x, adj_y=adj_y)


@layer("AVERAGE_POOL_2D MAX_POOL_2D", REAL, ranks=(4,))
@layer("L2_POOL_2D", "f32", ranks=(4,))
def pool(d, name, x):
    options, (height, width), size = window(d, x.shape[1:3], dilates=False)
    options |= {"filter_height": height, "filter_width": width, "activation": d.activation()}
    return d.op(name, [x], d.like(x, [x.shape[0], *size, x.shape[3]]), **options)


@layer("RESIZE_BILINEAR", "f32 i8", ranks=(4,))
@layer("RESIZE_BILINEAR", "i16", ranks=(4,), oracle=LITERT)
@layer("RESIZE_NEAREST_NEIGHBOR", REAL, ranks=(4,))
def resize(d, name, x):
    size = [d.pick(2 * extent, d.between(1, 14)) for extent in x.shape[1:3]]
    modes = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
    y = d.like(x, [x.shape[0], *size, x.shape[3]])
    return d.op(name, [x, d.integers(size)], y, **d.pick(*modes))


@layer("TFLM_DECODE", REAL, ranks=(2, 3, 4), is_first=True)
def compressed_constant(d, name, x):
    method = d.pick(LOOKUP, PRUNING, LOOKUP if x.type == "f32" else HUFFMAN)
    constant = d.like(x)
    palette = [x.zero_point, *d.values(x).ravel()[: d.between(1, 100)]]
    constant.data = d.random.choice(palette, x.shape).astype(x.dtype)
    results = [d.op(name, decoder_operands(d.graph, constant, method), constant)]
    if x.type == "i8":
        by_channel = d.weights(x.shape, "i4", 1, d.pick(0, len(x.shape) - 1))
        by_channel.type = "i8"
        if by_channel.scale.size == 1:
            by_channel.axis = 0
        operands = decoder_operands(d.graph, by_channel, d.pick(LOOKUP, PRUNING))
        results.append(d.op(name, operands, by_channel))
    return [*results, d.op("MAXIMUM", [x, constant], d.like(x))]
