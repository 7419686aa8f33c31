"""Check that includes point one way: a folder takes headers only from those that it builds on."""

import re
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Folders as includes spell them. One that is not listed belongs to its parent.
BUILDS_ON = {
    "runtime": "",
    "support": "",
    "ir": "support runtime",
    "tosa": "ir",
    "tflite": "ir",
    "onnx": "ir",
    "target": "ir",
    "loops": "target",
    "loops/analysis": "loops",
    "import": "tosa tflite onnx loops",
    "emit": "loops",
    "execute": "emit",
    "passes": "tosa loops/analysis",
    "passes/entry": "passes",
    "passes/tosa": "passes",
    "passes/frontend": "passes/tosa passes/entry",
    "passes/tflite": "passes/frontend tflite",
    "passes/state": "passes/frontend",
    "passes/stream": "passes/state",
    "passes/split": "passes/stream",
    "passes/qdq": "passes/frontend",
    "passes/onnx": "passes/qdq onnx",
    "passes/lower": "passes",
    "passes/fuse": "passes",
    "passes/quantized": "passes",
    "passes/verify": "passes",
    "passes/codegen": "passes",
    "passes/schedule": "passes/codegen",
    "passes/memory": "passes/schedule",
    "passes/contraction": "passes/schedule",
    "passes/strategies": "passes/contraction",
    "api": "import execute passes/entry passes/memory passes/strategies",
    "views": "",
    "cli": "support views",
    "python": "views",
}
# They seal again what they make, or write it into the weight file.
MAY_UNSEAL = {
    "compiler/emit/weights.c",
    "compiler/loops/analysis/table.c",
    "compiler/tosa/interpret/evaluate.c",
    "compiler/tosa/interpret/run.c",
}


@cache
def visible_from(folder):
    return {folder}.union(*map(visible_from, BUILDS_ON[folder].split()))


def folder_of(path):
    return next((str(parent) for parent in Path(path).parents if str(parent) in BUILDS_ON), None)


def wrong_includes():
    for top in ("compiler", "passes"):
        for path in sorted((ROOT / top).rglob("*.[ch]")):
            name = path.relative_to(ROOT)
            own = folder_of(str(name).removeprefix("compiler/"))
            for number, line in enumerate(path.read_text().splitlines(), 1):
                header = re.match(r'#include "(.*/.*)"', line)
                if header and header[1] == "ir/unseal.h" and str(name) not in MAY_UNSEAL:
                    yield f"{name}:{number}: error: only table_make() opens sealed constants"
                if header and (not own or folder_of(header[1]) not in visible_from(own)):
                    yield f"{name}:{number}: error: {own} does not build on {header[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(wrong_includes()) or 0)
