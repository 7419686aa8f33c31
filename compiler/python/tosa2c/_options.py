"""Turns keywords into the command line's options. The library knows their names and values."""

import enum
import os
import shlex
from collections.abc import Iterable, Mapping
from numbers import Integral

from . import _native
from ._errors import UsageError


class Group(enum.IntFlag):
    """Some of tosa2c_option_group."""

    ENVIRONMENT = 1 << 0
    ENTRY = 1 << 1
    RUN = 1 << 3
    BENCH = 1 << 6
    TUNE = 1 << 7
    CALLS = 1 << 8


# What each function takes. A group that is new to the library is then taken by default.
BUILDING = ~int(Group.BENCH | Group.TUNE | Group.CALLS)
COMPILING = BUILDING & ~int(Group.RUN)
VALIDATING = int(Group.ENVIRONMENT | Group.ENTRY)


def spell(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return ",".join(f"{key}={spell(name, item)}" for key, item in value.items())
    if not isinstance(value, Iterable):
        return str(value)
    items = list(value)
    words = [spell(name, item) for item in items]
    if name in ("cc", "cflags"):
        return shlex.join(words)
    are_extents = name == "shape" and all(isinstance(item, Integral) for item in items)
    return ("x" if are_extents else ",").join(words)


def spelled_options(keywords: Mapping[str, object], groups: int) -> dict[str, str]:
    known = _native.option_groups()
    options = {}
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if name in known and not known[name] & groups:
            raise UsageError(f"the option '{keyword}' does not apply to this function")
        if value is not None:
            options[name] = spell(name, value)
    return options
