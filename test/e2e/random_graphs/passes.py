"""The passes that rewrite TOSA into what the interpreter still runs."""

import random

TOSA_PASSES = (
    "canonicalize",
    "cse",
    "drop-zero-filters",
    "inline",
    "symbol-dce",
    "repair-departures",
    "tosa-arith-const-to-tosa-const",
    "tosa-convert-integer-type-to-signless",
    "tosa-infer-shapes",
    "tosa-layerwise-constant-fold",
    "tosa-make-broadcastable",
    "tosa-optional-decompositions",
    "tosa-reduce-transposes",
    "tosa-to-arith",
    "tosa-to-scf",
)

# These keep the results only of graphs whose values fit in 32 bits.
NARROWING_PASSES = (
    "tosa-narrow-f64-to-f32",
    "tosa-narrow-f64-to-f32=aggressive-rewrite",
    "tosa-narrow-i64-to-i32",
    "tosa-narrow-i64-to-i32=aggressive-rewrite",
)


def random_order(seed: int, *, narrowing: bool = False) -> list[str]:
    chooser = random.Random(seed)
    passes = TOSA_PASSES + NARROWING_PASSES if narrowing else TOSA_PASSES
    return chooser.choices(passes, k=chooser.randint(2, 2 * len(passes)))
