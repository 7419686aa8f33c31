"""Requests to libtosa2c."""

import json
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._errors import Diagnostic, Error, ModelWarning, UsageError

FilePath = str | os.PathLike[str]
Source = FilePath | bytes
Sources = Source | Sequence[FilePath]
Answer = dict[str, Any]

BAD_USAGE, OUT_OF_MEMORY = 2, 3


@contextmanager
def model_paths(model: Sources) -> Iterator[list[str]]:
    if isinstance(model, bytes | bytearray | memoryview):
        with tempfile.TemporaryDirectory(prefix="tosa2c-") as folder:
            path = Path(folder, "model")
            path.write_bytes(model)
            yield [str(path)]
    else:
        files = [model] if isinstance(model, str | os.PathLike) else model
        names = [os.fspath(file) for file in files]
        yield ["./-" if path == "-" else path for path in names]  # and not standard input


def ask(
    task: Literal["compile", "build", "validate", "report", "sources"],
    paths: list[str],
    options: dict[str, str],
    directory: FilePath = "",
) -> Answer:
    """Works on another thread, so that this one can take Ctrl-C and stop the C compiler."""
    session = _native.start()
    words = tuple(os.fsencode(word) for option in options.items() for word in option)
    request = task, tuple(map(os.fsencode, paths)), words, os.fsencode(directory)
    with ThreadPoolExecutor(1) as worker:
        future = worker.submit(_native.perform, session, *request)
        try:
            answer: Answer = json.loads(future.result())
        finally:
            while not future.done():
                _native.interrupt(session)
                wait([future], timeout=0.01)
    if answer["status"]:
        sys.stderr.writelines(answer["trace"])
        raise failure(answer)
    return answer


def diagnostics_of(answer: Answer) -> tuple[Diagnostic, ...]:
    return tuple(Diagnostic(**fields) for fields in answer["diagnostics"])


def failure(answer: Answer) -> Exception:
    if answer["status"] == OUT_OF_MEMORY:
        return MemoryError()
    diagnostics = diagnostics_of(answer)
    kind = UsageError if answer["status"] == BAD_USAGE else Error
    return kind("\n".join(map(str, diagnostics)), diagnostics)


def announce(answer: Answer) -> tuple[Diagnostic, ...]:
    """Gives the diagnostics, and the warnings among them to the caller of our caller."""
    sys.stderr.writelines(answer["trace"])
    diagnostics = diagnostics_of(answer)
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(str(diagnostic), ModelWarning, stacklevel=3)
    return diagnostics
