"""What the generator knows of each tensor without computing it.

Bounds let it write graphs that meet every REQUIRE. Error bounds say how far two correct
implementations may drift apart: they are the tolerance of the comparison, and they keep a float
that is not determined to the bit away from discontinuous ops.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .elements import Shape, epsilon, is_float, limits, smallest_normal, tensor_type


@dataclass(frozen=True)
class Facts:
    lo: float  # of the finite elements
    hi: float
    atol: float = 0
    rtol: float = 0
    special: bool = False  # may hold NaN and infinities
    typical: float = 0  # magnitude, where that is far below the bounds

    @property
    def magnitude(self) -> float:
        return max(abs(self.lo), abs(self.hi))

    @property
    def spread(self) -> float:
        return self.typical or self.magnitude

    @property
    def error(self) -> float:
        return self.atol + self.rtol * self.magnitude

    @property
    def exact(self) -> bool:
        return self.atol == 0 and self.rtol == 0

    @property
    def plain(self) -> bool:
        """Finite, and precise enough that a result computed from it can still be judged."""
        return not self.special and self.atol + self.rtol * self.spread <= self.spread / 16


def full_range(elem: str) -> Facts:
    return Facts(*limits(elem))


def union(facts: Sequence[Facts]) -> Facts:
    return Facts(
        min(f.lo for f in facts),
        max(f.hi for f in facts),
        max(f.atol for f in facts),
        max(f.rtol for f in facts),
        any(f.special for f in facts),
        max(f.spread for f in facts),
    )


def rounded(
    elem: str,
    lo: float,
    hi: float,
    atol: float = 0,
    rtol: float = 0,
    *,
    special: bool = False,
    typical: float = 0,
) -> Facts:
    """A result in [lo, hi] with these errors before it is rounded or wrapped to the type."""
    if not is_float(elem):
        fits = limits(elem)[0] <= lo and hi <= limits(elem)[1]
        return Facts(lo, hi, typical=typical) if fits else full_range(elem)
    step = epsilon(elem)
    if atol or rtol:
        atol, rtol = (
            atol * (1 + step) + smallest_normal(elem) * (1 if step < 2**-10 else step),
            rtol + step,
        )
    slack = atol + smallest_normal(elem) * step
    lo, hi = lo - abs(lo) * (rtol + step) - slack, hi + abs(hi) * (rtol + step) + slack
    return Facts(lo, hi, atol, rtol, special, typical)


def sum_error(elem: str, terms: int, bound: float) -> float:
    """For a sum in any order, in at least f32, of terms whose magnitudes add up to `bound`."""
    return (math.sqrt(terms) + 4) * min(epsilon(elem), epsilon("f32")) * bound


@dataclass(eq=False)
class Value:
    name: str
    elem: str  # "index" for a shape
    shape: Shape
    facts: Facts
    data: np.ndarray | None = None  # of an argument

    @property
    def type(self) -> str:
        if self.elem == "index":
            return f"!tosa.shape<{self.shape[0]}>"
        return tensor_type(self.elem, self.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(eq=False)
class Statement:
    text: str
    results: list[Value]
    uses: list[Value]  # inside its regions too
    has_effects: bool = False


@dataclass
class Program:
    """One graph. Its names carry a prefix, so that several can share a function."""

    label: str
    arguments: list[Value] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)  # variables and private functions
    breaks_requires: bool = False


def names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


def parameters(values: Sequence[Value]) -> str:
    return ", ".join(f"{value.name}: {value.type}" for value in values)


def terminated(statements: Sequence[Statement], terminator: str, results: Sequence[Value]) -> str:
    last = f'"{terminator}"({names(results)}) : ({types(results)}) -> ()'
    lines = "\n".join([*(statement.text for statement in statements), last])
    return "  " + lines.replace("\n", "\n  ")


def function_text(
    head: str, arguments: Sequence[Value], statements: Sequence[Statement], results: Sequence[Value]
) -> str:
    body = terminated(statements, "func.return", results)
    return f"func.func {head}({parameters(arguments)}) -> ({types(results)}) {{\n{body}\n}}"


def module_text(programs: Sequence[Program]) -> str:
    main = function_text(
        "@main",
        [value for program in programs for value in program.arguments],
        [statement for program in programs for statement in program.statements],
        [value for program in programs for value in program.results],
    )
    return "\n".join([*(symbol for program in programs for symbol in program.symbols), main, ""])
