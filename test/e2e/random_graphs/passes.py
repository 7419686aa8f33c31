"""The passes that rewrite TOSA into what the interpreter still runs."""

import random

TOSA_PASSES = (
    "canonicalize",
    "cse",
    "drop-zero-filters",
    "inline",
    "symbol-dce",
    "repair-departures",
    "tosa-convert-integer-type-to-signless",
    "tosa-infer-shapes",
    "tosa-layerwise-constant-fold",
    "tosa-make-broadcastable",
    "tosa-optional-decompositions",
    "tosa-reduce-transposes",
    "tosa-to-arith",
)


def random_order(seed: int) -> list[str]:
    chooser = random.Random(seed)
    return chooser.choices(TOSA_PASSES, k=chooser.randint(2, 2 * len(TOSA_PASSES)))
