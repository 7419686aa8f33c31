"""Compile a model and build its C as a shared library."""

import ctypes
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.environment import CACHE, fresh_folder


@dataclass
class Built:
    library: ctypes.CDLL
    folder: Path
    weights: Path
    compile_seconds: float
    build_seconds: float

    def __str__(self) -> str:
        return (
            f"{self.weights.stat().st_size / 1e6:.1f} MB of weights; {self.compile_seconds:.0f} s "
            f"to compile and {self.build_seconds:.0f} s to build, of CPU time"
        )


def children_seconds(command: Sequence[object]) -> float:
    def used() -> float:
        return os.times().children_user + os.times().children_system

    start = used()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return used() - start


def build(tool: Path, model: Path, name: str, flags: list[str], more: Sequence[object]) -> Built:
    """`more` goes to the C compiler."""
    folder = fresh_folder(CACHE / "work" / model.parent.name)
    command = [tool, "compile", model, "--name", name, "--weights=file", "-o", folder, *flags]
    compile_seconds = children_seconds(command)
    library = folder / "model.so"
    cc = [os.environ.get("CC", "cc"), "-O2", "-march=native", "-fopenmp", "-fPIC", "-shared"]
    build_seconds = children_seconds(
        [*cc, f"-I{folder}", *folder.glob("*.c"), *more, "-lm", "-o", library]
    )
    weights = folder / f"{name}.weights"
    return Built(ctypes.CDLL(str(library)), folder, weights, compile_seconds, build_seconds)
