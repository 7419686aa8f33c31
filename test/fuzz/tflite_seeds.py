"""Seeds for the fuzzer of .tflite files.

A changed byte mostly damages the flatbuffer, which the reader refuses at once. So most seeds are
sound files of models that make no sense, and those reach the rules of the lowering.
"""

import contextlib
import random

import numpy as np
from random_models import NAMES, random_model
from tflite_schema import OPERATORS, OPTIONS, TYPES

NUMBERS = [
    0,
    0,
    1,
    1,
    2,
    3,
    4,
    5,
    7,
    32,
    33,
    255,
    65536,
    2**30,
    2**31 - 1,
    -1,
    -1,
    -2,
    -5,
    -(2**31),
]
REALS = [0.0, -1.0, 1e-38, 1e-20, 1e-9, 1e-4, 1.0, 300.0, 1e9, 1e20, 3e38, np.inf, np.nan]


def change_shape(chance, graph, tensor):
    shape = list(tensor.shape)
    at = chance.randint(0, len(shape))
    extents = NUMBERS if tensor.data is None else [0, 1, 2, 3]
    shape[at : at + chance.randint(0, 1)] = chance.choices(extents, k=chance.choice([0, 1, 1, 2]))
    if chance.random() < 0.2:
        shape = chance.choice([[], [1] * chance.choice([5, 28, 29, 30, 31, 32])])
    tensor.shape = tuple(shape)
    if tensor.data is not None:
        tensor.data = np.resize(tensor.data, shape)


def change_extent_everywhere(chance, graph, tensor):
    old, new = chance.choice(tensor.shape or [1]), chance.choice(NUMBERS)
    for each in graph.tensors:
        if each.data is None or 0 <= new < 8:
            each.shape = tuple(new if extent == old else extent for extent in each.shape)
        if each.data is not None:
            each.data = np.resize(each.data, each.shape)


def change_type(chance, graph, tensor):
    old, new = tensor.type, chance.choice(list(TYPES))
    for each in chance.choice([[tensor], graph.tensors]):
        if each.type == old:
            each.type = new
            each.data = None if each.data is None else each.data.astype(each.dtype)


def change_quantization(chance, graph, tensor):
    if tensor.shape and 0 < tensor.shape[-1] < 50 and chance.random() < 0.2:
        tensor.scale, tensor.axis = [0.5] * tensor.shape[-1], len(tensor.shape) - 1
    elif chance.random() < 0.3:
        tensor.zero_point = chance.choice([*NUMBERS, 127, -128, 32767])
    else:
        tensor.scale, tensor.axis = chance.choice([None, *REALS]), 0


def change_data(chance, graph, _):
    for tensor in chance.choices(graph.tensors, k=3):
        if tensor.data is not None and tensor.data.size:
            numbers = REALS if tensor.type == "f32" else NUMBERS
            tensor.data.flat[chance.randrange(tensor.data.size)] = np.array(chance.choice(numbers))


def change_role(chance, graph, tensor):
    """An input becomes a constant, or a constant an input."""
    if tensor.data is not None:
        tensor.data = None
        graph.inputs.append(tensor)
    elif tensor in graph.inputs and all(0 <= extent < 50 for extent in tensor.shape):
        graph.inputs.remove(tensor)
        tensor.data = np.ones(tensor.shape, tensor.dtype)


def change_operands(chance, graph, tensor):
    _, inputs, outputs, _ = chance.choice(graph.operators)
    tensors = chance.choice([inputs, inputs, outputs])
    at = chance.randint(0, len(tensors))
    tensors[at : at + chance.randint(0, 1)] = chance.choice([[], [None], [tensor]])


def change_option(chance, graph, _):
    name, _, _, options = chance.choice(graph.operators)
    field = chance.choice(OPTIONS[name][1] if name in OPTIONS else list(options))
    old = options.get(field, 0)
    if isinstance(old, list | tuple):
        options[field] = chance.choices(NUMBERS, k=len(old) + 1)[chance.randint(0, 1) :]
    elif field not in ("container", "shared_name"):
        options[field] = chance.choice(REALS if isinstance(old, float) else NUMBERS)


def change_operator(chance, graph, _):
    at = chance.randrange(len(graph.operators))
    graph.operators[at] = (chance.choice(list(OPERATORS)), *graph.operators[at][1:3], {})


CHANGES = [
    *[change_shape, change_data, change_option, change_quantization] * 2,
    *[change_extent_everywhere, change_type, change_role, change_operands, change_operator],
]


def spoil(model, chance):
    for _ in range(chance.choice([1, 1, 2, 3])):
        graph = chance.choice([model.main, *model.graphs])
        # Not every graph has what a change needs.
        with contextlib.suppress(IndexError, ValueError):
            chance.choice(CHANGES)(chance, graph, chance.choice(graph.tensors))
    if chance.random() < 0.7:
        # A rank of 0 stands for an unknown one, so the lowering cannot disagree with it.
        for _, _, outputs, _ in model.main.operators:
            for tensor in filter(None, outputs):
                tensor.shape = ()


def tflite_seeds(rounds=range(60)):
    """For each operator, a model in each round. Two in three are spoiled."""
    for turn in rounds:
        for name in NAMES:
            model = random_model(name, turn)[0].model
            chance = random.Random(f"{name} {turn}")
            with np.errstate(all="ignore"):
                if chance.random() < 2 / 3:
                    spoil(model, chance)
                yield bytes(model)
