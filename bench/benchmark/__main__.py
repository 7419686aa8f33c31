"""Race tosa2c's generated code against other runtimes, on the same models and inputs."""

import argparse
import json
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Collection
from fnmatch import fnmatch
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from . import report
from .cases import SETS, Case, built_in, case_folders_below
from .environment import BENCH, CACHE, python_with
from .race import race
from .sides import SIDES, Settings

PEER_PACKAGES = ("ai-edge-litert", "onnxruntime", "iree-base-compiler")


def names_among(choices: Collection[str], text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(choices):
        raise argparse.ArgumentTypeError(f"no {min(unknown)!r}; choose from {', '.join(choices)}")
    return text.split(",")


def thread_counts(text: str) -> list[int]:
    return [int(count) for count in text.split(",")]


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "bench/run", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    set_list, side_list = partial(names_among, SETS), partial(names_among, SIDES)
    add("patterns", nargs="*", default=["*"], metavar="MODEL", help="a name, or one like '*_int8'")
    add("--sets", type=set_list, default="classifiers,families", help=",".join(SETS))
    add("--models", type=Path, action="append", metavar="DIR", help="take the cases below DIR")
    add("--pretrained", action="store_true", help="add that set (installs 6 GB)")
    add("--sides", type=side_list, default="tosa2c,litert,onnxruntime", help=",".join(SIDES))
    add("--threads", type=thread_counts, default="1", help="one count, or several like 1,2")
    add("--seconds", type=float, default=3, help="how long to time each model")
    add("--tool", type=Path, default=BENCH.parent / "build" / "tosa2c", help="the tosa2c to use")
    add("--target", default="native", help="tosa2c's target")
    add(
        "--flags", default="", help="more options for tosa2c compile, as --flags='--strategy naive'"
    )
    add("--cc", default="cc", help="the C compiler")
    add("--cflags", default="-O2 -march=native", help="its options; threads add -fopenmp")
    add("--json", type=Path, metavar="FILE", help="write the results, with every sample")
    add("--svg", type=Path, metavar="FILE", help="write a chart")
    return parser


def select_cases(args: argparse.Namespace) -> list[tuple[str, Callable[[], Case]]]:
    """Return the set of each wanted case, and what makes the case."""

    def wanted(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in args.patterns)

    if args.models:
        found = [(str(top), folder) for top in args.models for folder in case_folders_below(top)]
        return [(top, partial(Case, folder)) for top, folder in found if wanted(folder.name)]
    return [
        (group, partial(built_in, name, args.tool.resolve()))
        for group in dict.fromkeys(args.sets + ["pretrained"] * args.pretrained)
        for name in SETS[group]
        if wanted(name)
    ]


def measure_peaks(tool: Path, cpu: str) -> dict[str, float]:
    """Return the best multiply-accumulate rates that `tosa2c bench` has seen on this CPU."""
    options = "--layers --target=native --strategy=auto --threads=1 --rounds=1 --format=json"
    command = [str(tool), "bench", str(built_in("empty_f32", tool).compiled), *options.split()]
    peaks = json.loads(subprocess.check_output(command))["peaks"]
    rates = {peak["name"]: peak["rate"] for peak in peaks if peak["unit"] == "products"}
    now = {"f32": rates["f32"], "int8": max(rates.values())}
    record = CACHE / "peak.json"
    known = json.loads(record.read_text()) if record.exists() else {}
    known[cpu] = best = {kind: max(now[kind], known.get(cpu, {}).get(kind, 0)) for kind in now}
    record.write_text(json.dumps(known))
    return best


def describe_setup(args: argparse.Namespace) -> dict[str, Any]:
    cpu = re.search(r"Model name:\s*(.*)", subprocess.check_output(["lscpu"], text=True))
    compiler = subprocess.check_output([*shlex.split(args.cc), "--version"], text=True)
    return {
        "cpu": cpu[1] if cpu else platform.machine(),
        "cc": f"{compiler.splitlines()[0]} {args.cflags}",
        "tosa2c": f"--target={args.target} {args.flags}".strip(),
        "peers": ", ".join(
            f"{d.name} {d.version}" for d in distributions() if d.name in PEER_PACKAGES
        ),
    }


def main() -> int:
    parser = argument_parser()
    args = parser.parse_intermixed_args()
    if not args.tool.is_file():
        parser.error(f"no tosa2c at {args.tool}: build it, or name it with --tool")
    if not (cases := select_cases(args)):
        known = (f"{group}: {' '.join(names)}" for group, names in SETS.items())
        parser.error("\n".join(["no such model in the chosen --sets, which may be", *known]))
    if "iree" in args.sides:
        python_with("peers", BENCH / "requirements-iree.txt")
    setup = describe_setup(args)
    peaks = measure_peaks(args.tool.resolve(), setup["cpu"])
    print(*(f"{key}: {value}" for key, value in setup.items()), sep="\n")
    print(
        "peak of one core, GMAC/s:", *(f"{kind} {peak / 1e9:.0f}" for kind, peak in peaks.items())
    )
    print("\n" + report.heading(args.sides))

    rows = []
    for group, make in cases:
        case = make()
        macs, peak = case.count_macs(), peaks["f32" if case.kind in ("f32", "f16") else "int8"]
        for threads in args.threads:
            tool = args.tool.resolve()
            settings = Settings(tool, args.target, threads, args.cc, args.cflags, args.flags)
            timings = race(case, args.sides, settings, args.seconds)
            rows.append(report.Row(group, case.name, case.kind, threads, macs, peak, timings))
            print(report.table_line(rows[-1]), flush=True)
    print("", *report.summary(rows), sep="\n")
    if args.json:
        args.json.write_text(report.as_json(rows, setup))
    if args.svg:
        args.svg.write_text(report.as_svg(rows))
    return int("tosa2c" in args.sides and any("tosa2c" not in row.seconds for row in rows))


if __name__ == "__main__":
    sys.exit(main())
