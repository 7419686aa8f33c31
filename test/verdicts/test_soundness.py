"""What the verifier lets in crashes no pass, and what lenient validation lets in compiles."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest
from mutants import Tensor, Use, function, mutants
from verdicts import CRASH, verdicts

PASSES = [
    "canonicalize",
    "repair-departures",
    "tosa-convert-integer-type-to-signless",
    "tosa-infer-shapes",
    "tosa-layerwise-constant-fold",
    "tosa-make-broadcastable",
    "tosa-narrow-f64-to-f32=aggressive-rewrite",
    "tosa-narrow-i64-to-i32=aggressive-rewrite",
    "tosa-optional-decompositions",
    "tosa-reduce-transposes",
    "tosa-to-linalg",
    "tosa-to-linalg-named",
    "tosa-to-tensor",
]
STORAGE = {"i1": "?", "i4": "i1", "i8": "i1", "ui8": "u1", "i16": "i2", "i32": "i4"}
STORAGE |= {"i48": "i8", "i64": "i8", "f16": "f2", "f64": "f8"}
TOLERANCE = {"f8E5M2": 2**-2, "f8E4M3FN": 2**-3, "bf16": 2**-7, "f16": 2**-7}
USES_PER_MODEL = 60


def accepted(tosa2c: Path, modules: Sequence[str], *flags: str) -> list[str]:
    errors = verdicts([str(tosa2c), "opt", *flags], modules)
    assert CRASH not in errors, modules[errors.index(CRASH)]
    return [module for module, error in zip(modules, errors, strict=True) if not error]


@pytest.fixture(scope="module")
def verified(tosa2c: Path) -> list[str]:
    return accepted(tosa2c, list(mutants()))


@pytest.fixture(scope="module")
def prepared(tosa2c: Path, verified: list[str]) -> list[str]:
    return accepted(tosa2c, verified, "--prepare")


@pytest.mark.parametrize("name", PASSES)
def test_no_pass_crashes(tosa2c: Path, verified: list[str], name: str) -> None:
    assert accepted(tosa2c, verified, f"--{name}")


def test_what_is_prepared_lowers(tosa2c: Path, prepared: list[str]) -> None:
    errors = verdicts([str(tosa2c), "opt", "--compile", "--verify-each"], prepared)
    refused = [
        f"{error}\n{module}" for module, error in zip(prepared, errors, strict=True) if error
    ]
    assert not refused, f"{len(refused)} refused:\n" + "\n".join(refused[:10])


def data(tensor: Tensor, rng: np.random.Generator) -> np.ndarray:
    """Small and positive, so that every type holds it and few REQUIREs fail."""
    low, high = (0, 2) if tensor.elem == "i1" else (1, 4)
    shape = tuple(map(int, tensor.dims or ()))
    return np.asarray(rng.integers(low, high, shape)).astype(STORAGE.get(tensor.elem, "f4"))


def run(tosa2c: Path, folder: Path, uses: Sequence[Use], *flags: str) -> list[np.ndarray] | str:
    """The results, or what the tool said if it failed or warned."""
    (folder / "model.mlir").write_text(function(*uses))
    arguments = [tensor for use in uses for tensor in use.operands if tensor.values is None]
    for i, tensor in enumerate(arguments):
        np.save(folder / f"in{i}.npy", data(tensor, np.random.default_rng(i)))
    inputs = [f"--input=in{i}.npy" for i in range(len(arguments))]
    command = [str(tosa2c), "run", "model.mlir", "--output-dir=.", *inputs, *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode or done.stderr:
        return f"status {done.returncode}: {done.stderr}"
    return [np.load(folder / f"out{i}.npy") for i in range(sum(u.result_count for u in uses))]


def disagreements(tosa2c: Path, folder: Path, uses: Sequence[Use]) -> list[str]:
    want = run(tosa2c, folder, uses, "--interpret")
    got = want if isinstance(want, str) else run(tosa2c, folder, uses, "--threads=1")
    if isinstance(want, str) or isinstance(got, str):
        if len(uses) == 1:
            return (
                [] if isinstance(want, str) and "REQUIRE" in want else [f"{got}\n{function(*uses)}"]
            )
        half = len(uses) // 2
        return disagreements(tosa2c, folder, uses[:half]) + disagreements(
            tosa2c, folder, uses[half:]
        )
    wrong = []
    for (use, result), a, b in zip(
        ((u, r) for u in uses for r in u.results), got, want, strict=True
    ):
        elems = [tensor.elem for tensor in use.tensors] + [str(use.attrs.get("acc_type"))]
        tolerance = max(TOLERANCE.get(e, 1e-5) for e in elems) if "f" in result.elem else 0
        if not np.allclose(a.astype("f8"), b.astype("f8"), tolerance, tolerance, equal_nan=True):
            wrong.append(f"{a.ravel()[:6]} is not {b.ravel()[:6]}\n{function(use)}")
    return wrong


def test_departures_agree_with_the_interpreter(
    tosa2c: Path, prepared: list[str], tmp_path: Path
) -> None:
    strict = "--tosa-validate=default-to-full-target strict-op-spec-alignment"
    valid = set(accepted(tosa2c, prepared, strict))
    uses = mutants()
    departures = [
        uses[module]
        for module in prepared
        if module not in valid and "?" not in module and "*" not in module
    ]
    wrong = [
        report
        for start in range(0, len(departures), USES_PER_MODEL)
        for report in disagreements(tosa2c, tmp_path, departures[start : start + USES_PER_MODEL])
    ]
    print(f"\n{len(departures)} departures")
    assert departures and not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:40])
