"""Builds one graph: creates ops, and finds or makes operands that suit them."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from .elements import FLOATS, FP8, INTS, Shape, dense_literal, is_float, limits, representable, scalar_literal, storage, tensor_type
from .values import Facts, Program, Statement, Value, names, rounded, types

MAX_ELEMENTS = 3000
EXTENTS = (1, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33)

Accept = Callable[[Facts], bool]


def anything(_: Facts) -> bool:
    return True


def plain(facts: Facts) -> bool:
    return facts.plain


def exact(facts: Facts) -> bool:
    return facts.exact


def exact_and_finite(facts: Facts) -> bool:
    return facts.exact and not facts.special


def ints_attr(values: Sequence[int], elem: str = "i64") -> str:
    return f"array<{elem}: {', '.join(map(str, values))}>"


def is_cast_row(source: str, target: str) -> bool:
    pair = {source, target}
    if len(pair) == 1 or pair == {"f16", "bf16"} or not pair <= {"i1", *INTS, *FLOATS, *FP8}:
        return False
    if "i1" in pair:
        return bool(pair & set(INTS))
    return bool(pair & set(FLOATS)) or not pair & set(FP8)


@dataclass
class Scope:
    values: list[Value] = field(default_factory=list)  # that later ops may use
    statements: list[Statement] = field(default_factory=list)


class Builder:
    def __init__(self, label: str, seed: int, *, departures: bool) -> None:
        self.random = random.Random(label)
        self.numpy = np.random.default_rng(seed)
        self.departures = departures  # from the specification, of the kinds that exporters make
        self.program = Program(label)
        self.scopes = [Scope(statements=self.program.statements)]
        self.variables: list[Value] = []
        self.prefix = f"g{seed}_"
        self.name_count = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, sigil: str = "%") -> str:
        self.name_count += 1
        return f"{sigil}{self.prefix}{self.name_count}"

    def random_shape(self, min_rank: int = 0, max_rank: int = 6) -> Shape:
        rank = min(max(self.random.choice((0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6)), min_rank), max_rank)
        while True:
            shape = tuple(self.random.choices(EXTENTS, k=rank))
            if math.prod(shape) <= MAX_ELEMENTS // 3:
                return shape

    def factors(self, count: int, rank: int) -> Shape:
        shape = [1] * rank
        prime = 2
        while count > 1:
            while count % prime:
                prime += 1
            shape[self.random.randrange(rank)] *= prime
            count //= prime
        return tuple(shape)

    @contextmanager
    def region(self, values: Sequence[Value]) -> Iterator[Scope]:
        self.scopes.append(Scope(list(values)))
        yield self.scopes[-1]
        self.scopes.pop()

    # Ops

    def emit(self, op: str, operands: Sequence[Value], results: Sequence[Value], regions: str = "", **attrs: object) -> Statement:
        properties = ", ".join(f"{key} = {str(value).lower() if isinstance(value, bool) else value}" for key, value in attrs.items())
        text = f'"{op}"({names(operands)})' + (f" <{{{properties}}}>" if attrs else "")
        text += f"{regions} : ({types(operands)}) -> ({types(results)})"
        statement = Statement(f"{names(results)} = {text}" if results else text, list(results), list(operands))
        self.scopes[-1].statements.append(statement)
        return statement

    def offer(self, *values: Value) -> None:
        self.scopes[-1].values += values

    def op(self, op: str, operands: Sequence[Value], elem: str, shape: Sequence[int], facts: Facts, **attrs: object) -> Value:
        result = Value(self.name(), elem, tuple(shape), facts)
        self.emit(f"tosa.{op}", operands, [result], "", **attrs)
        self.offer(result)
        return result

    def nan_mode(self) -> str:
        return f"#tosa.nan_mode<{self.random.choice(('PROPAGATE', 'IGNORE'))}>"

    # New tensors

    def tensor(self, elem: str, data: np.ndarray, *, argument_chance: float = 0) -> Value:
        data = representable(data, elem)
        finite = data[np.isfinite(data)]
        number = float if is_float(elem) else int
        lo, hi = (number(finite.min()), number(finite.max())) if finite.size else (0, 0)
        value = Value(self.name(), elem, data.shape, Facts(lo, hi, special=finite.size < data.size))
        if len(self.scopes) == 1 and self.chance(argument_chance):
            value.data = data
            self.program.arguments.append(value)
        elif self.departures and self.chance(0.1):
            self.emit("arith.constant", [], [value], value=dense_literal(data, elem))
        else:
            self.emit("tosa.const", [], [value], values=dense_literal(data, elem))
        return value

    def parameter(self, elem: str, values: float | Sequence[int] | np.ndarray) -> Value:
        """An operand that only the dynamic extension lets be other than a constant."""
        return self.tensor(elem, np.atleast_1d(values), argument_chance=0.04)

    def zero_point(self, elem: str, zero_chance: float = 0.25) -> Value:
        if elem != "i8" or self.chance(zero_chance):
            return self.tensor(elem, np.zeros(1))
        return self.parameter(elem, self.random.choice((-128, 127, *self.numpy.integers(-128, 128, 4))))

    def shape(self, extents: Sequence[int]) -> Value:
        value = Value(self.name(), "index", (len(extents),), Facts(0, 0))
        literal = str(list(extents)) if extents else ""
        self.emit("tosa.const_shape", [], [value], values=f"dense<{literal}> : {tensor_type('index', value.shape)}")
        return value

    def data(self, elem: str, shape: Shape, lo: float, hi: float) -> np.ndarray:
        """Uniform values, with some at the ends, at zero and on ties."""
        values: np.ndarray
        if is_float(elem):
            values = self.numpy.uniform(lo, hi, shape)
            edges = np.clip(np.round(values * 2) / 2, lo, hi)
        else:
            values = self.numpy.integers(int(lo), int(hi), shape, endpoint=True)
            edges = np.clip(self.numpy.choice([int(lo), int(hi), 0, -1, 1], shape), int(lo), int(hi))
        return np.where(self.numpy.random(shape) < self.random.choice((0, 0.1, 0.5)), edges, values)

    def fresh(self, elem: str, shape: Shape, accept: Accept = plain, bounds: tuple[float, float] | None = None, argument_chance: float = 0.75) -> Value:
        if bounds:
            lo, hi = bounds
        else:
            reach = self.random.choice((1, 2, 4, 4, 200) if is_float(elem) else (3, 100, 2**15, 2**63, 2**63))
            lo, hi = max(-reach, limits(elem)[0]), min(reach, limits(elem)[1])
        data = self.data(elem, shape, lo, hi)
        if self.chance(0.1):
            neutral = self.random.choice((0, 1, data.flat[0]))
            data = np.full(shape, min(max(neutral, lo), hi), data.dtype)
            argument_chance = 0
        if is_float(elem) and accept(Facts(lo, hi, special=True)) and self.chance(0.3):
            specials = self.numpy.choice([np.nan, np.inf, -np.inf, -0.0 if lo <= 0 <= hi else lo], shape)
            data = np.where(self.numpy.random(shape) < self.random.choice((0.1, 0.9)), specials, data)
        return self.tensor(elem, data if is_float(elem) else data.astype(storage(elem)), argument_chance=argument_chance)

    # Operands

    def elem(self, rows: Sequence[str], invented: Sequence[str] = ()) -> str:
        """One of the op's element types, most often that of the latest value."""
        choices = [*rows, *invented] if self.departures else list(rows)
        values = self.scopes[-1].values
        if values and values[-1].elem in choices and self.chance(0.75):
            return values[-1].elem
        return self.random.choice(choices)

    def pick(self, wanted: Callable[[Value], bool]) -> Value | None:
        values = [value for value in self.scopes[-1].values if wanted(value)]
        if not values or self.chance(0.08):
            return None
        return values[-1] if self.chance(0.6) else self.random.choice(values)

    def pick_as(self, elem: str, accept: Accept, max_size: int = MAX_ELEMENTS) -> Value | None:
        value = self.pick(lambda v: v.elem == elem and accept(v.facts) and v.size <= max_size)
        if value or self.chance(0.4):
            return value
        value = self.pick(lambda v: is_cast_row(v.elem, elem) and exact_and_finite(v.facts) and v.size <= max_size)
        return value and self.cast(value, elem)

    def operand(self, elem: str, accept: Accept = plain, min_rank: int = 0, max_rank: int = 6, max_size: int = MAX_ELEMENTS) -> Value:
        value = self.pick_as(elem, accept, max_size)
        if not value:
            value = self.fresh(elem, self.random_shape(min_rank, max_rank), accept)
            self.offer(value)
        if min_rank <= value.rank <= max_rank:
            return value
        return self.reshape(value, self.factors(value.size, self.random.randint(min_rank, max_rank)))

    def shaped(self, elem: str, shape: Shape, accept: Accept = plain, argument_chance: float = 0.5) -> Value:
        """An operand of exactly this shape."""
        value = self.pick(lambda v: v.elem == elem and v.shape == shape and accept(v.facts))
        if value and self.chance(0.7):
            return value
        value = self.pick_as(elem, accept) if self.chance(0.25) and elem not in ("i4", "i48") else None
        return self.fit(value, shape) if value else self.fresh(elem, shape, accept, argument_chance=argument_chance)

    def partner(self, first: Value, elem: str, accept: Accept = plain) -> Value:
        """An operand that broadcasts with `first`."""
        shape = list(first.shape)
        style = self.random.random()
        for d in range(first.rank):
            if style < 0.15 or (style < 0.5 and self.chance(0.5)):
                shape[d] = 1 if shape[d] > 1 or math.prod(shape) > 300 or first.size > 300 else self.random.randint(1, 3)
        return self.shaped(elem, tuple(shape), accept)

    # Adapters

    def reshape(self, value: Value, shape: Shape) -> Value:
        return self.op("reshape", [value, self.shape(shape)], value.elem, shape, value.facts)

    def fit(self, value: Value, shape: Shape) -> Value:
        """The value's elements, repeated or cut to fill a shape."""
        size = math.prod(shape)
        if value.size != size:
            value = self.reshape(value, (value.size,))
        if value.size < size:
            copies = -(-size // value.size)
            value = self.op("tile", [value, self.shape([copies])], value.elem, [copies * value.size], value.facts)
        if value.size > size:
            start = self.shape([self.random.randint(0, value.size - size)])
            value = self.op("slice", [value, start, self.shape([size])], value.elem, [size], value.facts)
        return value if value.shape == shape else self.reshape(value, shape)

    def cast(self, value: Value, elem: str) -> Value:
        """A float must be exact to become an integer, and finite unless it stays a float."""
        if is_float(elem) and value.elem != "i1":
            value = self.within(value, *limits(elem), finite=False)
        f = value.facts
        if is_float(elem):
            facts = rounded(elem, f.lo, f.hi, f.atol, f.rtol, special=f.special, typical=f.typical)
        elif is_float(value.elem) and elem != "i1":
            lo, hi = (min(max(end, limits(elem)[0]), limits(elem)[1]) for end in (math.floor(f.lo), math.ceil(f.hi)))
            facts = Facts(lo, hi)
        else:
            facts = Facts(0, 1) if elem == "i1" else rounded(elem, f.lo, f.hi)
        return self.op("cast", [value], elem, value.shape, facts)

    def clamp(self, value: Value, lo: float, hi: float, nan_mode: str = "#tosa.nan_mode<PROPAGATE>") -> Value:
        elem, f = value.elem, value.facts
        if is_float(elem):
            lo, hi = (float(representable(end, elem)) for end in (lo, hi))
        ends = (lo, hi) if f.special else (min(max(f.lo, lo), hi), min(max(f.hi, lo), hi))
        typical = min(f.typical, max(map(abs, ends)))
        facts = replace(f, lo=ends[0], hi=ends[1], special=f.special and "IGNORE" not in nan_mode, typical=typical)
        min_val, max_val = (f"{scalar_literal(end, elem)} : {elem}" for end in (lo, hi))
        return self.op("clamp", [value], elem, value.shape, facts, min_val=min_val, max_val=max_val, nan_mode=nan_mode)

    def within(self, value: Value, lo: float, hi: float, *, finite: bool = True) -> Value:
        """The value, limited to a range if it may leave it."""
        elem, f = value.elem, value.facts
        if lo <= f.lo and f.hi <= hi and not (finite and f.special):
            return value
        if elem in FP8:
            narrowed = self.cast(self.within(self.op("cast", [value], "f32", value.shape, f), lo, hi), elem)
            narrowed.facts = replace(narrowed.facts, lo=lo, hi=hi)
            return narrowed
        lo, hi = max(lo, limits(elem)[0]), min(hi, limits(elem)[1])
        if is_float(elem) or elem in ("i8", "i16"):
            return self.clamp(value, lo, hi, "#tosa.nan_mode<IGNORE>" if f.special else self.nan_mode())
        for op, end, choose in (("maximum", lo, max), ("minimum", hi, min)):
            facts = Facts(choose(value.facts.lo, end), choose(value.facts.hi, end))
            if (facts.lo, facts.hi) != (value.facts.lo, value.facts.hi):
                value = self.op(op, [value, self.tensor(elem, np.full((1,) * value.rank, end))], elem, value.shape, facts)
        return value
