#!/usr/bin/env python3
"""Count the instructions of MobileNetV2's pointwise int8 layers on both Arm64 targets.

QEMU logs each block of code once as it translates it, and again whenever it runs it. Needs Debian's
gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
"""

import argparse
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

TARGETS = {"aarch64": "armv8.2-a+dotprod", "aarch64-i8mm": "armv8.2-a+dotprod+i8mm"}
# Channels, repeats and the first stride of each stage.
STAGES = [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
MAIN = """#include "m.h"
static _Alignas(64) int8_t workspace[M_WORKSPACE_BYTES + 1], x[M_IN0_COUNT], y[M_OUT0_COUNT];
int main(void) { return m_run(workspace, x, y); }
"""


def pointwise_layers() -> Counter[tuple[int, int, int]]:
    """How often each side of the image comes with each number of channels in and out."""
    side, depth = 112, 16
    layers = [(side, 32, depth)]
    for channels, repeats, stride in STAGES:
        for repeat in range(repeats):
            layers.append((side, depth, 6 * depth))
            side //= 1 if repeat else stride
            layers.append((side, 6 * depth, channels))
            depth = channels
    return Counter([*layers, (side, depth, 1280)])


def model(side: int, depth: int, channels: int) -> str:
    draw = random.Random(0)
    constants = {
        "w": (f"{channels}x1x1x{depth}xi8", f'"0x{draw.randbytes(channels * depth).hex()}"'),
        "bias": (f"{channels}xi32", [draw.randrange(-999, 999) for _ in range(channels)]),
        "scale": (f"{channels}xi32", [draw.randrange(2**30, 2**31) for _ in range(channels)]),
        "shift": (f"{channels}xi8", [draw.randrange(39, 42) for _ in range(channels)]),
        "low": ("1xi8", -128),
        "zero": ("1xi8", 0),
        "none": ("1xi32", 0),
    }
    types = {name: f"tensor<{shape}>" for name, (shape, _) in constants.items()}
    for name, last in (("x", f"{depth}xi8"), ("sums", f"{channels}xi32"), ("y", f"{channels}xi8")):
        types[name] = f"tensor<1x{side}x{side}x{last}>"

    def op(result: str, name: str, operands: str, attrs: str) -> str:
        values = ", ".join(f"%{operand}" for operand in operands.split())
        signature = ", ".join(types[operand] for operand in operands.split())
        return f'%{result} = "tosa.{name}"({values}) {{{attrs}}} : ({signature}) -> {types[result]}'

    window = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
    rounding = (
        "input_unsigned = false, output_unsigned = false, per_channel = true, scale32 = true, "
        "rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>"
    )
    lines = [
        f"func.func @main(%x: {types['x']}) -> {types['y']} {{",
        *(
            op(name, "const", "", f"values = dense<{values}> : {types[name]}")
            for name, (_, values) in constants.items()
        ),
        op("sums", "conv2d", "x w bias low zero", f"acc_type = i32, {window}"),
        op("y", "rescale", "sums scale shift none low", rounding),
        f"return %y : {types['y']} }}",
    ]
    return "\n".join(lines)


def instructions_in_model(log: Iterable[str]) -> int:
    lengths: dict[str, int] = {}
    length = total = 0
    is_inside = False
    for line in log:
        if line.startswith("0x"):
            length += 1
        elif line.startswith("Trace"):
            _, _, block, *_, function = line.split()
            if length:
                lengths[block], length = length, 0
            is_inside = function != "main" and (is_inside or function == "m_run")
            total += lengths[block] if is_inside else 0
    return total


def count(tool: Path, folder: Path, target: str) -> int:
    out = folder / target
    flags = ["--name=m", f"--target={target}", "--threads=1", "-o", str(out)]
    subprocess.run([tool, "compile", folder / "m.mlir", *flags], check=True, capture_output=True)
    (out / "main.c").write_text(MAIN)
    build = ["aarch64-linux-gnu-gcc", "-O2", "-static", f"-march={TARGETS[target]}"]
    subprocess.run([*build, *out.glob("*.c"), "-o", out / "m"], check=True)
    emulator = ["qemu-aarch64", "-cpu", "max", "-d", "in_asm,exec,nochain"]
    subprocess.run([*emulator, "-D", out / "log", out / "m"], check=True)
    with (out / "log").open() as log:
        return instructions_in_model(log)


def row(name: str, dot: int, matrix: int) -> str:
    return f"| {name} | {dot:,} | {matrix:,} | {matrix / dot:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path(__file__).parent.parent / "build/tosa2c")
    tool = parser.parse_args().tool
    totals = [0, 0]
    print(f"| Layer | {' | '.join(TARGETS)} | Ratio |\n|---|--:|--:|--:|")
    for (side, depth, channels), repeats in pointwise_layers().items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "m.mlir").write_text(model(side, depth, channels))
            counts = [count(tool, Path(folder), target) for target in TARGETS]
        totals = [total + repeats * each for total, each in zip(totals, counts, strict=True)]
        print(row(f"{side}x{side}, {depth} to {channels}", *counts), flush=True)
    print(row("all 34", *totals))


if __name__ == "__main__":
    main()
