"""Seeded models of one operator or a few. A seed alone decides the model and its inputs."""

import math

import layers_arithmetic  # noqa: F401
import layers_layout  # noqa: F401
import layers_selection  # noqa: F401
import layers_stateful  # noqa: F401
import layers_weighted  # noqa: F401
from draft import LAYERS, Draft

NAMES = sorted({layer.name for layer in LAYERS})
MOST_ELEMENTS = 6000


def followers(d, x):
    return [
        layer
        for layer in LAYERS
        if (layer.type, layer.oracle) == (x.type, d.oracle)
        and len(x.shape) in layer.ranks
        and not layer.is_first
    ]


def extend(d, first, length):
    """A layer that returns a list ends the chain."""
    x = d.result(d.shape(d.pick(*first.ranks)), first.type)
    d.feed(x, constant=False)
    y = first.draw(d, first.name, x)
    for _ in range(length - 1):
        if isinstance(y, list) or math.prod(y.shape) > MOST_ELEMENTS or not followers(d, y):
            break
        if d.chance(0.15):
            d.graph.outputs.append(y)
        layer = d.pick(*followers(d, y))
        y = layer.draw(d, layer.name, y)
    d.graph.outputs += y if isinstance(y, list) else [y]


def random_model(name, seed):
    """The draft of a model that starts with the named operator, and each input for all its calls.

    Seeds take the operator's types in turn. In every third round, other operators follow it."""
    forms = [layer for layer in LAYERS if layer.name == name]
    turn, form = divmod(seed, len(forms))
    d = Draft([seed, *name.encode()], forms[form].oracle)
    extend(d, forms[form], d.between(2, 5) if turn % 3 == 2 else 1)
    return d, [d.values(x, [d.calls]) for x in d.graph.inputs]
