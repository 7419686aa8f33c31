#!/usr/bin/env python3
"""Measure the peak memory of compiling a large model, as a multiple of its weights.

    bench/large_models.py [--tool build/tosa2c] [--megabytes 500] [-- FLAGS FOR `tosa2c compile`]

The models are chains of products with transposed weights, as exporters write them: one matrix or
many, in f32 or int8. Each is read in every way that MLIR stores it, and compiled with embedded
weights and with a weight file. Needs only the standard library; bytecode needs mlir-opt-22.
"""

import argparse
import itertools
import math
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from growth import measure

ELEMENT_BYTES = {"f32": 4, "i8": 1}
PIECE_BYTES = 1 << 20
# Clears one bit of each byte, so that no f32 is infinite or NaN.
FINITE = bytes(byte & 0xBF for byte in range(256))


def digits(count: int, seed: int) -> Iterator[str]:
    """In pieces, since a child's peak memory counts that of this process."""
    generator = random.Random(seed)
    for done in range(0, count, PIECE_BYTES):
        yield generator.randbytes(min(PIECE_BYTES, count - done)).translate(FINITE).hex()


def model(elem: str, layers: int, width: int, in_resources: bool) -> Iterator[str]:
    row, matrix = f"tensor<1x4x{width}x{elem}>", f"tensor<1x{width}x{width}x{elem}>"
    sums, point = row.replace("xi8", "xi32"), f"tensor<1x{elem}>"
    size = width * width * ELEMENT_BYTES[elem]
    zero = "0" if elem == "i8" else "0.0"
    yield f"func.func @main(%0: {row}) -> {row} {{\n"
    yield f'%zero = "tosa.const"() <{{values = dense<{zero}> : {point}}}> : () -> {point}\n'
    for i in range(layers):
        yield f'%w{i} = "tosa.const"() <{{values = '
        if in_resources:
            yield f"dense_resource<w{i}>"
        else:
            yield from itertools.chain(['dense<"0x'], digits(size, i), ['">'])
        yield f" : {matrix}}}> : () -> {matrix}\n"
        yield f"%t{i} = tosa.transpose %w{i} {{perms = array<i32: 0, 2, 1>}}"
        yield f" : ({matrix}) -> {matrix}\n"
        yield f"%s{i} = tosa.matmul %{i}, %t{i}, %zero, %zero"
        yield f" : ({row}, {matrix}, {point}, {point}) -> {sums}\n"
        yield f"%{i + 1} = tosa.{'cast' if elem == 'i8' else 'abs'} %s{i} : ({sums}) -> {row}\n"
    yield f"return %{layers} : {row} }}\n"
    if in_resources:
        yield "{-# dialect_resources: {builtin: {"
        for i in range(layers):
            yield f'{"," if i else ""}\nw{i}: "0x04000000'
            yield from itertools.chain(digits(size, i), ['"'])
        yield "}} #-}\n"


def write_forms(folder: Path, text: Iterator[str]) -> list[Path]:
    paths = [folder / "text"]
    with paths[0].open("w") as file:
        file.writelines(text)
    if shutil.which("mlir-opt-22"):
        paths.append(folder / "bytecode")
        subprocess.run(["mlir-opt-22", paths[0], "--emit-bytecode", "-o", paths[1]], check=True)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tool", type=Path, default=Path(__file__).parent.parent / "build/tosa2c")
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--layers", type=int, action="append", help="default: 1 and 100")
    parser.add_argument("flags", nargs="*", help="for `tosa2c compile`, after --")
    options = parser.parse_args()
    cases = itertools.product(ELEMENT_BYTES, options.layers or (1, 100), ("dense", "resource"))
    for elem, layers, constants in cases:
        width = math.isqrt(options.megabytes * 10**6 // layers // ELEMENT_BYTES[elem]) // 16 * 16
        mebibytes = layers * width * width * ELEMENT_BYTES[elem] / 2**20
        with tempfile.TemporaryDirectory() as folder:
            paths = write_forms(Path(folder), model(elem, layers, width, constants == "resource"))
            for path, place in itertools.product(paths, ("embed", "file")):
                flags = ["-o", f"{folder}/{place}", f"--weights={place}", *options.flags]
                cost = measure([options.tool, "compile", path, *flags], 1)
                shutil.rmtree(Path(folder, place))
                name = f"{layers} x {elem}, {constants}, {path.name}, {place}:"
                print(f"{name:38} {cost}, {cost.mebibytes / mebibytes:.2f} times", flush=True)


if __name__ == "__main__":
    main()
