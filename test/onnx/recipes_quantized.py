"""Quantized operators, and the fused ones of ONNX Runtime's own domain."""

import numpy as np
from drafts import Draft, Known, recipe


def microsoft(*operators):
    return recipe(*(f"com.microsoft.{operator}" for operator in operators))


def any_of(r, shape, dtype):
    return r.integers(shape, np.iinfo(dtype).min, np.iinfo(dtype).max, dtype)


def setting(r, values):
    return Known(values) if r.random() < 0.9 else values


def scaling(r, dtype, shape=(), size=0.02):
    """A scale and a zero point."""
    middle = int(np.iinfo(dtype).max) // 2 * (np.iinfo(dtype).min == 0)
    zero_points = r.integers(shape, middle - 30, middle + 30, dtype)
    return [setting(r, r.reals(shape, size, 2 * size)), setting(r, zero_points)]


def quantized(r, shape, dtype):
    return [any_of(r, shape, dtype), *scaling(r, dtype)]


def byte_type(r):
    return r.choice([np.int8, np.uint8])


def byte_types(r):
    """Of activations and weights."""
    return r.choice([(np.int8, np.int8), (np.uint8, np.int8), (np.uint8, np.uint8)])


def small_weights(r, shape, dtype):
    """Of 7 bits, since ONNX Runtime saturates pairs of products on some processors."""
    return setting(r, r.integers(shape, -60 * (dtype == np.int8), 60, dtype))


@recipe("QuantizeLinear", "DequantizeLinear")
def linear(r, operator):
    shape, dtype = r.shape(most=7), r.choice([np.int8, np.uint8, np.int16, np.uint16])
    axis, block = r.axis(len(shape)), r.randint(2, 4)
    blocks = list(shape)
    blocks[axis] = -(-shape[axis] // block)
    each = r.choice([[], [shape[axis]], blocks])
    attributes = {"axis": axis, "block_size": block if each is blocks else None}
    x = r.reals(shape, -5, 5) if operator == "QuantizeLinear" else any_of(r, shape, dtype)
    x = Known(x) if r.random() < 0.3 else x
    return Draft(operator, [x, *scaling(r, dtype, each)], attributes)


@recipe("DynamicQuantizeLinear")
def dynamic(r, operator):
    return Draft(operator, [r.reals(r.shape(), *r.choice([(-2, 3), (1, 2), (-2, -1)]))], outputs=3)


@recipe("QLinearConv", "ConvInteger")
def convolution(r, operator):
    axes, groups, (inputs, outputs) = r.randint(1, 3), r.randint(1, 3), r.numbers(2, 1, 3)
    x_type, w_type = byte_types(r)
    x = quantized(r, [r.randint(1, 2), groups * inputs, *r.numbers(axes, 3, 6)], x_type)
    w = small_weights(r, [groups * outputs, inputs, *r.numbers(axes, 1, 3)], w_type)
    attributes = {"group": groups, "pads": r.numbers(2 * axes, 0, 1)}
    attributes["strides"] = r.numbers(axes, 1, 2)
    w_scale, _ = scaling(r, w_type, r.choice([[], [groups * outputs]]))
    _, w_zero = scaling(r, w_type)
    if operator == "ConvInteger":
        return Draft(operator, [x[0], w, r.maybe(x[2]), r.maybe(w_zero)], attributes)
    bias = r.maybe(setting(r, r.integers([groups * outputs], -999, 999, np.int32)))
    operands = [*x, w, w_scale, w_zero, *scaling(r, x_type, size=0.2), bias]
    return Draft(operator, operands, attributes, steps=1)


@recipe("QLinearMatMul", "MatMulInteger")
@microsoft("MatMulIntegerToFloat", "DynamicQuantizeMatMul", "QGemm")
def product(r, operator):
    (rows, depth, columns), (x_type, w_type) = r.numbers(3, 1, 7), byte_types(r)
    name = operator.split(".")[-1]
    x = quantized(r, [*([] if name == "QGemm" else r.shape(0, 2, 3)), rows, depth], x_type)
    w = [small_weights(r, [depth, columns], w_type), *scaling(r, w_type, r.choice([[], [columns]]))]
    bias, result = r.maybe(Known(r.reals([columns]))), scaling(r, x_type, size=0.2)
    sums = r.maybe(Known(r.integers([columns], -999, 999, np.int32)))
    operands = {
        "QLinearMatMul": [*x, *w, *result],
        "MatMulInteger": [x[0], w[0], r.maybe(x[2]), r.maybe(w[2])],
        "MatMulIntegerToFloat": [x[0], w[0], x[1], w[1], x[2], r.maybe(w[2]), bias],
        "DynamicQuantizeMatMul": [r.reals(x[0].shape), w[0], w[1], r.maybe(w[2]), bias],
        "QGemm": [*x, *w, sums, *r.choice([[], result])],
    }[name]
    attributes = {"alpha": r.maybe(0.7)} if name == "QGemm" else {}
    return Draft(operator, operands, attributes, steps=name != "MatMulInteger")


@microsoft("QLinearAdd", "QLinearMul", "QLinearWhere")
def combination(r, operator):
    shape, dtype = r.shape(), byte_type(r)
    operands = [*quantized(r, shape, dtype), *quantized(r, r.broadcasting_to(shape), dtype)]
    operands += scaling(r, dtype, size=0.05)
    if operator.endswith("Where"):
        # ONNX Runtime may crash unless its scales and zero points are initializers.
        known = [
            Known(x) if i not in (0, 3) and isinstance(x, np.ndarray) else x
            for i, x in enumerate(operands)
        ]
        operands = [r.data(shape, "?"), *known]
    return Draft(operator, operands, steps=1)


@microsoft("QLinearConcat")
def concatenation(r, operator):
    shape, dtype = r.shape(), byte_type(r)
    parts = [x for _ in range(r.randint(1, 3)) for x in quantized(r, shape, dtype)]
    return Draft(operator, [*scaling(r, dtype), *parts], {"axis": r.axis(len(shape))}, steps=1)


@microsoft("QLinearSigmoid", "QLinearLeakyRelu", "QLinearAveragePool", "QLinearGlobalAveragePool")
def unary(r, operator):
    axes, dtype = r.randint(1, 3), byte_type(r)
    attributes = {"channels_last": r.flag()} if "Pool" in operator else {}
    attributes |= {"alpha": r.maybe(0.2)} if "Leaky" in operator else {}
    if operator.endswith("QLinearAveragePool"):
        attributes |= {"kernel_shape": r.numbers(axes, 2, 3), "pads": r.numbers(2 * axes, 0, 1)}
        attributes |= {"strides": r.numbers(axes, 1, 2), "count_include_pad": r.flag()}
    x = quantized(r, r.numbers(axes + 2, 3, 5), dtype)
    return Draft(operator, [*x, *scaling(r, dtype, size=0.01)], attributes, steps=1)


@microsoft("QLinearSoftmax")
def softmax(r, operator):
    shape, dtype = r.shape(2), byte_type(r)
    shape = [n + 1 for n in shape]
    result = [Known(np.float32(1 / 256)), Known(dtype(np.iinfo(dtype).min))]
    attributes = {"axis": r.axis(len(shape)), "opset": r.choice([12, 13])}
    return Draft(operator, [*quantized(r, shape, dtype), *result], attributes, steps=1)


@microsoft("MatMulNBits")
def nbits(r, operator):
    depth, columns, block = r.randint(1, 70), r.randint(1, 6), r.choice([16, 32])
    bits, blocks = r.choice([2, 4, 4, 8]), -(-depth // block)
    packed = any_of(r, [columns, -(-blocks * bits // 8)], np.uint8)
    floats = Known(r.reals([columns, blocks], 0, 15))
    groups = Known(r.integers([depth], 0, blocks - 1, np.int32))
    # ONNX Runtime ignores packed zero points if there are groups.
    extras = [[None, None], [Known(packed), None], [floats, None], [floats, groups], [None, groups]]
    operands = [
        r.reals([*r.shape(1, 2, 3), depth]),
        Known(any_of(r, [columns, blocks, block * bits // 8], np.uint8)),
        Known(r.reals([columns, blocks], -0.02, 0.02)),
        *r.choice(extras if bits == 4 else extras[:2]),
        r.maybe(Known(r.reals([columns]))),
    ]
    return Draft(operator, operands, {"K": depth, "N": columns, "bits": bits, "block_size": block})


@microsoft("MatMulBnb4")
def bitsandbytes(r, operator):
    depth, columns = r.randint(1, 40), r.randint(1, 6)
    weights = Known(any_of(r, [-(-depth * columns // 2)], np.uint8))
    operands = [r.reals([2, depth]), weights, Known(r.reals([-(-depth * columns // 16)], 0, 1))]
    attributes = {"K": depth, "N": columns, "quant_type": r.flag(), "block_size": 16}
    return Draft(operator, operands, attributes)


@microsoft("GatherBlockQuantized")
def gather(r, operator):
    rows, blocks, bits = r.randint(1, 6), r.randint(1, 3), r.choice([2, 4, 8])
    operands = [
        Known(any_of(r, [rows, blocks * 2 * bits], np.uint8)),
        r.integers(r.shape(1, 2), -rows, rows - 1),
        Known(r.reals([rows, blocks])),
        r.maybe(Known(any_of(r, [rows, -(-blocks * bits // 8)], np.uint8))),
    ]
    return Draft(operator, operands, {"bits": bits, "block_size": 16})


def key_mask(r, batch, steps, keys):
    ends = r.integers([batch], 1, keys, np.int32)
    raw = np.int32(np.arange(keys) < ends[:, None])
    return r.choice(
        [None, ends, raw, raw[:, None].repeat(steps, 1), np.concatenate([ends, 0 * ends])]
    )


@microsoft("Attention", "QAttention")
def packed_attention(r, operator):
    batch, steps, heads, size, depth = r.numbers(5, 1, 4)
    past = r.maybe(r.reals([2, batch, heads, 2, size]))
    mask = key_mask(r, batch, steps, steps + 2 * (past is not None))
    attributes = {"num_heads": heads, "unidirectional": r.flag(), "scale": r.maybe(0.3)}
    shapes = [batch, steps, depth], [depth, 3 * heads * size]
    bias = Known(r.reals(shapes[1][1:]))
    operands = [r.reals(shapes[0]), r.weights(shapes[1]), bias, mask, past]
    if "QAttention" in operator:
        x, w = quantized(r, shapes[0], np.uint8), small_weights(r, shapes[1], np.int8)
        scale, zero = scaling(r, np.int8, r.choice([[], shapes[1][1:]]), size=0.005)
        operands = [x[0], w, bias, x[1], scale, mask, x[2], zero, past]
    return Draft(operator, operands, attributes, outputs=1 + (past is not None))


@microsoft("MultiHeadAttention")
def multi_head_attention(r, operator):
    batch, steps, heads, size = r.numbers(4, 1, 4)
    parts = [r.reals([batch, steps, heads * size]) for _ in range(3)]
    biases = r.maybe(Known(r.reals([3 * heads * size]))), r.maybe(r.reals([1, heads, steps, steps]))
    mask = r.maybe(np.int32(np.arange(steps) < r.integers([batch, 1], 1, steps)))
    attributes = {"num_heads": heads, "unidirectional": r.flag()}
    return Draft(operator, [*parts, biases[0], mask, biases[1]], attributes)


@microsoft("EmbedLayerNormalization", "QEmbedLayerNormalization")
def embedding(r, operator):
    batch, steps, width = r.numbers(3, 3, 6)
    ids = [r.integers([batch, steps], 0, rows - 1, np.int32) for rows in (9, 2)]
    mask = np.int32(np.arange(steps) < r.integers([batch, 1], 1, steps))
    shapes = [[9, width], [8, width], [2, width], [width], [width]]
    operands = [*ids, *(Known(r.reals(shape)) for shape in shapes), mask]
    if "QEmbed" in operator:
        scales, zeros = zip(*(scaling(r, np.uint8) for _ in shapes), strict=True)
        tables = [Known(any_of(r, shape, np.uint8)) for shape in shapes]
        operands = [*ids, *tables, mask, *scales, *zeros]
    return Draft(operator, operands, {"epsilon": 0.01}, outputs=2)


@microsoft("SkipLayerNormalization", "SkipSimplifiedLayerNormalization")
def skip_normalization(r, operator):
    shape = r.numbers(3, 3, 6)
    vectors = [
        r.maybe(Known(r.reals(shape[2:]))) for _ in range(1 + ("Simplified" not in operator))
    ]
    operands = [r.reals(shape), r.reals(shape), Known(r.reals(shape[2:])), *vectors]
    return Draft(operator, operands, {"epsilon": 0.01})


@microsoft("Gelu", "BiasGelu", "FastGelu", "QuickGelu")
def gelu(r, operator):
    shape = r.shape()
    bias = [r.weights(shape[-1:])] * (operator.endswith(("BiasGelu", "FastGelu")))
    return Draft(operator, [r.reals(shape), *bias])


@microsoft("FusedConv")
def fused_convolution(r, operator):
    parameters = {"Relu": [], "Tanh": [], "LeakyRelu": [0.1], "Clip": [-0.5, 1.0]}
    parameters |= {"Sigmoid": [], "HardSigmoid": [0.3, 0.4]}
    name = r.choice(list(parameters))
    operands = [r.reals([1, 2, 4, 4]), r.weights([3, 2, 2, 2]), r.weights([3])]
    attributes = {"activation": name, "activation_params": parameters[name]}
    return Draft(operator, [*operands, r.maybe(r.reals([1, 3, 3, 3]))], attributes)


@microsoft("FusedGemm")
def fused_gemm(r, operator):
    name = r.choice(["Relu", "Softplus", "Softsign", "Elu", "ThresholdedRelu", "HardSigmoid"])
    attributes = {"activation": name, "activation_alpha": 0.3, "activation_beta": 0.4}
    return Draft(operator, [r.reals([3, 4]), r.weights([4, 5]), r.weights([5])], attributes)


@microsoft("FusedMatMul")
def fused_matmul(r, operator):
    attributes = {name: r.flag() for name in ("transA", "transB", "transBatchA", "transBatchB")}
    shape = [3] * r.randint(3, 4)
    return Draft(operator, [r.reals(shape), r.weights(shape)], attributes | {"alpha": 0.5})
