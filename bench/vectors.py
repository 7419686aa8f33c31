#!/usr/bin/env python3
"""Compare the targets for RISC-V's vectors and WebAssembly's SIMD with scalar code.

    bench/vectors.py kws=KWS.tflite vww=VWW.tflite resnet8=RESNET.tflite ad=AD.tflite

RISC-V's figures are instructions under QEMU, and WebAssembly's are microseconds under Node. Needs
the packages of test/firmware/packages.txt.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from firmware import count, parser_of_models

# The scalar code has the same FPU as the rest.
RISCV = {
    "rv32": ["--cflags=-march=rv32imafc -mabi=ilp32f"],
    "rv32v": [],
    "rv64v": [],
}
WASM = {"scalar": [], "wasm32": ["-msimd128"]}
EXPORTS = """#include "m.h"
static _Alignas(M_WORKSPACE_ALIGN) char workspace[M_WORKSPACE_BYTES + 1];
static _Alignas(8) unsigned char x[M_IN0_BYTES], y[M_OUT0_BYTES];
int run(void) { return m_run(workspace, (void *)x, (void *)y); }
void fill(void) { for (unsigned i = 0; i < sizeof x; i++) x[i] = i * 37 % 29 + 32; }
"""


def instructions(tool: Path, model: str) -> dict[str, float]:
    return {
        target: count(tool, model, f"--target={target}", *flags) for target, flags in RISCV.items()
    }


def build_module(tool: Path, model: str, target: str, folder: Path) -> Path:
    subprocess.check_output(
        [tool, "compile", model, f"--target={target}", "--name=m", "-o", folder]
    )
    (folder / "exports.c").write_text(EXPORTS)
    clang = ["clang-19", "--target=wasm32-wasi", "-O2", *WASM[target], "-nostartfiles"]
    link = ["-Wl,--no-entry,--export=run,--export=fill", "-o", f"{folder}/m.wasm"]
    subprocess.run([*clang, *link, *folder.glob("*.c")], check=True)
    return folder / "m.wasm"


def microseconds(tool: Path, model: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        modules = [build_module(tool, model, target, Path(folder, target)) for target in WASM]
        race = ["node", "--no-liftoff", str(Path(__file__).with_name("race_modules.mjs"))]
        return dict(zip(WASM, json.loads(subprocess.check_output([*race, *modules])), strict=True))


MACHINES: dict[str, Callable[[Path, str], dict[str, float]]] = {
    "riscv": instructions,
    "wasm": microseconds,
}


def print_table(machine: str, figures: dict[str, dict[str, float]]) -> None:
    """The first target is the scalar one, of which the others get their share."""
    print(f"\n| {machine} | {' | '.join(figures)} |\n|---|{'--:|' * len(figures)}")
    scalar, *others = next(iter(figures.values()))
    print(f"| `{scalar}` | {' | '.join(f'{own[scalar]:,.0f}' for own in figures.values())} |")
    for target in others:
        cells = (
            f"{own[target]:,.0f} ({own[target] / own[scalar]:.2f})" for own in figures.values()
        )
        print(f"| `{target}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = parser_of_models(__doc__)
    parser.add_argument("--machine", action="append", choices=MACHINES)
    options = parser.parse_args()
    if not options.models:
        parser.error("give NAME=MODEL")
    for machine in options.machine or MACHINES:
        measure = MACHINES[machine]
        print_table(
            machine, {name: measure(options.tool.resolve(), path) for name, path in options.models}
        )


if __name__ == "__main__":
    main()
