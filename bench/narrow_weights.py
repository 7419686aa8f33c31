#!/usr/bin/env python3
"""Time a matrix-vector product whose 16 Mi weights are stored in each width, against f32.

    bench/narrow_weights.py [--tool build/tosa2c] [-- FLAGS FOR `tosa2c bench`]

As exporters write it, the graph casts the weights to f32, scales them, and transposes them.
"""

import argparse
import json
import math
import random
import subprocess
import tempfile
from pathlib import Path

WIDTH = 4096
ROUNDS = 3
# The stored type, and how many weights share a scale.
FORMS = [("f32", 0), ("bf16", 0), ("f16", 0), ("i8", WIDTH), ("i8", 32), ("i4", WIDTH), ("i4", 32)]
STORED_BYTES = {"f32": 4, "bf16": 2, "f16": 2, "i8": 1, "i4": 1}
# Floats stay finite and normal.
BYTE_VALUES = {"i4": range(16), "i8": range(256)}


def tensor(elem: str, *shape: int) -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{elem}>"


def constant(name: str, elem: str, *shape: int) -> str:
    count = STORED_BYTES[elem] * math.prod(shape)
    values = BYTE_VALUES.get(elem, range(0x38, 0x40))
    table = bytes(values[byte % len(values)] for byte in range(256))
    digits = random.Random(0).randbytes(count).translate(table).hex()
    kind = tensor(elem, *shape)
    return f'%{name} = "tosa.const"() <{{values = dense<"0x{digits}"> : {kind}}}> : () -> {kind}'


def model(elem: str, block: int) -> str:
    shape = (WIDTH, WIDTH // block, block) if block else (1, WIDTH, WIDTH)
    blocks, matrix = tensor("f32", *shape), tensor("f32", 1, WIDTH, WIDTH)
    row, point = tensor("f32", 1, 1, WIDTH), tensor("f32", 1)
    lines = [f"func.func @main(%x: {row}) -> {row} {{", constant("stored", elem, *shape)]
    last = "%stored"

    def apply(op: str, operands: str, types: str, result: str) -> None:
        nonlocal last
        lines.append(f"%{len(lines)} = tosa.{op} {last}{operands} : ({types}) -> {result}")
        last = f"%{len(lines) - 1}"

    if elem == "i4":
        apply("cast", "", tensor(elem, *shape), tensor("i8", *shape))
        elem = "i8"
    if elem != "f32":
        apply("cast", "", tensor(elem, *shape), blocks)
    if block:
        shift, extents = tensor("i8", 1), f"dense<[1, {WIDTH}, {WIDTH}]> : tensor<3xindex>"
        lines.append(constant("scales", "f32", *shape[:2], 1))
        lines.append(f'%shift = "tosa.const"() <{{values = dense<0> : {shift}}}> : () -> {shift}')
        lines.append(f"%shape = tosa.const_shape {{values = {extents}}} : () -> !tosa.shape<3>")
        apply(
            "mul", ", %scales, %shift", f"{blocks}, {tensor('f32', *shape[:2], 1)}, {shift}", blocks
        )
        apply("reshape", ", %shape", f"{blocks}, !tosa.shape<3>", matrix)
    apply("transpose", " {perms = array<i32: 0, 2, 1>}", matrix, matrix)
    lines.append(f'%zero = "tosa.const"() <{{values = dense<0.0> : {point}}}> : () -> {point}')
    last = f"%x, {last}"
    apply("matmul", ", %zero, %zero", f"{row}, {matrix}, {point}, {point}", row)
    return "\n".join([*lines, f"return {last} : {row} }}"])


def seconds(tool: Path, path: Path, flags: list[str]) -> float:
    options = ["--strategy=auto", "--threads=1", "--weights=file", "--format=json", *flags]
    report = subprocess.run([tool, "bench", path, *options], check=True, stdout=subprocess.PIPE)
    return float(min(json.loads(report.stdout)["results"][0]["samples"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path(__file__).parent.parent / "build/tosa2c")
    parser.add_argument("flags", nargs="*")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{elem}_{block}.mlir") for elem, block in FORMS]
        for path, form in zip(paths, FORMS, strict=True):
            path.write_text(model(*form))
        rounds = [[seconds(args.tool, path, args.flags) for path in paths] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    print("| Weights | For each scale | Microseconds | Speed over f32 |\n|---|--:|--:|--:|")
    for (elem, block), time in zip(FORMS, best, strict=True):
        print(f"| {elem} | {block or ''} | {time * 1e6:,.0f} | {best[0] / time:.2f} |")


if __name__ == "__main__":
    main()
