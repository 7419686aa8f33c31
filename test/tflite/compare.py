#!/usr/bin/env python3
"""Compares tosa2c with TensorFlow Lite Micro on random models.

compare.py --seeds 0:50                          every operator
compare.py CONV_2D MEAN --seeds 0:200            models that start with one of these
compare.py MEAN --seeds 17 --way tcc --keep DIR  one model, with its inputs and results
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent.parent
sys.path.append(str(ROOT / "test" / "e2e"))

from oracles import OracleError, expected  # noqa: E402
from random_models import NAMES, random_model  # noqa: E402

WAYS = {
    "interpret": ["--interpret"],
    "tcc": ["--target=generic", "--cc=tcc"],
    "generic": ["--target=generic"],
    "native": ["--target=native"],
    "cortex-m4": ["--target=cortex-m4"],
    "cortex-m55": ["--target=cortex-m55"],
}
# Of eleven, a prime, so that each type of an operator meets each way.
MIXED_WAYS = ["interpret", "tcc"] * 4 + ["generic", "tcc", "native"]
# Floats may differ by this share of the largest number in the tensor, or of 1.
FLOAT_TOLERANCE = 2e-5


def difference(got, want):
    """None if the two agree."""
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
    if want.dtype.kind == "f":
        largest = np.abs(want[np.isfinite(want)]).max(initial=1)
        wrong = ~np.isclose(got, want, rtol=0, atol=FLOAT_TOLERANCE * largest, equal_nan=True)
    else:
        wrong = got != want
    if not wrong.any():
        return None
    first = tuple(np.argwhere(wrong)[0].tolist())
    most = np.abs(got[wrong].astype(float) - want[wrong]).max()
    return (
        f"differs in {wrong.sum()} of {wrong.size} by up to {most:g}: "
        f"{list(first)} is {got[first]}, not {want[first]}"
    )


def disagreement(tosa2c, folder, model, inputs, wanted, flags, trim=None):
    """Runs tosa2c on the inputs of all calls. None if it gives each call's wanted outputs."""
    (folder / "model.tflite").write_bytes(model)
    command = [tosa2c, "run", "model.tflite", *flags]
    command += [f"--calls={len(wanted)}"] * (len(wanted) > 1)
    for index, values in enumerate(inputs):
        np.save(folder / f"in{index}.npy", values if len(wanted) > 1 else values[0])
        command.append(f"--input=in{index}.npy")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    if done.returncode != 0:
        return f"status {done.returncode}: {done.stderr.strip()[:400]}"
    outputs = [np.load(folder / f"out{index}.npy") for index in range(len(wanted[0]))]
    for call, want in enumerate(wanted):
        got = [values[call, ...] for values in outputs] if len(wanted) > 1 else outputs
        if trim:
            got, want = trim(got), trim(want)
        for index, pair in enumerate(zip(got, want, strict=True)):
            if fault := difference(*pair):
                np.save(folder / f"want{index}.npy", pair[1])
                return f"call {call}: out{index} {fault}"
    return None


def check(tosa2c, folder, name, seed, way="mixed"):
    """None if tosa2c agrees on that model, or else a line that says how it does not."""
    draft, inputs = random_model(name, seed)
    way = MIXED_WAYS[(seed + NAMES.index(name)) % len(MIXED_WAYS)] if way == "mixed" else way
    model = bytes(draft.model)
    chain = " ".join(draft.model.operator_names())
    title = f"{name} --seeds {seed} --way {way} ({draft.graph.inputs[0].type} {chain})"
    try:
        wanted = expected(draft.oracle, model, inputs, len(draft.graph.outputs))
    except OracleError as error:
        return f"{title}: {draft.oracle} does not run it: {error}"
    fault = disagreement(tosa2c, folder, model, inputs, wanted, WAYS[way], draft.trim)
    return fault and f"{title}: {fault}"


def seed_range(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="OPERATOR")
    parser.add_argument("--seeds", type=seed_range, default="0:12", help="N, or FIRST:END")
    parser.add_argument("--way", choices=["mixed", *WAYS], default="mixed")
    parser.add_argument("--keep", type=Path, help="the folder for the last model's files")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no models start with {', '.join(unknown)}")
    tosa2c = Path(os.environ.get("TOSA2C_BUILD", ROOT / "build")).resolve() / "tosa2c"
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.names or NAMES:
            for seed in options.seeds:
                fault = check(tosa2c, folder, name, seed, options.way)
                counts[fault is None] += 1
                if fault:
                    print(fault, flush=True)
    print(f"{counts[True]} agree, {counts[False]} do not")
    return 1 if counts[False] else 0


if __name__ == "__main__":
    sys.exit(main())
