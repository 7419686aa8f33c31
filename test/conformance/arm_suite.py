"""Runs Arm's conformance tests for TOSA 1.0.2, with Arm's own judges from the package tosa-tools.

Arm's generator writes the tests, Arm's reference model computes each result in f64, and Arm's
verifier holds tosa2c's result to the specification's accuracy rules. `tosa2c validate` must accept
each valid test and refuse each ERROR_IF test.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import tosa_tools

ARM_PROGRAMS = Path(next(iter(tosa_tools.__path__))) / "bin"
EXTENSIONS = (
    "bf16",
    "controlflow",
    "doubleround",
    "dynamic",
    "fft",
    "fp8e4m3",
    "fp8e5m2",
    "inexactround",
    "int16",
    "int4",
    "variable",
)
DRAFT = "1.1.0-draft"
DRAFT_EXTENSIONS = ("argmin", "bf16", "fp8e4m3", "fp8e5m2", "int16", "int64", "shape")

# tosa2c writes these as float32; Arm's verifier reads their bits, saved as the second type.
SMALL_FLOATS = {
    "BF16": (ml_dtypes.bfloat16, ml_dtypes.bfloat16),
    "FP8E4M3": (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fn),
    "FP8E5M2": (ml_dtypes.float8_e5m2, np.uint8),
}


class DisagreementError(Exception):
    pass


def call(command: Sequence[str | Path], folder: Path, status: int = 0) -> None:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != status:
        lines = [
            line
            for line in (done.stderr + done.stdout).splitlines()
            if "spec in flatbuffer" not in line
        ]
        raise DisagreementError(
            f"{Path(command[0]).name}: status {done.returncode}: {' '.join(lines[:2])[:300]}"
        )


def generate(
    folder: Path,
    operators: Sequence[str] = (),
    extensions: Sequence[str] = EXTENSIONS,
    version: str = "1.0.2",
) -> None:
    folder.mkdir(parents=True)
    # The generator looks on the path for the programs that were installed beside it.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [
        "tosa_verif_conformance_generator",
        f"--tosa-version={version}",
        "--output-type=binary",
    ]
    command += ["--extension", *(f"tosa-ext-{name}" for name in extensions)]
    call([*command, *(["--operators", *operators] if operators else [])], folder)


def find_tests(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.resolve().glob("conformance/**/desc.json"))


def output_size(test: Path) -> int:
    details = json.loads((test / "desc.json").read_text())["test_details"]
    return sum(math.prod(shape) for shape in details["output_shapes"])


def verify(test: Path, description: dict[str, Any], index: int, results: Path) -> None:
    name, file = description["ofm_name"][index], description["ofm_file"][index]
    result = results / f"out{index}.npy"
    elem = description["meta"]["compliance"]["tensors"][name]["data_type"]
    if elem in SMALL_FLOATS:
        narrow, raw = SMALL_FLOATS[elem]
        np.save(result, np.load(result).astype(narrow).view(raw))
    command = [f"{ARM_PROGRAMS}/tosa_verify", "--test_desc=desc.json", f"--ofm_name={name}"]
    command += [f"--imp_result_file={result}", f"--ref_result_file={file}"]
    if (test / f"bounds_{file}").exists():
        command.append(f"--bnd_result_file=bounds_{file}")
    call(command, test)


def check_results(
    tool: Path, test: Path, description: dict[str, Any], flags: Sequence[str]
) -> None:
    if not (test / description["ofm_file"][0]).exists():
        call(
            [ARM_PROGRAMS / "tosa_reference_model", "--test_desc=desc.json", "--precise_mode=1"],
            test,
        )
    inputs = [f"--input={file}" for file in description["ifm_file"]]
    with tempfile.TemporaryDirectory() as results:
        call(
            [tool, "run", description["tosa_file"], f"--output-dir={results}", *inputs, *flags],
            test,
        )
        for index in range(len(description["ofm_name"])):
            verify(test, description, index, Path(results))


def judge(tool: Path, test: Path, flags: Sequence[str]) -> tuple[str, str | None]:
    """The kind of test, and what is wrong if anything is."""
    description = json.loads((test / "desc.json").read_text())
    is_invalid = description["expected_failure"]
    kind = "invalid" if is_invalid else "valid"
    try:
        call(
            [tool, "validate", "--level=8k", description["tosa_file"]], test, status=int(is_invalid)
        )
        if not is_invalid:
            check_results(tool, test, description, flags)
    except DisagreementError as error:
        return kind, str(error)
    return kind, None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/tosa2c"))
    parser.add_argument(
        "--tests", type=Path, default=Path("build/conformance"), help="generated if it is missing"
    )
    parser.add_argument(
        "--draft", nargs="+", metavar="OPERATOR", help="generate these operators' tests for 1.1"
    )
    parser.add_argument("--match", default="", help="only the tests whose path holds this")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth test")
    parser.add_argument(
        "--max-output",
        type=float,
        default=math.inf,
        help="elements; the reference model takes minutes over the largest",
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("flags", nargs="*", help="for `tosa2c run`, after --")
    options = parser.parse_args()

    if not options.tests.exists():
        if options.draft:
            generate(options.tests, options.draft, DRAFT_EXTENSIONS, DRAFT)
        else:
            generate(options.tests)
    matching = [test for test in find_tests(options.tests) if options.match in str(test)]
    tests = [test for test in matching if output_size(test) <= options.max_output][:: options.every]
    print(f"running {len(tests)} of {len(matching)} tests", flush=True)
    total: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = pool.map(lambda test: judge(options.tool.resolve(), test, options.flags), tests)
        for test, (kind, fault) in zip(tests, verdicts, strict=True):
            total[kind] += 1
            if fault:
                failed[kind] += 1
                print(f"{test.name}: {fault}", flush=True)
    for kind, count in total.items():
        print(f"{count - failed[kind]} of {count} {kind} tests agree")
    return int(bool(failed) or not tests)


if __name__ == "__main__":
    sys.exit(main())
