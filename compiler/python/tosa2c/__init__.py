"""Compiles TOSA, .tflite and ONNX models to C, and calls them on NumPy arrays.

    model = tosa2c.load("kws.tflite")
    scores = model(features)
    tosa2c.compile("kws.tflite", "out", target="cortex-m4")

A model is a path, a file's content as bytes, or a list of paths that each give an entry point.
Keywords are the command line's options, with underscores for dashes.
"""

from pathlib import Path

from . import _native
from ._cache import built
from ._errors import Diagnostic, Error, ModelWarning, UsageError
from ._library import FilePath, Source, Sources, announce, ask, model_paths
from ._model import EntryPoint, Model
from ._options import BUILDING, COMPILING, VALIDATING, spelled_options
from ._results import Code, Needs, Port, Report, Signature, code_of, known_fields

__all__ = [
    "Code",
    "Diagnostic",
    "EntryPoint",
    "Error",
    "Model",
    "ModelWarning",
    "Needs",
    "Port",
    "Report",
    "Signature",
    "UsageError",
    "compile",
    "load",
    "report",
    "validate",
]
__version__ = _native.version()


def load(model: Sources, /, **options: object) -> Model:
    """Builds the model for this machine with the C compiler, unless the cache has it."""
    spelled = spelled_options(options, BUILDING)
    with model_paths(model) as paths, built(paths, spelled) as (folder, answer):
        return Model(folder, answer["result"], announce(answer))


def compile(model: Sources, /, directory: FilePath = ".", **options: object) -> Code:
    """Writes the model as C."""
    with model_paths(model) as paths:
        answer = ask("compile", paths, spelled_options(options, COMPILING), directory)
    return code_of(answer["result"], Path(directory), announce(answer))


def validate(model: Source, /, **options: object) -> Needs:
    """Checks the model against the specification. The Error has every violation."""
    with model_paths(model) as paths:
        if len(paths) != 1:
            raise UsageError("validate() takes one model")
        answer = ask("validate", paths, spelled_options(options, VALIDATING))
    return Needs(**known_fields(Needs, answer["result"]), diagnostics=announce(answer))


def report(model: Sources, /, **options: object) -> Report:
    """Describes the layers and the memory of what compile() makes with the same options."""
    with model_paths(model) as paths:
        answer = ask("report", paths, spelled_options(options, BUILDING))
    views = answer["result"]
    return Report(**known_fields(Report, views["data"]), **views, diagnostics=announce(answer))
