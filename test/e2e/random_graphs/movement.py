"""Rules that add one op that moves data."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .builder import MAX_ELEMENTS, Accept, Builder, anything, ints_attr
from .elements import FLOATS, FP8, INTS
from .values import Value, union

MOVABLE = (*INTS, *FLOATS, *FP8)


def source(b: Builder, min_rank: int = 1, max_size: int = MAX_ELEMENTS) -> Value:
    return b.operand(
        b.elem(("i1", *MOVABLE), ("i64", "f64")), anything, min_rank, max_size=max_size
    )


def concat(b: Builder, first: Value | None = None, accept: Accept = anything) -> Value:
    first = first or source(b, max_size=MAX_ELEMENTS // 3)
    axis = b.random.randrange(first.rank)
    parts = [first]
    for _ in range(b.random.choice((0, 1, 1, 1, 2, 3))):
        extent = b.random.choice((first.shape[axis], 1, min(first.shape[axis] + 1, 3)))
        parts.append(
            b.shaped(first.elem, (*first.shape[:axis], extent, *first.shape[axis + 1 :]), accept)
        )
    b.random.shuffle(parts)
    shape = list(first.shape)
    shape[axis] = sum(part.shape[axis] for part in parts)
    return b.op(
        "concat",
        parts,
        first.elem,
        shape,
        union([part.facts for part in parts]),
        axis=f"{axis} : i32",
    )


def pad(b: Builder, x: Value | None = None, accept: Accept = anything) -> Value:
    x = x or source(b, max_size=MAX_ELEMENTS // 3)
    padding = [0] * (2 * x.rank)
    for _ in range(b.random.randint(0, 4)):
        padding[b.random.randrange(len(padding))] = b.random.randint(1, 2)
    fill = (
        b.parameter(x.elem, 0)
        if b.chance(0.5)
        else b.fresh(x.elem, (1,), accept, argument_chance=0.1)
    )
    shape = [extent + padding[2 * d] + padding[2 * d + 1] for d, extent in enumerate(x.shape)]
    return b.op("pad", [x, b.shape(padding), fill], x.elem, shape, union([x.facts, fill.facts]))


def reshape(b: Builder) -> None:
    x = source(b, min_rank=0)
    shape = [extent for extent in x.shape if extent > 1 or b.chance(0.5)]
    d = b.random.randint(0, len(shape))
    style = b.random.choice(("any", "merge", "split"))
    if style == "any":
        shape = list(b.factors(x.size, b.random.randint(int(x.size > 1), 5)))
    elif style == "merge" and d + 1 < len(shape):
        shape[d : d + 2] = [shape[d] * shape[d + 1]]
    elif len(shape) < 6:
        shape[d : d + 1] = b.factors(shape[d], 2) if d < len(shape) else [1]
    b.reshape(x, tuple(shape))


def reverse(b: Builder, x: Value | None = None) -> Value:
    x = x or source(b)
    return b.op(
        "reverse", [x], x.elem, x.shape, x.facts, axis=f"{b.random.randrange(x.rank)} : i32"
    )


def slice_(b: Builder, x: Value | None = None, size: list[int] | None = None) -> Value:
    x = x or source(b)
    size = size or [b.random.randint(1, extent) if b.chance(0.5) else extent for extent in x.shape]
    start = [b.random.randint(0, extent - kept) for extent, kept in zip(x.shape, size, strict=True)]
    return b.op("slice", [x, b.shape(start), b.shape(size)], x.elem, size, x.facts)


def tile(b: Builder, x: Value | None = None, multiples: list[int] | None = None) -> Value:
    x = x or source(b, max_size=MAX_ELEMENTS // 6)
    if not multiples:
        multiples = [1] * x.rank
        for _ in range(2):
            multiples[b.random.randrange(x.rank)] = b.random.randint(1, 3)
    return b.op(
        "tile",
        [x, b.shape(multiples)],
        x.elem,
        [m * extent for m, extent in zip(multiples, x.shape, strict=True)],
        x.facts,
    )


def transpose(b: Builder, x: Value | None = None, perms: list[int] | None = None) -> Value:
    x = x or source(b)
    perms = perms or b.random.sample(range(x.rank), x.rank)
    return b.op(
        "transpose",
        [x],
        x.elem,
        [x.shape[d] for d in perms],
        x.facts,
        perms=ints_attr(perms, "i32"),
    )


def identity(b: Builder) -> None:
    x = b.operand(b.elem(("i1", "i4", "i48", *MOVABLE)), anything)
    b.op("identity", [x], x.elem, x.shape, x.facts)


def gather(b: Builder) -> None:
    values = b.operand(b.elem(MOVABLE, ("i1", "i64")), anything, 3, 3)
    batch, rows, channels = values.shape
    elem = b.random.choice(("i32", "i64")) if b.departures else "i32"
    shape = (batch, b.random.randint(1, min(rows + 2, 9)))
    if b.chance(0.3):
        indices = b.within(b.shaped(elem, shape), 0, rows - 1)
    else:
        indices = b.fresh(elem, shape, bounds=(0, rows - 1))
    b.op("gather", [values, indices], values.elem, (*shape, channels), values.facts)


def scatter(b: Builder) -> None:
    values = b.operand(b.elem(MOVABLE, ("i1", "i64")), anything, 3, 3)
    batch, rows, channels = values.shape
    count = b.random.randint(1, rows)
    distinct = np.array([b.random.sample(range(rows), count) for _ in range(batch)])
    indices = b.tensor(
        "i64" if b.departures and b.chance(0.5) else "i32", distinct, argument_chance=0.7
    )
    update = b.shaped(values.elem, (batch, count, channels), anything)
    b.op(
        "scatter",
        [values, indices, update],
        values.elem,
        values.shape,
        union([values.facts, update.facts]),
    )


RULES: dict[Callable[[Builder], object], float] = {
    concat: 4,
    pad: 4,
    reshape: 5,
    reverse: 2,
    slice_: 4,
    tile: 2,
    transpose: 5,
    identity: 0.5,
    gather: 1.5,
    scatter: 1.5,
}
