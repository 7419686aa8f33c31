"""Graphs that move data in 64 bits although it fits in 32, so that narrowing changes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from . import graphs, movement
from .builder import Accept, Builder, anything, plain
from .elements import Shape
from .values import Program, Value

NARROW = {"i64": "i32", "f64": "f32"}
MOVES = {
    rule: weight
    for rule, weight in movement.RULES.items()
    if rule not in (movement.gather, movement.scatter)
}


class WideBuilder(Builder):
    wide: str | None = None  # while set, the element type of every op

    def elem(self, rows: Sequence[str], invented: Sequence[str] = ()) -> str:
        return self.wide or super().elem(rows, invented)

    def fresh(
        self,
        elem: str,
        shape: Shape,
        accept: Accept = plain,
        bounds: tuple[float, float] | None = None,
        argument_chance: float = 0.75,
    ) -> Value:
        value = super().fresh(NARROW.get(elem, elem), shape, accept, bounds, argument_chance)
        if elem not in NARROW:
            return value
        if value.data is not None and self.chance(0.5):
            self.program.arguments.remove(value)
            return self.tensor(elem, value.data, argument_chance=0.5)
        return widen(self, value, elem)


def widen(b: Builder, value: Value, elem: str) -> Value:
    return b.op("cast", [value], elem, value.shape, replace(value.facts))


def detour(b: Builder) -> None:
    assert isinstance(b, WideBuilder)
    wide = b.random.choice(list(NARROW))
    widen(b, b.operand(NARROW[wide], anything), wide)
    b.wide = wide
    graphs.grow(b, b.random.randint(1, 3), MOVES)
    b.wide = None
    moved = b.scopes[-1].values[-1]
    b.op("cast", [moved], NARROW[wide], moved.shape, moved.facts)


def random_wide_graph(seed: int, *, strict: bool = False) -> Program:
    """Always free of departures, since those may compute in 64 bits."""
    del strict
    b = WideBuilder(f"wide graph {seed}", seed, departures=False)
    graphs.grow(b, b.random.randint(2, 6), {**graphs.RULES, detour: sum(graphs.RULES.values())})
    return graphs.finish(b)
