#!/usr/bin/env python3
"""Compare modelled cycles on Cortex-M with MLPerf Tiny's best published results, and instructions,
RAM and flash with those of TensorFlow Lite Micro and CMSIS-NN.

    bench/firmware.py kws=KWS.tflite vww=VWW.tflite resnet8=RESNET.tflite ad=AD.tflite
    bench/firmware.py --wake-word=SWW.tflite

The models are MLPerf Tiny's int8 ones, or their TOSA. firmware-baseline.json has the other
side's figures and how they were measured. The streaming wake word is compared with itself, on a
whole window and on one new frame. Needs the packages of test/firmware/packages.txt.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

BASELINE = json.loads((Path(__file__).parent / "firmware-baseline.json").read_text())["targets"]
CORES = {
    "cortex-m4": "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    "cortex-m55": "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
}
# The flags of tosa2c, and one of the C compiler that follows -O2.
BUILDS: dict[str, tuple[list[str], str]] = {
    "default": ([], "-O2"),
    "keep-zero-filters": (["--keep-zero-filters"], "-O2"),
    "memory": (["--optimize=memory"], "-O2"),
    "Os": ([], "-Os"),
    "plain-c": ([], "-DTOSA2C_PLAIN_C"),
}
TITLES = {
    "cycles": "Modelled cycles",
    "instructions": "Instructions",
    "ram": "RAM",
    "flash": "Flash",
}


class Figures(NamedTuple):
    cycles: int
    instructions: int
    ram: int
    flash: int
    stack: int


def deepest_stack(graph: str) -> int:
    """Read GCC's call graph. The C library's functions have no frame in it."""
    frames = dict(re.findall(r'node: { title: "([^"]+)" label: "[^"]*\\n(\d+) bytes', graph))
    calls = re.findall(r'edge: { sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def depth(function: str) -> int:
        below = (depth(callee) for caller, callee in calls if caller == function)
        return int(frames.get(function, 0)) + max(below, default=0)

    return max(map(depth, frames))


def link(folder: Path, target: str, level: str) -> tuple[int, int]:
    """Return the flash and the stack of the model alone, with what it takes from the libraries."""
    sources = sorted(path.name for path in folder.glob("*.c"))
    flags = [
        *CORES[target].split(),
        "-O2",
        level,
        "-fcallgraph-info=su",
        "-nostartfiles",
        "-e",
        "m_run",
    ]
    subprocess.run(["arm-none-eabi-gcc", *flags, *sources, "-o", "m.elf"], cwd=folder, check=True)
    sizes = subprocess.check_output(["arm-none-eabi-size", folder / "m.elf"], text=True)
    text, data = map(int, sizes.splitlines()[1].split()[:2])
    return text + data, deepest_stack("".join(path.read_text() for path in folder.glob("*.ci")))


def cycles_and_instructions(tool: Path, *words: str) -> tuple[int, int]:
    """Measure one call, with 0 cycles for a core without a model. A wrong result is an error."""
    bench = ["bench", *words, "--strategy=auto", "--format=json"]
    (result,) = json.loads(subprocess.check_output([tool, *bench]))["results"]
    return result.get("modelled_cycles", 0), int(result["median"])


def count(tool: Path, *words: str) -> int:
    return cycles_and_instructions(tool, *words)[1]


def measure(tool: Path, model: str, target: str, build: str, *more: str) -> Figures:
    flags, level = BUILDS[build]
    common = [model, f"--target={target}", "--io=workspace", "--name=m", *flags, *more]
    with tempfile.TemporaryDirectory() as folder:
        words = ["compile", *common, "--format=json", "-o", folder]
        sizes = json.loads(subprocess.check_output([tool, *words]))
        flash, stack = link(Path(folder), target, level)
    ram = sizes["workspace_bytes"] + sizes["state_bytes"]
    return Figures(*cycles_and_instructions(tool, *common, f"--cflags={level}"), ram, flash, stack)


def print_table(target: str, build: str, figures: dict[str, Figures]) -> None:
    print(f"\n| {target}, {build} | {' | '.join(figures)} | Geometric mean |")
    print("|---|" + "--:|" * (len(figures) + 1))
    for key, title in TITLES.items():
        ours = [getattr(own, key) for own in figures.values()]
        if not all(key in BASELINE[target][name] for name in figures):
            print(f"| {title} | {' | '.join(f'{n:,}' for n in ours)} | |")
            continue
        shares = [n / BASELINE[target][name][key] for n, name in zip(ours, figures, strict=True)]
        cells = (f"{n:,} ({share:.2f})" for n, share in zip(ours, shares, strict=True))
        print(f"| {title} | {' | '.join(cells)} | {geometric_mean(shares):.2f} |")
    print(f"| Stack | {' | '.join(str(own.stack) for own in figures.values())} | |", flush=True)


def print_wake_word(tool: Path, model: str, target: str) -> None:
    whole = measure(tool, model, target, "default")
    hop = measure(tool, model, target, "default", "--stream=in0=1,1")
    print(f"\n| {target}, wake word | A whole window | One hop | Share |\n|---|--:|--:|--:|")
    for title, before, after in zip(TITLES.values(), whole, hop, strict=False):
        print(f"| {title} | {before:,} | {after:,} | {after / before:.3f} |", flush=True)


def named_model(word: str) -> tuple[str, str]:
    name, _, path = word.partition("=")
    if not path:
        raise argparse.ArgumentTypeError("give NAME=MODEL")
    return name, path


def parser_of_models(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tool", type=Path, default=Path("build/tosa2c"))
    parser.add_argument("models", nargs="*", type=named_model, metavar="NAME=MODEL")
    return parser


def main() -> None:
    parser = parser_of_models(__doc__)
    parser.add_argument("--target", action="append", choices=CORES)
    parser.add_argument("--build", action="append", choices=BUILDS)
    parser.add_argument("--wake-word", metavar="MODEL", help="MLPerf Tiny's, to run with --stream")
    options = parser.parse_args()
    models = dict(options.models)
    if not all(name in BASELINE["cortex-m4"] for name in models):
        parser.error(f"give NAME=MODEL, where NAME is one of {', '.join(BASELINE['cortex-m4'])}")
    if not models and not options.wake_word:
        parser.error("give NAME=MODEL or --wake-word")
    for target in options.target or CORES:
        if options.wake_word:
            print_wake_word(options.tool.resolve(), options.wake_word, target)
        for build in (options.build or BUILDS) if models else ():
            if build == "plain-c" and target != "cortex-m4":
                continue
            figures = {
                name: measure(options.tool.resolve(), path, target, build)
                for name, path in models.items()
            }
            print_table(target, build, figures)


if __name__ == "__main__":
    main()
