#!/usr/bin/env python3
"""Compares tosa2c with ONNX Runtime on random nodes, and names each that disagrees.

sweep.py --seeds 0:50                  every operator
sweep.py Resize --seeds 17 --way tcc   one node
"""

import argparse
from collections import Counter

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator
from random_nodes import NAMES, random_node
from running import WAYS, RefusedError, assert_agree, run

onnxruntime.set_default_logger_severity(4)


def feeds(draft):
    return {f"x{i}": x for i, x in enumerate(draft.operands) if isinstance(x, np.ndarray)}


def by_runtime(draft):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(bytes(draft), options).run(None, feeds(draft))


def by_reference(draft):
    return ReferenceEvaluator(onnx.load_from_string(bytes(draft))).run(None, feeds(draft))


def difference(results, expected, steps=0):
    """None if they agree."""
    try:
        assert_agree(results, expected, 1e-4, 2e-5, steps)
    except AssertionError as failure:
        return " ".join(str(failure).split())[:300] or "other outputs"
    return None


def verdict(draft, way):
    """Where ONNX Runtime departs from the specification, the reference implementation decides."""
    try:
        expected = by_runtime(draft)
    except Exception as failure:  # its errors share no other base
        return "no oracle", str(failure)
    if not all(x.size for x in expected):
        return "no oracle", "an output is empty"
    try:
        results = run(bytes(draft), draft.inputs, way)
    except (RefusedError, AssertionError) as failure:
        return "wrong", str(failure)
    said = difference(results, expected, draft.steps)
    if not said:
        return "right", ""
    try:
        return "wrong" if difference(results, by_reference(draft)) else "as the reference", said
    except Exception:  # it lacks many operators and attributes
        return "wrong", said


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--seeds", default="0:20", help="N or FIRST:END")
    parser.add_argument("--way", choices=WAYS, default="interpret")
    given = parser.parse_args()
    first, _, end = given.seeds.partition(":")
    counts = Counter()
    for name in given.names:
        for seed in range(int(first), int(end or int(first) + 1)):
            draft = random_node(name, seed)
            kind, said = verdict(draft, given.way)
            counts[kind] += 1
            if kind != "right":
                shapes = [x.shape for x in draft.inputs]
                print(f"{kind}: {name} --seeds {seed}", draft.opset, shapes, draft.attributes, said)
    print(dict(counts))
    return counts["wrong"] > 0


if __name__ == "__main__":
    raise SystemExit(main())
