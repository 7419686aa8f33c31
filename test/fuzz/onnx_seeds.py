"""Seeds for the fuzzer of ONNX files.

A changed byte mostly damages a length, which the reader refuses at once. So most seeds are sound
files of nodes that make no sense, and those reach the rules of the lowering.
"""

import contextlib
import re
from pathlib import Path

import numpy as np
import test_onnx_control_flow as control
import test_onnx_files as files
from drafts import Chance, Draft, Known
from onnx_writer import Graph, external, model
from random_nodes import NAMES, random_node

NUMBERS = [0, 0, 1, 1, 2, 3, 4, 5, 33, -1, -1, -2, -5, 2**31 - 1, 2**32, 2**63 - 1, -(2**63)]
REALS = [0.0, -1.0, 1e-38, 1e-9, 0.3, 2.5, 1e9, 3e38, float("inf"), float("nan")]
DTYPES = ["f2", "f4", "f4", "f8", "i1", "u1", "i4", "i8", "i8", "u4", "?"]
RULES = Path(__file__).resolve().parents[2] / "passes/onnx"
TABLE = "".join(path.read_text() for path in sorted(RULES.glob("*operators.c")))
ROWS = re.findall(r'(?m)^    (\w+)\("(\w+)", (?:"([A-Z]*))?', TABLE)
# The reader joins a domain and an operator into just such a name.
OPERATORS = {
    "com.microsoft." * (row == "MICROSOFT") + name: len(needed) for row, name, needed in ROWS
}
ATTRIBUTES = sorted({word for text in re.findall(r'"([a-z_ ]+)"', TABLE) for word in text.split()})


def any_array(r):
    return r.data(r.choices([0, 1, 1, 2, 2, 3, 4], k=r.randint(0, 5)), r.choice(DTYPES))


def changed_array(r, x):
    at, shape = r.randint(0, x.ndim), list(x.shape)
    shape[at : at + r.flag()] = r.choices([0, 1, 2, 3], k=r.choice([0, 1, 1, 2]))
    odd = x.copy()
    odd.flat[r.randrange(max(x.size, 1)) :] = r.choice(REALS if x.dtype.kind == "f" else NUMBERS)
    return r.choice([odd, odd, np.resize(x, shape), x.astype(r.choice(DTYPES)), any_array(r)])


def change_operand(r, draft):
    at = r.randrange(len(draft.operands) + 1)
    old = [*draft.operands, None][at]
    values = old.values if isinstance(old, Known) else old
    new = any_array(r) if values is None else changed_array(r, np.asarray(values))
    draft.operands[at : at + 1] = [r.choice([new, Known(new), Known(new), None])]


def change_attribute(r, draft):
    name = r.choice(list(draft.attributes) or ATTRIBUTES)
    old = draft.attributes.get(name)
    if isinstance(old, list) and old and isinstance(old[0], int):
        old[r.randrange(len(old))] = r.choice(NUMBERS)
    else:
        draft.attributes[name] = r.choice(REALS if isinstance(old, float) else NUMBERS)


def change_node(r, draft):
    draft.opset, draft.outputs = r.randint(1, 29), r.randint(1, 4)


def any_node(r, name):
    """Its operands are of few types and shapes, so that they often fit each other."""
    shapes = [[], r.shape(1, 1, 3), r.shape(2, 4, 3)]
    dtypes = r.choice(["f4", "f4 i8", "f4 u1", "f4 i1"])
    operands = [r.data(r.choice(shapes), dtypes) for _ in range(min(OPERATORS[name], 9) or 1)]
    return Draft(name, [r.choice([x, Known(x)]) for x in operands], opset=29)


def odd_nodes(count):
    for seed in range(count):
        r = Chance(seed)
        name = r.choice(NAMES if seed % 3 else list(OPERATORS))
        draft = random_node(name, seed) if seed % 3 else any_node(r, name)
        with contextlib.suppress(OverflowError), np.errstate(all="ignore"):
            changes = [change_operand] * 4 + [change_attribute] * 2 + [change_node]
            for change in r.choices(changes, k=r.randint(0, 3)):
                change(r, draft)
            yield bytes(draft)


def with_subgraphs():
    g, x = control.graph()
    body = control.subgraph(g, 2, lambda b, total, row: [b.node("Add", total, row)] * 2)
    _, rows = g.node("Scan", np.zeros(2, np.float32), x, body=body, num_scan_inputs=1, outputs=2)
    body = control.subgraph(g, 3, lambda b, _, on, old: [on, b.node("SequenceInsert", old, x)])
    grown = g.node("Loop", np.int64(2), None, g.node("SplitToSequence", rows), body=body)
    g.output(g.node("ConcatFromSequence", grown, axis=0))
    yield model(g)
    g, x = control.graph()
    doubled = control.doubling_until(g, x, 9, False)
    g.output(
        control.choice(g, control.is_positive(g, x), lambda b: doubled, lambda b: b.node("Abs", x))
    )
    yield model(g)


def external_seeds():
    """The places are those that external_fuzzer.c makes."""
    places = "data ./data link folder out up/outside up/model/data loop empty pointer ../outside"
    for place in places.split():
        for entries in ({}, {"offset": 16}, {"offset": 2**64 - 1, "length": 16}):
            g = Graph()
            changes = external(place, **entries)
            g.output(*(g.constant([1, 2], dtype, changes=changes) for dtype in ("i8", "f8")))
            yield model(g)


def onnx_seeds(count=6000):
    yield from with_subgraphs()
    yield files.doubling(3)
    yield from odd_nodes(count)
