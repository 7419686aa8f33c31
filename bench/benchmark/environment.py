"""Where the benchmark keeps what it installs and builds. Needs only the standard library."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("TOSA2C_BENCH_CACHE", BENCH.parent / "build-bench")).resolve()


def fresh_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def python_with(name: str, requirement_files: list[str]) -> Path:
    """Return the interpreter of the named virtual environment, once it has these packages."""
    folder = CACHE / f"venv-{name}"
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    for file in requirement_files:
        wanted, installed = (BENCH / file).read_text(), folder / file
        if not installed.exists() or installed.read_text() != wanted:
            print(f"installing into {folder}:", *wanted.split(), file=sys.stderr)
            subprocess.run([python, "-m", "pip", "install", "-qr", BENCH / file], check=True)
            installed.write_text(wanted)
    return python
