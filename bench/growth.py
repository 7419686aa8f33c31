#!/usr/bin/env python3
"""Measure how the compiler's time and memory grow with the model, and race MLIR on a chain.

    bench/growth.py [--tool build/tosa2c] [--scale 1] [FAMILY...]

Each family of models is compiled at one size and at ten times that. Times are the least processor
time of a few runs. Needs only the standard library; the race needs mlir-opt-22.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

T = "tensor<16xi32>"
BINARY_OPS = ["add", "maximum", "bitwise_xor", "sub", "minimum"]
ZERO = '%zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>'
MLIR_PIPELINE = ["--tosa-attach-target=profiles=pro_int,pro_fp", "--tosa-to-linalg-pipeline"]


def binary(result: str, index: int, a: str, b: str) -> str:
    return f"{result} = tosa.{BINARY_OPS[index % len(BINARY_OPS)]} {a}, {b} : ({T}, {T}) -> {T}"


def constant(result: str, tensor: str, data: bytes) -> str:
    values = f'dense<"0x{data.hex()}"> : {tensor}'
    return f'{result} = "tosa.const"() <{{values = {values}}}> : () -> {tensor}'


def chain(ops: int) -> Iterator[str]:
    yield f"func.func @main(%0: {T}, %y: {T}) -> {T} {{"
    for i in range(ops):
        yield binary(f"%{i + 1}", i, f"%{i}", "%y")
    yield f"return %{ops} : {T} }}"


def wide(ops: int) -> Iterator[str]:
    """Half of the ops make tensors, all alive at once, which the other half take in reverse."""
    half = ops // 2
    yield f"func.func @main(%0: {T}, %y: {T}) -> {T} {{"
    for i in range(half):
        yield binary(f"%{i + 1}", i, f"%{i}", "%y")
    for i in range(half):
        yield binary(f"%{half + i + 1}", i, f"%{half + i}", f"%{half - i - 1}")
    yield f"return %{2 * half} : {T} }}"


def functions(count: int) -> Iterator[str]:
    for i in range(count):
        name = "@main" if i == count - 1 else f"private @f{i}"
        yield f"func.func {name}(%x: {T}, %y: {T}) -> {T} {{"
        if i:
            yield f"%0 = call @f{i - 1}(%x, %y) : ({T}, {T}) -> {T}"
        yield binary("%1", i, "%0" if i else "%x", "%y")
        yield f"return %1 : {T} }}"


def dense_layers(count: int, width: int) -> Iterator[str]:
    row, sums = f"tensor<1x4x{width}xi8>", f"tensor<1x4x{width}xi32>"
    matrix, zero = f"tensor<1x{width}x{width}xi8>", "tensor<1xi8>"
    generator = random.Random(0)
    yield f"func.func @main(%0: {row}) -> {row} {{"
    yield ZERO
    for i in range(count):
        yield constant(f"%w{i}", matrix, generator.randbytes(width * width))
        yield f"%t{i} = tosa.transpose %w{i} {{perms = array<i32: 0, 2, 1>}}"
        yield f"  : ({matrix}) -> {matrix}"
        yield f"%s{i} = tosa.matmul %{i}, %t{i}, %zero, %zero"
        yield f"  : ({row}, {matrix}, {zero}, {zero}) -> {sums}"
        yield f"%{i + 1} = tosa.cast %s{i} : ({sums}) -> {row}"
    yield f"return %{count} : {row} }}"


FAMILIES: dict[str, tuple[Callable[[int], Iterator[str]], int, str]] = {
    "chain": (chain, 100_000, "ops"),
    "wide": (wide, 100_000, "ops"),
    "functions": (functions, 100_000, "functions"),
    "layers": (lambda count: dense_layers(count, 16), 5_000, "layers"),
    "weights": (lambda megabytes: dense_layers(megabytes, 1024), 20, "MiB"),
}


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"

    def over(self, other: "Cost") -> str:
        time, memory = self.seconds / other.seconds, self.mebibytes / other.mebibytes
        return f"{time:.1f}x time, {memory:.1f}x memory"


def measure(command: list[str | Path], runs: int) -> Cost:
    costs = []
    for _ in range(runs):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)


def write_model(folder: Path, lines: Iterator[str]) -> Path:
    path = folder / "model.mlir"
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


def race(tool: Path, folder: Path, ops: int) -> None:
    if not shutil.which("mlir-opt-22"):
        print("mlir-opt-22 is not installed: no race")
        return
    arguments: list[str | Path] = [write_model(folder, chain(ops)), *MLIR_PIPELINE]
    ours, theirs = measure([tool, "opt", *arguments], 3), measure(["mlir-opt-22", *arguments], 1)
    print(f"race       {ops} ops: tosa2c {ours}; mlir-opt-22 {theirs}: {theirs.over(ours)}")


def grow(tool: Path, folder: Path, name: str, scale: float) -> None:
    generate, size, unit = FAMILIES[name]
    size = int(size * scale)
    small, large = (
        measure([tool, "compile", write_model(folder, generate(n)), "-o", folder / "c"], 3)
        for n in (size // 10, size)
    )
    print(f"{name:10} {size} {unit}: {large}; a tenth: {small}: {large.over(small)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tool", type=Path, default=Path(__file__).parent.parent / "build/tosa2c")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("families", nargs="*", help=f"of: race, {', '.join(FAMILIES)}")
    options = parser.parse_args()
    for name in options.families or ["race", *FAMILIES]:
        with tempfile.TemporaryDirectory() as folder:
            if name == "race":
                race(options.tool, Path(folder), int(100_000 * options.scale))
            elif name in FAMILIES:
                grow(options.tool, Path(folder), name, options.scale)
            else:
                parser.error(f"unknown family {name!r}")


if __name__ == "__main__":
    main()
