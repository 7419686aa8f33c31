from typing import Any

import numpy as np

Layout = tuple[tuple[int, ...], np.dtype[Any]]

def version() -> str: ...
def libomp() -> str:
    """The OpenMP library that a build links if it is there, in place of the compiler's own."""

def option_groups() -> dict[str, int]:
    """The tosa2c_option_group of each option."""

def start() -> object:
    """A session, which serves one request."""

def perform(
    session: object,
    task: str,
    paths: tuple[bytes, ...],
    options: tuple[bytes, ...],
    directory: bytes,
) -> str:
    """The answer that tasks.h describes, as JSON."""

def interrupt(session: object) -> bool: ...
def call(
    entry: tuple[int, int, int, tuple[Layout, ...], int], memory: int, arrays: tuple[object, ...]
) -> int | str | None:
    """Gives None, the model's failure, or the index of an array that kept it from running.

    `entry` holds the addresses of the function and the weights, the entry point's index, the
    layouts of its inputs and outputs, and the number of inputs.
    """
