"""Runs programs in two ways, compares the results, and shrinks a program that fails."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .elements import storage
from .values import Program, Value, module_text

TIMEOUT_SECONDS = 600
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic")
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


class MismatchError(Exception):
    """A command failed or a result is wrong."""


def call(command: Sequence[str | Path], folder: Path, *, may_warn: bool = False) -> str:
    """The interpreter warns when data fails a REQUIRE."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise MismatchError(str(error)) from error
    if done.returncode or ("warning:" in done.stderr and not may_warn):
        raise MismatchError(
            f"{Path(command[0]).name} {command[1]}: status {done.returncode}\n{done.stderr[:1500]}"
        )
    return done.stdout


@dataclass
class Case:
    """Programs as one module in a folder, beside their inputs."""

    tool: Path
    folder: Path
    programs: Sequence[Program]

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "model.mlir").write_text(module_text(self.programs))
        self.results = [value for program in self.programs for value in program.results]
        self.inputs: list[str] = []
        for argument in (value for program in self.programs for value in program.arguments):
            self.inputs.append(f"in{len(self.inputs)}.npy")
            np.save(self.folder / self.inputs[-1], np.asarray(argument.data))

    def run(self, flags: Sequence[str], model: str = "model.mlir") -> list[np.ndarray]:
        inputs = [f"--input={name}" for name in self.inputs]
        may_warn = "--interpret" in flags and any(p.breaks_requires for p in self.programs)
        call(
            [self.tool, "run", model, "--output-dir=results", *flags, *inputs],
            self.folder,
            may_warn=may_warn,
        )
        return [np.load(self.folder / "results" / f"out{i}.npy") for i in range(len(self.results))]

    def code_files(self) -> list[Path]:
        """Of a compile into c/, without those of weights."""
        folder = self.folder / "c"
        return [folder / "model.c", *sorted(folder.glob("model_kernels*.c"))]

    def interpret(self, model: str = "model.mlir") -> list[np.ndarray]:
        return self.run(["--interpret"], model)

    def expect(
        self, got: Sequence[np.ndarray], want: Sequence[np.ndarray], *, same_bits: bool = False
    ) -> None:
        for value, actual, expected in zip(self.results, got, want, strict=True):
            if (actual.shape, actual.dtype) != (value.shape, storage(value.elem)):
                raise MismatchError(
                    f"{value.name} is {actual.dtype}{actual.shape}, not {value.type}"
                )
            wrong = np.argwhere(
                ~agree(value, actual, expected, same_bits=same_bits).reshape(value.shape or 1)
            )
            if len(wrong):
                at = tuple(wrong[0].tolist())[: value.rank]
                raise MismatchError(
                    f"{value.name}: {len(wrong)} of {value.size} differ; "
                    f"{list(at)} is {actual[at]}, not {expected[at]}; {value.facts}"
                )


def agree(value: Value, got: np.ndarray, want: np.ndarray, *, same_bits: bool) -> np.ndarray:
    if got.dtype.kind != "f":
        return np.asarray(got == want)
    atol, rtol = (0, 0) if same_bits else (value.facts.atol, value.facts.rtol)
    return np.asarray(np.isclose(got.astype("f8"), want.astype("f8"), rtol, atol, equal_nan=True))


Check = Callable[[Case], None]


def compiled(*flag_sets: Sequence[str]) -> Check:
    """Compiled code agrees with the interpreter, with the same bits under each set of flags."""

    def check(case: Case) -> None:
        want = case.interpret()
        first = case.run(flag_sets[0])
        case.expect(first, want)
        for flags in flag_sets[1:]:
            case.expect(case.run(flags), first, same_bits=True)

    return check


def silent(flags: Sequence[str], compilers: Sequence[str]) -> Check:
    """No compiler, each given as a command with its own flags, warns of the generated code."""

    def check(case: Case) -> None:
        call([case.tool, "compile", "model.mlir", "-o", "c", *flags], case.folder)
        for compiler in compilers:
            call([*compiler.split(), *WARNINGS, "-c", *case.code_files()], case.folder)

    return check


def transformed(passes: Sequence[str], peer: str | None = None) -> Check:
    """The passes keep the interpreter's results, and another opt tool accepts what they print."""

    def check(case: Case) -> None:
        try:
            call(
                [
                    case.tool,
                    "opt",
                    "model.mlir",
                    *(f"--{name}" for name in passes),
                    "-o",
                    "after.mlir",
                ],
                case.folder,
            )
            case.expect(case.interpret("after.mlir"), case.interpret())
            if peer:
                call([peer, "after.mlir", "-o", "peer.mlir"], case.folder)
        except MismatchError as error:
            raise MismatchError(f"after --{' --'.join(passes)}: {error}") from error

    return check


def pruned(program: Program, results: Sequence[Value], *, keep_effects: bool = True) -> Program:
    live = set(results)
    kept = []
    for statement in reversed(program.statements):
        if (keep_effects and statement.has_effects) or live.intersection(statement.results):
            live.update(statement.uses)
            kept.append(statement)
    arguments = [value for value in program.arguments if value in live]
    return replace(program, arguments=arguments, statements=kept[::-1], results=list(results))


@dataclass
class Harness:
    tool: Path
    check: Check

    def failure(self, programs: Sequence[Program]) -> str | None:
        with tempfile.TemporaryDirectory() as folder:
            try:
                self.check(Case(self.tool, Path(folder), programs))
            except MismatchError as error:
                return str(error)
        return None

    def isolate(self, programs: Sequence[Program]) -> Sequence[Program]:
        """Of programs that fail together, as few as halving finds that still fail."""
        middle = len(programs) // 2
        for half in (programs[:middle], programs[middle:]) if middle else ():
            if self.failure(half):
                return self.isolate(half)
        return programs

    def smaller(self, program: Program) -> Iterator[Program]:
        """With fewer results, or with a computed value turned into an argument."""
        computed = [s for s in program.statements if s.uses and s.results]
        for value in (value for statement in computed for value in statement.results):
            yield pruned(program, [value], keep_effects=False)
        for i in range(len(program.results) if len(program.results) > 1 else 0):
            yield pruned(program, program.results[:i] + program.results[i + 1 :])
        for statement in reversed(computed):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    arrays = Case(
                        self.tool, Path(folder), [pruned(program, statement.results)]
                    ).interpret()
                except MismatchError:
                    continue
            for value, array in zip(statement.results, arrays, strict=True):
                value.data = array
            rest = [other for other in program.statements if other is not statement]
            yield pruned(
                replace(program, arguments=program.arguments + statement.results, statements=rest),
                program.results,
            )

    def shrink(self, program: Program) -> Program:
        def size(p: Program) -> int:
            return len(p.statements) + len(p.results)

        while True:
            found = next(
                (p for p in self.smaller(program) if size(p) < size(program) and self.failure([p])),
                None,
            )
            if not found:
                return program
            program = found

    def report(self, programs: Sequence[Program], folder: Path) -> str | None:
        """None if all is well. Else leaves a small failing case in the folder and says why."""
        message = self.failure(programs)
        if not message:
            return None
        culprits = self.isolate(programs)
        if len(culprits) == 1:
            culprits = [self.shrink(culprits[0])]
        case = Case(self.tool, folder / culprits[0].label.replace(" ", "-"), culprits)
        labels = ", ".join(program.label for program in culprits)
        return f"{labels}, saved in {case.folder}\n{self.failure(culprits) or message}"
