"""Rules for the ops that combine many elements: contractions, pools, reductions, resize, FFTs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .builder import Builder, exact, ints_attr, plain
from .elements import FLOATS, FP8, INTS, Shape, epsilon, is_float, limits
from .values import Facts, Value, rounded, sum_error

# Input to (weight, output, accumulator).
CONVOLUTION_ROWS = {
    "i8": [("i8", "i32", "i32")] * 4 + [("i4", "i32", "i32")],
    "i16": [("i8", "i48", "i48")],
    "f16": [("f16", "f16", "f16"), ("f16", "f16", "f32")],
    "bf16": [("bf16", "bf16", "f32")],
    "f32": [("f32", "f32", "f32")],
    **{elem: [(elem, "f16", "f16")] for elem in FP8},
}
MATMUL_RESULTS = {
    "i8": ["i32"],
    "i16": ["i48"],
    "f16": ["f16", "f32"],
    "bf16": ["f32"],
    "f32": ["f32"],
    **{elem: ["f16"] for elem in FP8},
}
CONVOLUTIONS = ("conv2d", "depthwise_conv2d", "transpose_conv2d", "conv3d")


def contracted_elem(b: Builder) -> str:
    return b.elem(("i8", "i8", "i8", "f32", "f32", *CONVOLUTION_ROWS))


@dataclass
class Window:
    kernel: list[int]
    stride: list[int]
    dilation: list[int]
    pad: list[int]
    output: list[int]


def sliding_window(b: Builder, extents: Sequence[int], *, is_pool: bool) -> Window:
    """Half are square, as in real networks."""
    window = Window([], [], [], [], [])
    is_square = b.chance(0.5)
    for d, extent in enumerate(extents):
        if d == 0 or not is_square:
            kernel = b.random.choice((1, 1, 2, 3, 3, 3, 4, 5) if len(extents) == 2 else (1, 2, 3))
            stride = b.random.choice((1, 1, 1, 2, 2, 3))
            dilation = 1 if is_pool else b.random.choice((1, 1, 1, 1, 2, 3))
        if is_pool and is_square and extent < 9 and b.chance(0.2):
            kernel = extent
        reach = (kernel - 1) * dilation + 1
        most = reach - 1 if is_pool else reach
        before, after = b.random.choice(
            (
                (0, 0),
                ((reach - 1) // 2, reach // 2),
                (b.random.randint(0, most), b.random.randint(0, most)),
            )
        )
        after = max(after, reach - extent - before)
        if not (b.departures and extent >= stride and b.chance(0.5)):
            after += -(extent + before + after - reach) % stride
        step = stride
        if is_pool and after >= kernel:
            after, step = kernel - 1, 1
        window.kernel.append(kernel)
        window.stride.append(step)
        window.dilation.append(dilation)
        window.pad += [before, after]
        window.output.append((extent + before + after - reach) // step + 1)
    return window


def size_keeping_window(b: Builder, extents: Sequence[int]) -> Window:
    window = Window([], [1, 1], [], [], list(extents))
    for _ in extents:
        window.kernel.append(b.random.choice((1, 1, 2, 3, 3, 3, 5)))
        window.dilation.append(b.random.choice((1, 1, 1, 2)))
        margin = (window.kernel[-1] - 1) * window.dilation[-1]
        before = b.random.choice((margin // 2, margin // 2, 0, margin))
        window.pad += [before, margin - before]
    return window


def transposed_window(b: Builder, extents: Sequence[int]) -> Window:
    window = Window([], [], [], [], [])
    for extent in extents:
        kernel, stride = b.random.randint(1, 4), b.random.randint(1, 3)
        full = (extent - 1) * stride + kernel
        before, after = (b.random.choice((0, b.random.randint(1 - kernel, 2))) for _ in range(2))
        after = max(after, 1 - full - before)
        window.kernel.append(kernel)
        window.stride.append(stride)
        window.pad += [before, after]
        window.output.append(full + before + after)
    return window


def weights(b: Builder, elem: str, shape: Shape, terms: int, argument_chance: float) -> Value:
    if b.chance(0.1) and math.prod(shape) < 2000:
        value = b.shaped(elem, shape)
        return b.within(value, -1, 1) if is_float(elem) else value
    reach = 2 / math.sqrt(terms)
    bounds = (-reach, reach) if is_float(elem) else limits(elem)
    if b.chance(0.1):  # pruned: whole slices are zero
        kept = b.numpy.random((shape[0], *[1] * (len(shape) - 1))) < 0.6
        return b.tensor(elem, b.data(elem, shape, *bounds) * kept)
    return b.fresh(elem, shape, bounds=bounds, argument_chance=argument_chance)


def dot_facts(elem: str, terms: int, factors: Sequence[tuple[Value, Value]], bias: Facts) -> Facts:
    """Of a sum of products of two operands, each less its zero point."""
    f, g = (
        replace(x.facts, lo=x.facts.lo - zp.facts.hi, hi=x.facts.hi - zp.facts.lo)
        for x, zp in factors
    )
    bound = terms * f.magnitude * g.magnitude + bias.magnitude
    typical = min(bound, math.sqrt(terms) * f.spread * g.spread / 2 + bias.spread)
    if not is_float(elem):
        return rounded(elem, -bound, bound, typical=typical)
    # The operands' errors have mixed signs, so they add up like a random walk.
    carried = min(terms, 3 * math.sqrt(terms)) * (f.error * g.magnitude + g.error * f.magnitude)
    atol = carried + sum_error(elem, terms, bound) + bias.error + epsilon(elem) * bias.magnitude
    return rounded(elem, -bound, bound, atol, epsilon(elem), typical=typical)


def convolution(
    b: Builder,
    op: str | None = None,
    x: Value | None = None,
    channels: int = 0,
    window: Window | None = None,
) -> Value:
    op = op or b.random.choices(CONVOLUTIONS, (4, 3, 2, 1))[0]
    rank = 5 if op == "conv3d" else 4
    x = x or b.operand(contracted_elem(b), plain, rank, rank, max_size=1000)
    weight_elem, elem, acc_type = b.random.choice(CONVOLUTION_ROWS[x.elem])
    if is_float(elem):
        x = b.within(x, -6, 6)
    extents = x.shape[1:-1]
    w = window or (
        transposed_window(b, extents)
        if op == "transpose_conv2d"
        else sliding_window(b, extents, is_pool=False)
    )
    if op == "depthwise_conv2d":
        multiplier = b.random.choice((1, 1, 1, 1, 2, 3))
        channels, terms = x.shape[-1] * multiplier, math.prod(w.kernel)
        shape = (*w.kernel, x.shape[-1], multiplier)
    else:
        channels = channels or b.random.choice(
            (1, 2, 3, 5, 8, 17) if math.prod(w.output) < 300 else (1, 2)
        )
        terms = math.prod(w.kernel) * x.shape[-1]
        shape = (channels, *w.kernel, x.shape[-1])
    if x.elem == "i16" and b.departures and terms < 250:
        elem = acc_type = "i32"
    weight = weights(b, weight_elem, shape, terms, 0.15)
    reach = 1 if is_float(elem) else 20000
    bias = b.fresh(
        elem, (1 if b.chance(0.15) else channels,), bounds=(-reach, reach), argument_chance=0.15
    )
    zero_points = [b.zero_point(x.elem), b.zero_point(weight_elem, zero_chance=0.7)]
    facts = dot_facts(elem, terms, list(zip((x, weight), zero_points, strict=True)), bias.facts)
    attrs = (
        {"out_pad": w.pad} if op == "transpose_conv2d" else {"pad": w.pad, "dilation": w.dilation}
    )
    return b.op(
        op,
        [x, weight, bias, *zero_points],
        elem,
        (x.shape[0], *w.output, channels),
        facts,
        **{name: ints_attr(values) for name, values in attrs.items()},
        stride=ints_attr(w.stride),
        acc_type=acc_type,
        local_bound=b.chance(0.2),
    )


def matmul(b: Builder, x: Value | None = None, width: int = 0) -> Value:
    x = x or b.operand(contracted_elem(b), plain, 3, 3, max_size=1000)
    elem = b.random.choice(
        MATMUL_RESULTS[x.elem] + (["bf16"] if b.departures and x.elem == "bf16" else [])
    )
    if is_float(elem):
        x = b.within(x, -6, 6)
    batch, height, depth = x.shape
    width = width or b.random.choice((1, 2, 3, 8, 9, 19) if batch * height < 200 else (1, 2))
    other = weights(b, x.elem, (batch, depth, width), depth, 0.5)
    zero_points = [b.zero_point(x.elem), b.zero_point(x.elem)]
    facts = dot_facts(elem, depth, list(zip((x, other), zero_points, strict=True)), Facts(0, 0))
    if b.departures and x.elem == "i8" and facts.magnitude < 2**15:
        elem = "i16"
    return b.op("matmul", [x, other, *zero_points], elem, (batch, height, width), facts)


def pool(b: Builder, x: Value | None = None) -> Value:
    is_max = b.chance(0.5)
    x = x or b.operand(
        contracted_elem(b), b.random.choice((plain, exact)) if is_max else plain, 4, 4
    )
    w = sliding_window(b, x.shape[1:3], is_pool=True)
    elem, f = x.elem, x.facts
    shape = (x.shape[0], *w.output, x.shape[3])
    attrs = {"kernel": ints_attr(w.kernel), "stride": ints_attr(w.stride), "pad": ints_attr(w.pad)}
    if is_max:
        return b.op("max_pool2d", [x], elem, shape, f, nan_mode=b.nan_mode(), **attrs)
    if is_float(elem):
        x = b.within(x, -256, 256)
        acc_type = b.random.choice(CONVOLUTION_ROWS[elem])[2]
        atol = f.error + sum_error(elem, math.prod(w.kernel), f.magnitude)
        facts = rounded(elem, x.facts.lo, x.facts.hi, atol, epsilon(acc_type), typical=f.typical)
    else:
        acc_type, facts = "i32", Facts(*limits(elem))
    return b.op(
        "avg_pool2d",
        [x, b.zero_point(elem), b.zero_point(elem)],
        elem,
        shape,
        facts,
        acc_type=acc_type,
        **attrs,
    )


def along_axis(b: Builder, op: str, x: Value, axis: int, facts: Facts, **attrs: object) -> None:
    b.op(
        op,
        [x],
        x.elem,
        (*x.shape[:axis], 1, *x.shape[axis + 1 :]),
        facts,
        axis=f"{axis} : i32",
        **attrs,
    )


def reduce_extremum(b: Builder) -> None:
    x = b.operand(
        b.elem(("i1", *INTS, *FLOATS), ("i64", "f64")), b.random.choice((plain, exact)), 1
    )
    axis = b.random.randrange(x.rank)
    if x.elem == "i1":
        along_axis(b, b.random.choice(("reduce_all", "reduce_any")), x, axis, x.facts)
    else:
        along_axis(
            b,
            b.random.choice(("reduce_max", "reduce_min")),
            x,
            axis,
            x.facts,
            nan_mode=b.nan_mode(),
        )


def reduce_sum(b: Builder) -> None:
    x = b.operand(b.elem(("i32", *FLOATS), ("i64", "f64")), plain, 1)
    axis = b.random.randrange(x.rank)
    terms = x.shape[axis]
    reach = max(limits(x.elem)[1] // terms, 1)
    x = b.within(x, -reach, reach)
    f = x.facts
    atol = (
        terms * f.error + sum_error(x.elem, terms, terms * f.magnitude) if is_float(x.elem) else 0
    )
    along_axis(
        b,
        "reduce_sum",
        x,
        axis,
        rounded(x.elem, terms * f.lo, terms * f.hi, atol, typical=math.sqrt(terms) * f.spread),
    )


def reduce_product(b: Builder) -> None:
    x = b.operand(b.elem(FLOATS, ["f64"]), exact, 1)
    axis = x.shape.index(min(x.shape, key=lambda extent: abs(extent - 5)))
    terms = x.shape[axis]
    if terms <= 17:
        x = b.within(x, -1.5, 1.5)
        bound = x.facts.magnitude**terms
        along_axis(
            b, "reduce_product", x, axis, rounded(x.elem, -bound, bound, 0, terms * epsilon(x.elem))
        )


def argmax(b: Builder) -> None:
    x = b.operand(b.elem(("i8", "i16", *FLOATS, *FP8), ("i32", "i64")), exact, 1)
    axis = b.random.randrange(x.rank)
    elem = "i64" if b.departures and b.chance(0.5) else "i32"
    shape = x.shape[:axis] + x.shape[axis + 1 :]
    b.op(
        "argmax",
        [x],
        elem,
        shape,
        Facts(0, x.shape[axis] - 1),
        axis=f"{axis} : i32",
        nan_mode=b.nan_mode(),
    )


def resize(b: Builder, x: Value | None = None) -> Value:
    is_bilinear = b.chance(0.5)
    if not x:
        x = b.operand(b.elem(("i8", "i16", *FLOATS)), plain, 4, 4, max_size=500)
        if b.chance(0.3):  # a long axis has forms of its own
            x = b.reshape(x, (1, *b.random.sample((1, math.prod(x.shape[:3])), 2), x.shape[3]))
    scale, offset, border, output = [], [], [], []
    for extent in x.shape[1:3]:
        numerator = b.random.choice((1, 2, 2, 3, 4, 5, 12))
        denominator = b.random.randint(max(numerator // 3, 1), 2 * numerator)
        start = b.random.choice(
            (0, b.random.randint(-numerator, min(numerator, (extent - 1) * numerator)))
        )
        length = (extent - 1) * numerator - start
        steps = (length + b.random.randrange(numerator)) // denominator
        if b.chance(0.5):  # whole periods, where the border allows them
            whole = extent * numerator // denominator - 1
            steps = whole if whole >= 0 and whole * denominator - length < numerator else steps
        scale += [numerator, denominator]
        offset.append(start)
        border.append(steps * denominator - length)
        output.append(steps + 1)
    elem, facts = x.elem, x.facts
    if is_bilinear and is_float(elem):
        facts = rounded(
            elem,
            facts.lo,
            facts.hi,
            facts.error + 40 * epsilon("f32") * facts.magnitude,
            typical=facts.typical,
        )
    elif is_bilinear:
        gain = scale[0] * scale[2]
        elem, facts = "i32" if elem == "i8" else "i48", Facts(facts.lo * gain, facts.hi * gain)
    mode = f"#tosa.resize_mode<{'BILINEAR' if is_bilinear else 'NEAREST_NEIGHBOR'}>"
    return b.op(
        "resize",
        [x, b.shape(scale), b.shape(offset), b.shape(border)],
        elem,
        (x.shape[0], *output, x.shape[3]),
        facts,
        mode=mode,
    )


def fft(b: Builder) -> None:
    shape = (b.random.randint(1, 3), 2 ** b.random.randint(0, 4), 2 ** b.random.randint(0, 5))
    operands = [
        b.within(b.shaped("f32", shape, argument_chance=0.9), -8, 8)
        for _ in range(b.random.randint(1, 2))
    ]
    terms = shape[1] * shape[2]
    bound = terms * sum(x.facts.magnitude for x in operands)
    atol = terms * sum(x.facts.error for x in operands) + sum_error("f32", terms, bound)
    facts = rounded("f32", -bound, bound, atol, typical=bound / math.sqrt(terms))
    is_real = len(operands) == 1
    results = [
        Value(b.name(), "f32", (*shape[:2], shape[2] // 2 + 1) if is_real else shape, facts)
        for _ in range(2)
    ]
    if is_real:
        b.emit("tosa.rfft2d", operands, results)
    else:
        b.emit("tosa.fft2d", operands, results, inverse=b.chance(0.5))
    b.offer(*results)


RULES: dict[Callable[[Builder], object], float] = {
    convolution: 6,
    matmul: 2,
    pool: 3,
    reduce_extremum: 2.5,
    reduce_sum: 2,
    reduce_product: 0.7,
    argmax: 1.2,
    resize: 1.5,
    fft: 0.5,
}
