"""Asks an opt tool which of many one-line modules it refuses."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence

CRASH = "the tool crashed"
BATCH = 500


def verdicts(command: Sequence[str], modules: Sequence[str]) -> list[str | None]:
    """For each module, its first error, or None if it is accepted."""
    if len(modules) > BATCH:
        return [
            verdict
            for start in range(0, len(modules), BATCH)
            for verdict in verdicts(command, modules[start : start + BATCH])
        ]
    text = "\n// -----\n".join(modules)
    done = subprocess.run(
        [*command, "--split-input-file", "-"],
        input=text,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode not in (0, 1) or re.search(
        "Sanitizer|runtime error|internal error|found after", done.stderr
    ):
        if len(modules) == 1:
            return [CRASH]
        half = len(modules) // 2
        return verdicts(command, modules[:half]) + verdicts(command, modules[half:])
    errors: list[str | None] = [None] * len(modules)
    # MLIR gives the line where the split starts and an offset; tosa2c gives the line in the file.
    located = r"^(?:within split at )?\S+?:(\d+)(?: offset \S*)?:\d+: error: (.*)"
    for line, message in reversed(re.findall(located, done.stderr, re.MULTILINE)):
        errors[int(line) // 2] = message
    return errors
