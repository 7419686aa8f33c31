"""What compile(), validate() and report() give. The fields are those of the tool's JSON."""

import html
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import Diagnostic

# For the element types that NumPy lacks: the dtype that holds them, as in generated code.
DTYPES = {
    "i1": "bool",
    "i4": "int8",
    "i48": "int64",
    "index": "int64",
    "bf16": "uint16",
    "f8E4M3FN": "uint8",
    "f8E5M2": "uint8",
}
KINDS = {"i": "int", "ui": "uint", "f": "float"}


def known_fields(kind: type, data: dict[str, Any], /, **changes: Any) -> dict[str, Any]:
    return {each.name: data[each.name] for each in fields(kind) if each.name in data} | changes


@dataclass(frozen=True)
class Port:
    """An input or an output."""

    name: str
    type: str
    """As MLIR spells it."""
    shape: tuple[int, ...]
    scale: float | None
    zero_point: int | None

    @property
    def dtype(self) -> np.dtype[Any]:
        kind = self.type.rstrip("0123456789")
        return np.dtype(DTYPES.get(self.type) or KINDS[kind] + self.type[len(kind) :])


def ports_of(data: list[dict[str, Any]]) -> tuple[Port, ...]:
    return tuple(Port(**known_fields(Port, p, shape=tuple(p["shape"]))) for p in data)


@dataclass(frozen=True)
class Signature:
    """An entry point."""

    name: str
    function: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


def signatures_of(data: list[dict[str, Any]]) -> tuple[Signature, ...]:
    return tuple(
        Signature(e["name"], e["function"], ports_of(e["inputs"]), ports_of(e["outputs"]))
        for e in data
    )


@dataclass(frozen=True)
class Code:
    prefix: str
    target: str
    cflags: str
    workspace_bytes: int
    state_bytes: int
    weight_bytes: int
    files: tuple[Path, ...]
    entries: tuple[Signature, ...]
    diagnostics: tuple[Diagnostic, ...]
    data: dict[str, Any] = field(repr=False)
    """All that `compile --format=json` prints."""


def code_of(data: dict[str, Any], folder: Path, diagnostics: tuple[Diagnostic, ...]) -> Code:
    files = tuple(folder / name for name in data["files"])
    entries = signatures_of(data["entries"])
    return Code(
        **known_fields(Code, data, files=files, entries=entries), diagnostics=diagnostics, data=data
    )


@dataclass(frozen=True)
class Needs:
    """The smallest TOSA environment that takes a model."""

    profiles: list[str]
    extensions: list[str]
    level: str
    tosa_version: str
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, repr=False)
class Report:
    target: str
    macs: int
    ram_bytes: int
    flash_bytes: int
    workspace_bytes: int
    state_bytes: int
    weight_bytes: int
    code_bytes: int
    layers: list[dict[str, Any]]
    diagnostics: tuple[Diagnostic, ...]
    data: dict[str, Any]
    """All that `report --format=json` prints."""
    text: str
    html: str
    """A whole page."""

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        """In a frame, so that the page's style stays out of the notebook."""
        style = "width: 100%; height: 40em; border: 0; background: white"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
