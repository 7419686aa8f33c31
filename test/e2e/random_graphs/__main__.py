"""Compares compiled code, or the result of passes, with the interpreter on random programs."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .graphs import random_graph
from .harness import Check, Harness, compiled, silent, transformed
from .layers import random_layers
from .networks import random_network
from .passes import random_order
from .plans import under_each_plan
from .thin import random_thin_layers
from .violations import random_violations
from .wide import random_wide_graph

MAX_FAILURES = 5
GENERATORS = {
    "graphs": random_graph,
    "layers": random_layers,
    "networks": random_network,
    "thin": random_thin_layers,
    "violations": random_violations,
    "wide": random_wide_graph,
}


def chosen_check(options: argparse.Namespace, seed: int) -> Check:
    if options.passes:
        order = random_order(seed, narrowing=options.kind == "wide")
        return transformed(
            order if options.passes == "random" else options.passes.split(","), options.peer
        )
    if options.silent:
        return silent(options.flags, options.silent)
    if options.plans:
        return under_each_plan(options.flags)
    if options.same_bits:
        return compiled(options.flags, [*options.flags, options.same_bits])
    return compiled(options.flags)


def run_batch(options: argparse.Namespace, first: int) -> str | None:
    seeds = range(first, min(first + options.batch, options.seed + options.count))
    programs = [GENERATORS[options.kind](seed, strict=bool(options.peer)) for seed in seeds]
    return Harness(options.tool.resolve(), chosen_check(options, first)).report(
        programs, options.failures
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="random_graphs", description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/tosa2c"))
    parser.add_argument("--kind", choices=GENERATORS, default="graphs")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument(
        "--batch", type=int, default=20, help="programs that share a module and a C build"
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument(
        "--failures",
        type=Path,
        default=Path("build/failures"),
        help="where failing cases are saved",
    )
    parser.add_argument(
        "--same-bits", metavar="FLAG", help="a flag that must change no bit, such as --threads=1"
    )
    parser.add_argument(
        "--plans", action="store_true", help="under each --optimize, and under tight --max-ram"
    )
    parser.add_argument(
        "--silent",
        action="append",
        metavar="COMPILER",
        help="check instead that this has no warning",
    )
    parser.add_argument("--passes", help="check these passes instead: NAME,NAME or 'random'")
    parser.add_argument("--peer", help="with --passes, an mlir-opt that must accept the result")
    parser.add_argument("flags", nargs="*", help="for `tosa2c run`, after --")
    options = parser.parse_args()

    failed = 0
    firsts = range(options.seed, options.seed + options.count, options.batch)
    with ProcessPoolExecutor(options.jobs) as pool:
        for report in pool.map(partial(run_batch, options), firsts):
            if report:
                failed += 1
                print(f"FAILED: {report}", flush=True)
            if failed == MAX_FAILURES:
                pool.shutdown(cancel_futures=True)
                sys.exit(f"stopped after {failed} failures")
    print(f"{options.count} programs in {len(firsts)} batches; {failed} batches failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
