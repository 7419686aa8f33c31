"""Where the benchmark keeps what it installs and builds. Needs only the standard library."""

import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from functools import partial
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("TOSA2C_BENCH_CACHE", BENCH.parent / "build-bench")).resolve()


def fresh_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def python_with(name: str, requirements: Path) -> Path:
    """Return the interpreter of the named virtual environment, once it has these packages."""
    folder = CACHE / f"venv-{name}"
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    wanted, installed = requirements.read_text(), folder / requirements.name
    if not installed.exists() or installed.read_text() != wanted:
        print(f"installing into {folder}:", *wanted.split(), file=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", "-qr", requirements], check=True)
        installed.write_text(wanted)
    return python


def exported(name: str, export: Callable[[Path], object]) -> Path:
    """Return the folder of a model, which `export` fills on first use."""
    folder = CACHE / "models" / name
    if not folder.exists():
        draft = fresh_folder(folder.with_suffix(".draft"))
        export(draft)
        draft.rename(folder)
    return folder


def run_with_torch(script: Path, *arguments: str | Path) -> None:
    python = python_with("pretrained", BENCH / "requirements-pretrained.txt")
    subprocess.run([python, script, *arguments], check=True)


def pretrained(name: str) -> Path:
    return exported(name, partial(run_with_torch, BENCH / "pretrained.py", name))


def torch_onnx(network: str) -> Path:
    return exported(f"torch_{network}", partial(run_with_torch, BENCH / "torch_onnx.py", network))
