"""Rules that add one elementwise op, with whatever its operands need."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .builder import Builder, anything, exact, exact_and_finite, is_cast_row, plain
from .elements import FLOATS, FP8, INTS, bits, epsilon, is_float, limits
from .values import Facts, Value, full_range, rounded, union

NUMBERS = ("i32", *FLOATS)
OTHER_NUMBERS = ("i8", "i16", "i64", "f64")


def binary(
    b: Builder, op: str, operands: list[Value], elem: str, facts: Facts, **attrs: object
) -> Value:
    shape = np.broadcast_shapes(operands[0].shape, operands[1].shape)
    return b.op(op, operands, elem, shape, facts, **attrs)


def pair(b: Builder, elem: str, accept: Callable[[Facts], bool]) -> list[Value]:
    first = b.operand(elem, accept)
    operands = [first, b.partner(first, elem, accept)]
    b.random.shuffle(operands)
    return operands


def add(b: Builder, x: Value, y: Value, op: str = "add") -> Value:
    lo, hi = limits(x.elem)
    x, y = (b.within(v, lo // 2 + 1, hi // 2, finite=False) for v in (x, y))
    f, g = x.facts, y.facts
    ends = (f.lo + g.lo, f.hi + g.hi) if op == "add" else (f.lo - g.hi, f.hi - g.lo)
    facts = rounded(
        x.elem,
        *ends,
        f.error + g.error,
        special=f.special or g.special,
        typical=f.spread + g.spread,
    )
    return binary(b, op, [x, y], x.elem, facts)


def add_or_sub(b: Builder) -> None:
    x, y = pair(b, b.elem(NUMBERS, OTHER_NUMBERS), b.random.choice((plain, exact)))
    add(b, x, y, b.random.choice(("add", "sub")))


def product_range(f: Facts, g: Facts) -> tuple[float, float]:
    corners = [x * y for x in (f.lo, f.hi) for y in (g.lo, g.hi)]
    return min(corners), max(corners)


def mul(b: Builder) -> None:
    elem = b.elem((*INTS, *FLOATS), ("i64", "f64"))
    x, y = pair(b, elem, b.random.choice((plain, exact)))
    shift = 0
    if is_float(elem):
        x, y = (b.within(v, -128, 128, finite=False) for v in (x, y))
        f, g = x.facts, y.facts
        atol = (f.atol * g.magnitude + g.atol * f.magnitude + f.atol * g.atol) * (
            1 + f.rtol + g.rtol
        )
        # Never exact: a C compiler may fuse the product into a sum without rounding it.
        rtol = (1 + f.rtol) * (1 + g.rtol) - 1 + epsilon(elem)
        facts = rounded(
            elem,
            *product_range(f, g),
            atol,
            rtol,
            special=f.special or g.special,
            typical=f.spread * g.spread,
        )
    else:
        lo, hi = (int(end) for end in product_range(x.facts, y.facts))
        if elem == "i32" and b.chance(0.5):
            shift = min(
                max(max(-lo, hi).bit_length() - 30, 1) + b.random.choice((0, 0, 3, 20, 40)), 63
            )
        elem = elem if elem == "i64" or (b.departures and b.chance(0.5)) else "i32"
        facts = rounded(elem, lo >> shift, (hi >> shift) + (shift > 0))
    shift_value = b.parameter("i8", shift) if x.elem == "i32" else b.tensor("i8", np.zeros(1))
    binary(b, "mul", [x, y, shift_value], elem, facts)


def intdiv(b: Builder) -> None:
    elem = b.elem(["i32"], ["i64"])
    x, y = pair(b, elem, plain)
    lo, hi = limits(elem)
    y = b.within(y, 1, hi) if b.chance(0.5) else b.within(y, lo, -1)
    x = b.within(x, lo + 1, hi)
    binary(b, "intdiv", [x, y], elem, Facts(-x.facts.magnitude, x.facts.magnitude))


def shift(b: Builder) -> None:
    elem = b.elem(INTS, ["i64"])
    x = b.operand(elem)
    counts = (0, bits(elem) - 1)
    shape = b.random.choice((x.shape, (1,) * x.rank))
    y = (
        b.fresh(elem, shape, bounds=counts)
        if b.chance(0.7)
        else b.within(b.partner(x, elem), *counts)
    )
    if b.chance(0.5):
        facts = Facts(min(x.facts.lo, 0), max(x.facts.hi, 0))
        binary(b, "arithmetic_right_shift", [x, y], elem, facts, round=b.chance(0.5))
    else:
        binary(
            b,
            b.random.choice(("logical_left_shift", "logical_right_shift")),
            [x, y],
            elem,
            full_range(elem),
        )


def bitwise(b: Builder) -> None:
    elem = b.elem(("i1", *INTS), ["i64"])
    op = ("logical_" if elem == "i1" else "bitwise_") + b.random.choice(("and", "or", "xor", "not"))
    if op.endswith("not"):
        x = b.operand(elem)
        b.op(op, [x], elem, x.shape, full_range(elem))
    else:
        binary(b, op, pair(b, elem, plain), elem, full_range(elem))


def extremum(b: Builder) -> None:
    elem = b.elem(NUMBERS, OTHER_NUMBERS)
    operands = pair(b, elem, b.random.choice((plain, exact)))
    facts = union([v.facts for v in operands])
    binary(b, b.random.choice(("maximum", "minimum")), operands, elem, facts, nan_mode=b.nan_mode())


def compare(b: Builder) -> None:
    op = b.random.choice(("equal", "greater", "greater_equal"))
    binary(b, op, pair(b, b.elem(NUMBERS, OTHER_NUMBERS), exact), "i1", Facts(0, 1))


def select(b: Builder) -> None:
    elem = b.elem(("i1", *INTS, *FLOATS), ("i64", "f64"))
    x, y = pair(b, elem, anything)
    shape = np.broadcast_shapes(x.shape, y.shape)
    condition = b.shaped("i1", tuple(extent if b.chance(0.8) else 1 for extent in shape))
    b.op("select", [condition, x, y], elem, shape, union([x.facts, y.facts]))


def clamp(b: Builder) -> None:
    elem = b.elem(("i8", "i16", *FLOATS), ("i32", "i64", "f64"))
    x = b.operand(elem, b.random.choice((plain, exact)))
    ends = np.sort(
        b.data(
            elem,
            (2,),
            max(x.facts.lo - 1, limits(elem)[0]),
            max(min(x.facts.hi + 1, limits(elem)[1]), x.facts.lo),
        )
    )
    lo, hi = (0, 6) if b.chance(0.2) else ends.tolist()
    b.clamp(x, lo, hi, b.nan_mode())


def table(b: Builder, x: Value | None = None) -> Value:
    x = x or b.operand(b.elem(("i8", "i16")))
    if x.elem == "i8":
        return b.op(
            "table",
            [x, b.parameter("i8", b.numpy.integers(-128, 128, 256))],
            "i8",
            x.shape,
            full_range("i8"),
        )
    entries = b.numpy.integers(-16000, 16000, 513) + b.random.randint(-16000, 16000)
    return b.op("table", [x, b.parameter("i16", entries)], "i32", x.shape, Facts(-(2**22), 2**22))


def sign(b: Builder) -> None:
    op = b.random.choice(("abs", "negate"))
    elem = b.elem(NUMBERS if op == "abs" else (*INTS, *FLOATS), OTHER_NUMBERS)
    x = b.operand(elem, anything)
    if not is_float(elem) and (op == "abs" or bits(elem) >= 32):
        x = b.within(x, limits(elem)[0] + 1, limits(elem)[1])
    f = x.facts
    if op == "abs":
        b.op(op, [x], elem, x.shape, replace(f, lo=0, hi=f.magnitude))
    else:
        facts = full_range(elem) if elem in ("i8", "i16") else replace(f, lo=-f.hi, hi=-f.lo)
        b.op(op, [x, b.zero_point(elem), b.zero_point(elem)], elem, x.shape, facts)


def clz(b: Builder) -> None:
    x = b.operand(b.elem(["i32"], ["i64"]))
    b.op("clz", [x], x.elem, x.shape, Facts(0, 64))


def round_to_integer(b: Builder) -> None:
    x = b.operand(b.elem(FLOATS, ["f64"]), exact)
    facts = rounded(x.elem, math.floor(x.facts.lo), math.ceil(x.facts.hi), special=x.facts.special)
    b.op(b.random.choice(("ceil", "floor")), [x], x.elem, x.shape, facts)


class Function(NamedTuple):
    """A smooth function on a domain, with the specification's error there in units of f32."""

    domain: tuple[float, float]
    image: tuple[float, float]
    slope: float  # at most
    relative_ulps: float
    absolute_ulps: float = 0


FUNCTIONS = {
    "cos": Function((-8, 8), (-1, 1), 1, 0, 16),
    "erf": Function((-8, 8), (-1, 1), 1.2, 5),
    "exp": Function((-8, 2), (0, 7.5), 7.5, 19),
    "log": Function((0.125, 256), (-2.1, 5.6), 8, 5, 0.5),
    "reciprocal": Function((0.25, 256), (0, 4), 16, 1),
    "rsqrt": Function((0.25, 256), (0, 2), 4, 2),
    "sigmoid": Function((-8, 8), (0, 1), 0.25, 18),
    "sin": Function((-8, 8), (-1, 1), 1, 0, 16),
    "tanh": Function((-8, 8), (-1, 1), 1, 76, 0.5),
}


def smooth(b: Builder) -> None:
    op, function = b.random.choice(list(FUNCTIONS.items()))
    elem = b.elem(FLOATS, ["f64"])
    unit = 2 * epsilon("f32")  # both sides may be off
    atol, rtol = function.absolute_ulps * unit, function.relative_ulps * unit
    if b.chance(0.25):
        # Outside the domain too. The result has no bounds, so that nothing may use it.
        x = b.fresh(elem, b.random_shape(), exact, bounds=(-8, 8))
        result = Value(b.name(), elem, x.shape, rounded(elem, 0, 0, atol, rtol))
        b.emit(f"tosa.{op}", [x], [result])
        if len(b.scopes) == 1:
            b.program.results.append(result)
        return
    x = b.within(b.operand(elem), *function.domain)
    b.op(
        op,
        [x],
        elem,
        x.shape,
        rounded(elem, *function.image, atol + function.slope * x.facts.error, rtol),
    )


def power(b: Builder) -> None:
    elem = b.elem(FLOATS, ["f64"])
    x = b.operand(elem, exact_and_finite)
    if b.departures and b.chance(0.5):
        x, y = b.within(x, -4, 4), b.tensor(elem, np.full((1,) * x.rank, b.random.randint(1, 3)))
    else:
        x, y = b.within(x, 0.25, 4), b.within(b.partner(x, elem, exact_and_finite), -3, 3)
    binary(b, "pow", [x, y], elem, rounded(elem, -64, 64, 0, 64 * epsilon("f32")))


def cast(b: Builder) -> None:
    elems = ("i1", *INTS, *FLOATS, *FP8)
    source = b.elem(elems, ("i64", "f64"))
    targets = [elem for elem in elems if is_cast_row(source, elem)]
    if b.departures and source not in FP8:
        targets += [elem for elem in ("i1", "i64", "f32", "f64") if elem != source]
    target = b.random.choice(targets)
    b.cast(b.operand(source, anything if is_float(target) else exact_and_finite), target)


def scaling(
    b: Builder, bound: int, gain: float, count: int, multiplier_bits: int
) -> tuple[np.ndarray, np.ndarray]:
    """Multipliers and shifts that scale by about `gain`, and are legal for values up to `bound`."""
    shifts = multiplier_bits - math.floor(math.log2(gain)) - 1 + b.numpy.integers(-1, 2, count)
    lowest = bound.bit_length() + (2 if multiplier_bits == 31 else -14)
    multipliers = b.numpy.integers(2 ** (multiplier_bits - 1), 2**multiplier_bits, count)
    if b.chance(0.2):  # powers of two make ties
        multipliers = b.numpy.choice(
            [2 ** (multiplier_bits - 1)] * 5 + [0, 2**multiplier_bits - 1], count
        )
    return multipliers, np.clip(shifts, max(lowest, 2), 62)


def rounding_mode(b: Builder, *, scale32: bool) -> str:
    modes = ["SINGLE_ROUND"] * 3 + ["INEXACT_ROUND"] + ["DOUBLE_ROUND"] * (4 if scale32 else 0)
    return f"#tosa.rounding_mode<{b.random.choice(modes)}>"


def rescale(b: Builder, x: Value | None = None, elem: str | None = None) -> Value:
    x = x or b.operand(b.elem((*INTS, "i48")))
    elem = elem or b.random.choice(INTS)
    narrow = bits(x.elem) <= 16 and bits(elem) <= 16
    unsigned = b.random.choice(("input", "output", None, None)) if narrow else None

    def zero_point(of: str, side: str) -> Value:
        return (
            b.parameter(of, b.random.choice((0, -32768)))
            if of == "i16" and unsigned == side
            else b.zero_point(of)
        )

    bound = (
        2 ** bits(x.elem)
        if x.elem == "i8" or unsigned == "input"
        else max(int(x.facts.magnitude), 1)
    )
    gain = 2 ** (min(bits(elem), 24) - b.random.uniform(0, 3)) / max(x.facts.spread, 1)
    scale32 = x.elem != "i48" and b.chance(0.8)
    per_channel = x.rank > 0 and b.chance(0.5)
    multipliers, shifts = scaling(
        b, bound, gain, x.shape[-1] if per_channel else 1, 31 if scale32 else 15
    )
    reach = max((bound * int(m) >> int(s)) + 2 for m, s in zip(multipliers, shifts, strict=True))
    operands = [x, b.parameter("i32" if scale32 else "i16", multipliers), b.parameter("i8", shifts)]
    operands += [zero_point(x.elem, "input"), zero_point(elem, "output")]
    facts = Facts(-reach, reach) if elem == "i32" else full_range(elem)
    return b.op(
        "rescale",
        operands,
        elem,
        x.shape,
        facts,
        scale32=scale32,
        rounding_mode=rounding_mode(b, scale32=scale32),
        per_channel=per_channel,
        input_unsigned=unsigned == "input",
        output_unsigned=unsigned == "output",
    )


def apply_scale(b: Builder) -> None:
    if not b.departures:
        return
    x = b.operand("i32")
    bound = max(int(x.facts.magnitude), 1)
    multipliers, shifts = scaling(b, bound, 1000 / bound, x.size, 31)
    operands = [
        x,
        b.tensor("i32", multipliers.reshape(x.shape), argument_chance=0.5),
        b.tensor("i8", shifts.reshape(x.shape), argument_chance=0.5),
    ]
    b.op(
        "apply_scale",
        operands,
        "i32",
        x.shape,
        full_range("i32"),
        rounding_mode=rounding_mode(b, scale32=True),
    )


RULES: dict[Callable[[Builder], object], float] = {
    add_or_sub: 6,
    mul: 4,
    intdiv: 1,
    shift: 2,
    bitwise: 3,
    extremum: 2,
    compare: 2,
    select: 2,
    clamp: 3,
    table: 1.5,
    sign: 2,
    clz: 0.5,
    round_to_integer: 1,
    smooth: 4,
    power: 1,
    cast: 5,
    rescale: 4,
    apply_scale: 1,
}
