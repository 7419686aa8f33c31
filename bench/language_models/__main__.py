import argparse
from pathlib import Path

from benchmark.environment import BENCH

from . import __doc__ as summary
from . import minilm, smollm

RACES = ("int8", "int4", "minilm")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/language", description=summary)
    parser.add_argument("--races", nargs="+", choices=RACES, default=RACES)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5, help="turns of each side; the best counts")
    parser.add_argument("--tool", type=Path, default=BENCH.parent / "build/tosa2c")
    parser.add_argument("--target", default="native")
    options = parser.parse_args()
    # One build serves every count, and it must link OpenMP to be told which.
    flags = [f"--target={options.target}", f"--threads={max(2, *options.threads)}"]
    for race in options.races:
        if race == "minilm":
            minilm.compare(options.tool, flags, options.threads, options.rounds)
        else:
            bits = int(race.removeprefix("int"))
            smollm.compare(options.tool, bits, flags, options.threads, options.rounds)
        print()


main()
