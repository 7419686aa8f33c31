#!/usr/bin/env python3
"""Race mlir-opt-22 at reading one constant of 100 MB, in each way that MLIR stores it.

Both tools read and verify the file and print it with the constant elided. Times are the least
processor time of three runs, and memory is the peak resident size.
"""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

from growth import measure

MEGABYTES = 100
TENSOR = f"tensor<{MEGABYTES * 10**6 // 4}xi32>"
ELIDE = "--mlir-elide-elementsattrs-if-larger=16"


def function(values: str) -> str:
    constant = f'"tosa.const"() <{{values = {values} : {TENSOR}}}> : () -> {TENSOR}'
    return f"func.func @main() -> {TENSOR} {{\n%0 = {constant}\nreturn %0 : {TENSOR}\n}}\n"


RESOURCES = '{-# dialect_resources: {builtin: {w: "0x04000000DIGITS"}} #-}'
MODELS = {
    "dense": function('dense<"0xDIGITS">'),
    "resource": function("dense_resource<w>") + RESOURCES,
}


def write_model(path: Path, model: str) -> None:
    """In pieces, since a child's peak memory counts that of this process."""
    before, after = model.split("DIGITS")
    with path.open("w") as file:
        file.write(before)
        file.writelines(random.Random(i).randbytes(10**6).hex().upper() for i in range(MEGABYTES))
        file.write(after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path(__file__).parent.parent / "build/tosa2c")
    tool = parser.parse_args().tool
    with tempfile.TemporaryDirectory() as folder:
        text, bytecode = Path(folder, "text"), Path(folder, "bytecode")
        for name, model in MODELS.items():
            write_model(text, model)
            subprocess.run(["mlir-opt-22", text, "--emit-bytecode", "-o", bytecode], check=True)
            for path in (text, bytecode):
                ours = measure([tool, "opt", path, ELIDE], 3)
                theirs = measure(
                    ["mlir-opt-22", path, ELIDE, "--mlir-elide-resource-strings-if-larger=16"], 3
                )
                print(
                    f"{name}, {path.name}: tosa2c {ours}; mlir-opt-22 {theirs}: {theirs.over(ours)}"
                )


if __name__ == "__main__":
    main()
