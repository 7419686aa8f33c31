#!/usr/bin/env python3
"""Runs the node tests of the onnx package, and names each that is not right."""

import argparse
import re
import warnings
from collections import Counter
from functools import cache

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from running import WAYS, RefusedError, assert_agree, run

RANDOM = re.compile("bernoulli|training_dropout(?!_zero_ratio)")
SIZED_BY_DATA = {"Compress", "NonMaxSuppression", "NonZero", "Unique"}
SETTINGS = re.compile("scales|roi$|depth|start|limit|delta|.*_hertz|r$")


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def arrays(case):
    return [[as_array(x) for x in side] for side in case.data_sets[0]]


def is_plain(x):
    return isinstance(x, (np.ndarray, np.generic)) and x.size and x.dtype.kind not in "OUS"


@cache
def cases():
    """Those that are not random, and whose inputs and outputs are tensors with elements."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = collect_testcases(None)
    return [
        case
        for case in found
        if not RANDOM.search(case.name)
        and all(is_plain(x) for side in arrays(case) for x in side)
        and all(p.type.HasField("tensor_type") for p in case.model.graph.input)
    ]


def with_known_settings(model, inputs):
    """Makes initializers of the inputs that hold shapes, axes and the like."""
    model = onnx.ModelProto.FromString(model.SerializeToString())
    left = []
    for port, x in zip(model.graph.input, inputs, strict=True):
        if x.ndim < 2 and (x.dtype.kind in "ib" or SETTINGS.match(port.name)):
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(x), port.name))
        else:
            left.append(x)
    return model.SerializeToString(), left


def results_of(case, inputs, way):
    try:
        return run(case.model.SerializeToString(), inputs, way)
    except RefusedError as refusal:
        operators = {node.op_type for node in case.model.graph.node}
        if "depends on the model's data" not in str(refusal) or operators & SIZED_BY_DATA:
            raise
    return run(*with_known_settings(case.model, inputs), way)


def verdict(case, way):
    """Gives `right`, `refused` or `wrong`, and what was said."""
    inputs, expected = arrays(case)
    if case.name.startswith("test_dft_inverse"):
        # Their stored results come from a transform in f32, and have 2e-7 where the answer is 0.
        exact = np.fft.ifft(inputs[0].astype(np.float64) @ [1, 1j], axis=1)
        expected = [np.stack([exact.real, exact.imag], -1).astype(np.float32)]
    # As in the package's own runner, bfloat16 is held to two units of its last place.
    is_coarse = any(x.dtype.name == "bfloat16" for x in expected)
    rtol = max(case.rtol, 2**-6) if is_coarse else case.rtol
    try:
        assert_agree(results_of(case, inputs, way), expected, rtol, case.atol)
    except RefusedError as refusal:
        return "refused", str(refusal).splitlines()[0]
    except AssertionError as failure:
        return "wrong", " ".join(str(failure).split())[:400]
    return "right", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the names")
    parser.add_argument("--way", choices=WAYS, default="interpret")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run one test in N")
    given = parser.parse_args()
    counts = Counter()
    for case in [case for case in cases() if re.search(given.pattern, case.name)][:: given.every]:
        kind, said = verdict(case, given.way)
        counts[kind] += 1
        if kind != "right":
            print(kind, case.name, said, flush=True)
    print(dict(counts))
    return counts["wrong"] > 0


if __name__ == "__main__":
    raise SystemExit(main())
