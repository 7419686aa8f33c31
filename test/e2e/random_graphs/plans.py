"""Checks every memory plan that a user can ask for."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterator, Sequence

from .harness import Case, Check, MismatchError, call

GOALS = ("speed", "memory", "size")
RUN_FLAGS = ("--cc=", "--cflags=")


def plan(case: Case, flags: Sequence[str]) -> tuple[int, str]:
    """The RAM that the code needs, and the code without its banner."""
    words = ["compile", "model.mlir", "-o", "c", "--format=json", *flags]
    sizes = json.loads(call([case.tool, *words], case.folder))
    code = "".join(path.read_text().partition("*/")[2] for path in case.code_files())
    return sizes["workspace_bytes"] + sizes["state_bytes"], code


def least_ram(case: Case, flags: Sequence[str]) -> int:
    """What a refusal names. With patches, it may lie below --optimize=memory."""
    words = [case.tool, "compile", "model.mlir", "-o", "c", "--max-ram=1", *flags]
    said = subprocess.run(words, cwd=case.folder, capture_output=True, text=True).stderr
    found = re.search(r"smallest memory plan found takes (\d+)", said)
    return int(found[1]) if found else 0


def distinct_plans(case: Case, flags: Sequence[str]) -> Iterator[str]:
    """Of each goal, of just the smallest plan's RAM, and of limits between that and the default's,
    and of two pools: the flags that give new code."""
    plans = {f"--optimize={goal}": plan(case, [*flags, f"--optimize={goal}"]) for goal in GOALS}
    least, most = plans["--optimize=memory"][0], plans["--optimize=speed"][0]
    if least > most:
        raise MismatchError(f"--optimize=memory takes {least} bytes, and the default {most}")
    between = {(3 * least + most) // 4, (least + 3 * most) // 4}
    for limit in sorted({least_ram(case, flags), least, *between} - {0}):
        flag = f"--max-ram={limit}"
        plans[flag] = plan(case, [*flags, flag])
        if plans[flag][0] > limit:
            raise MismatchError(f"{flag} takes {plans[flag][0]} bytes")
    if least:
        plans[f"--pool=fast={least // 3 + 1},slow={least}"] = (0, "pools")
    yield from {code: flag for flag, (_, code) in plans.items()}.values()


def under_each_plan(flags: Sequence[str]) -> Check:
    """Compiled code agrees with the interpreter. The flags must name a target."""
    compile_flags = [flag for flag in flags if not flag.startswith(RUN_FLAGS)]

    def check(case: Case) -> None:
        want = case.interpret()
        for flag in distinct_plans(case, compile_flags):
            try:
                case.expect(case.run([*flags, flag]), want)
            except MismatchError as error:
                raise MismatchError(f"with {flag}: {error}") from error

    return check
