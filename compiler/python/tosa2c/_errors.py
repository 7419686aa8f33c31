"""Diagnostics, and the exceptions that carry them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    severity: Literal["note", "warning", "error"]
    message: str
    file: str | None
    line: int
    column: int
    layer: str | None
    text: str
    """As the tool prints it."""

    def __str__(self) -> str:
        return self.text.rstrip("\n")


class Error(Exception):
    """The model or the data was refused, or a file or the C compiler failed."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)


class UsageError(Error, ValueError):
    """An option's name or value is wrong."""


class ModelWarning(UserWarning):
    """A warning of the compiler's."""
