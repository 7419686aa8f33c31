"""Integer graphs whose data breaks REQUIREs. The results are still defined, and must agree."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import elementwise, movement, windows
from .builder import Builder
from .elements import is_float, limits
from .graphs import finish, grow
from .values import Program, Value


class CarelessBuilder(Builder):
    def elem(self, rows: Sequence[str], invented: Sequence[str] = ()) -> str:
        return super().elem(*([e for e in each if not is_float(e)] for each in (rows, invented)))

    def within(self, value: Value, lo: float, hi: float, *, finite: bool = True) -> Value:
        return value

    def parameter(self, elem: str, values: float | Sequence[int] | np.ndarray) -> Value:
        """Any value may arrive at run time, where no validator has seen it."""
        if self.chance(0.7):
            return super().parameter(elem, values)
        data = self.data(elem, np.shape(np.atleast_1d(values)), *limits(elem))
        return self.tensor(elem, data, argument_chance=1)


RULES = (
    elementwise.add_or_sub,
    elementwise.mul,
    elementwise.intdiv,
    elementwise.shift,
    elementwise.sign,
    elementwise.rescale,
    elementwise.table,
    elementwise.clamp,
    elementwise.extremum,
    movement.pad,
    windows.convolution,
    windows.matmul,
    windows.pool,
    windows.reduce_sum,
)


def random_violations(seed: int, *, strict: bool = False) -> Program:
    b = CarelessBuilder(f"violations {seed}", seed, departures=not strict and seed % 5 == 0)
    b.program.breaks_requires = True
    grow(b, b.random.randint(1, 4), dict.fromkeys(RULES, 1))
    return finish(b)
