"""Whole graphs of all ops, with control flow, calls and variables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from . import elementwise, movement, windows
from .builder import Accept, Builder, Scope, anything, exact_and_finite
from .elements import FLOATS, INTS, dense_literal, is_float, limits, representable
from .values import Facts, Program, Statement, Value, function_text, parameters, terminated, union

MAX_NESTING = 3
CARRIED = ("i1", *INTS, *FLOATS)


def grow(
    b: Builder, steps: int, rules: dict[Callable[[Builder], object], float] | None = None
) -> None:
    rules = rules or RULES
    for rule in b.random.choices(list(rules), list(rules.values()), k=steps):
        rule(b)


def block_arguments(b: Builder, values: Sequence[Value]) -> list[Value]:
    return [Value(b.name(), value.elem, value.shape, value.facts) for value in values]


def captured(b: Builder) -> list[Value]:
    return b.scopes[-1].values[-2:] if b.departures and b.chance(0.5) else []


def region_text(arguments: Sequence[Value], scope: Scope, results: Sequence[Value]) -> str:
    label = f"^bb0({parameters(arguments)}):\n" if arguments else ""
    return f"{{\n{label}{terminated(scope.statements, 'tosa.yield', results)}\n}}"


def absorb(statement: Statement, scopes: Sequence[Scope], yielded: Sequence[Value]) -> None:
    inner = [inner for scope in scopes for inner in scope.statements]
    statement.uses += [*yielded, *(value for each in inner for value in each.uses)]
    statement.has_effects = any(each.has_effects for each in inner)


def like(b: Builder, template: Value, accept: Accept) -> Value:
    """A value of the template's type that was computed in this scope, if there is one."""
    value = b.pick_as(template.elem, accept) if template.elem in movement.MOVABLE else None
    if value and b.chance(0.7):
        return b.fit(value, template.shape)
    return b.shaped(template.elem, template.shape, accept)


def some_values(b: Builder, accept: Accept, most: int) -> list[Value]:
    return [b.operand(b.elem(CARRIED), accept) for _ in range(b.random.randint(1, most))]


def cond_if(b: Builder) -> None:
    if len(b.scopes) > MAX_NESTING:
        return
    condition = b.shaped("i1", b.random.choice(((), (), (1,))), argument_chance=0.9)
    inputs = some_values(b, anything, 3)
    scopes: list[Scope] = []
    texts: list[str] = []
    yields: list[list[Value]] = []
    for _ in range(2):
        arguments = block_arguments(b, inputs)
        with b.region([*captured(b), *arguments]) as scope:
            grow(b, b.random.randint(0, 2))
            yields.append(
                [like(b, value, anything) for value in yields[0]]
                if yields
                else some_values(b, anything, 2)
            )
        scopes.append(scope)
        texts.append(region_text(arguments, scope, yields[-1]))
    results = [
        Value(b.name(), x.elem, x.shape, union([x.facts, y.facts]))
        for x, y in zip(*yields, strict=True)
    ]
    absorb(
        b.emit("tosa.cond_if", [condition, *inputs], results, f" ({', '.join(texts)})"),
        scopes,
        yields[0] + yields[1],
    )
    b.offer(*results)


def invariant(value: Value) -> Value:
    """The same type, with bounds that leave later values room to differ."""
    reach = 2 ** int(max(value.facts.magnitude, 4) * 2).bit_length()
    lo, hi = limits(value.elem)
    return replace(
        value,
        facts=Facts(min(max(-reach, lo), value.facts.lo), max(min(reach, hi), value.facts.hi)),
        data=None,
    )


def successor(b: Builder, template: Value) -> Value:
    """A value that keeps the template's invariant."""
    value = like(b, template, exact_and_finite)
    if value.elem in elementwise.NUMBERS and b.chance(0.5):
        value = elementwise.add(b, value, b.shaped(value.elem, value.shape, exact_and_finite))
    return b.within(value, template.facts.lo, template.facts.hi)


def while_loop(b: Builder) -> None:
    if len(b.scopes) > MAX_NESTING:
        return
    initial = some_values(b, exact_and_finite, 2)
    if b.chance(0.5):  # two of one type, which the body may swap or alias
        initial.append(b.shaped(initial[0].elem, initial[0].shape, exact_and_finite))
    carried = [invariant(value) for value in initial]
    counter = b.fresh("i32", b.random.choice(((), (1,))), bounds=(0, 4), argument_chance=0.7)
    carried.append(replace(counter, facts=Facts(0, 4)))

    tested = block_arguments(b, carried)
    with b.region([]) as test:
        go_on = b.op(
            "greater",
            [tested[-1], b.tensor("i32", np.zeros(counter.shape))],
            "i1",
            counter.shape,
            Facts(0, 1),
        )
    arguments = block_arguments(b, carried)
    with b.region([*captured(b), *arguments[::-1]]) as body:
        grow(b, b.random.randint(0, 3))
        following = [successor(b, value) for value in carried[:-1]]
        following.append(
            b.op(
                "sub",
                [arguments[-1], b.tensor("i32", np.ones(counter.shape))],
                "i32",
                counter.shape,
                Facts(0, 4),
            )
        )
    regions = f" ({region_text(tested, test, [go_on])}, {region_text(arguments, body, following)})"
    results = block_arguments(b, carried)
    absorb(
        b.emit("tosa.while_loop", [*initial, counter], results, regions), [test, body], following
    )
    b.offer(*results[::-1])


def call(b: Builder) -> None:
    if len(b.scopes) > MAX_NESTING:
        return
    inputs = some_values(b, anything, 2)
    arguments = block_arguments(b, inputs)
    with b.region(arguments) as body:
        grow(b, b.random.randint(0, 3))
        returned = some_values(b, anything, 2)
    callee = b.name("@")
    b.program.symbols.append(
        function_text(f"private {callee}", arguments, body.statements, returned)
    )
    for _ in range(b.random.choice((1, 1, 2))):
        results = block_arguments(b, returned)
        absorb(b.emit("func.call", inputs, results, callee=callee), [body], [])
        b.offer(*results)


def declare_variable(b: Builder) -> Value:
    template = b.operand(b.elem(("i8", "f16", "f32"), ("i32", "i1")), exact_and_finite, 1)
    variable = replace(invariant(template), name=b.name("@"))
    lo, hi = (variable.facts.lo, variable.facts.hi) if not is_float(variable.elem) else (-4, 4)
    initial = representable(b.data(variable.elem, variable.shape, lo, hi), variable.elem)
    b.program.symbols.append(
        f"tosa.variable {variable.name} = {dense_literal(initial, variable.elem)}"
    )
    b.variables.append(variable)
    return variable


def use_variable(b: Builder) -> None:
    variable = (
        b.random.choice(b.variables) if b.variables and b.chance(0.8) else declare_variable(b)
    )
    name = f'"{variable.name[1:]}"'
    for access in b.random.choice(("r", "wr", "rw", "rwr")):
        if access == "w":
            b.emit(
                "tosa.variable_write", [successor(b, variable)], [], name=name
            ).has_effects = True
        else:
            b.op("variable_read", [], variable.elem, variable.shape, variable.facts, name=name)


RULES = {
    **elementwise.RULES,
    **movement.RULES,
    **windows.RULES,
    cond_if: 1.5,
    while_loop: 1.5,
    call: 0.7,
    use_variable: 1,
}


def finish(b: Builder) -> Program:
    """Returns what nothing uses, and now and then what something does."""
    program = b.program
    used = {value for statement in program.statements for value in statement.uses}
    values = b.scopes[0].values
    program.results += [value for value in values if value not in used or b.chance(0.05)]
    if values and b.chance(0.05):
        program.results.append(b.random.choice(values))
    if not program.results:
        program.results.append(b.operand("i8"))
    return program


def random_graph(seed: int, *, strict: bool = False) -> Program:
    b = Builder(f"graph {seed}", seed, departures=not strict and seed % 5 == 0)
    # Folding data movement into its neighbours has the most cases, so it gets graphs of its own.
    moves = {**{rule: weight / 8 for rule, weight in RULES.items()}, **movement.RULES}
    grow(b, b.random.randint(2, 8), moves if b.chance(0.25) else RULES)
    return finish(b)
