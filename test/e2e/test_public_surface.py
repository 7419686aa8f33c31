"""Flags and library functions are promises: each may be added here, and none may go."""

import re
import subprocess

import pytest

FUNCTIONS = """
    version context_create context_destroy set_trace_handler interrupt option_at options_create
    options_set file_read file_write load_file load_memory print validate query_needs list_passes
    run_passes compile code_write tensor_create tensor_load tensor_at interpret run results_write
    set_progress_handler options_copy bench tune
"""

ENVIRONMENT = "profile extension level"
CODE = """
    entry shape name target threads optimize strategy io weights no-fusion no-packing no-vectors
    keep-zero-filters schedule self-test
    pass-pipeline verify-each dump-pass-pipeline mlir-timing mlir-print-ir-before
    mlir-print-ir-after mlir-print-ir-before-all mlir-print-ir-after-all mlir-print-ir-after-change
    mlir-print-op-generic mlir-print-debuginfo mlir-elide-elementsattrs-if-larger
"""
FLAGS = {
    "compile": f"output-dir list-outputs format {CODE} {ENVIRONMENT}",
    "run": f"input output-dir interpret cc cflags keep dump-layers {CODE} {ENVIRONMENT}",
    "bench": f"input format layers rounds cc cflags keep {CODE} {ENVIRONMENT}",
    "tune": f"input output budget cc cflags {CODE} {ENVIRONMENT}",
    "validate": f"format {ENVIRONMENT}",
    "opt": f"""output list-passes split-input-file verify-diagnostics allow-unregistered-dialect
        mlir-disable-threading {CODE}""",
}


def flags_in(text):
    return set(re.findall(r"^  (?:-\w, )?--([\w-]+)", text, re.MULTILINE))


@pytest.mark.parametrize("command", FLAGS)
def test_flags_stay(cli, command):
    assert flags_in(cli(command, "--help").stdout) >= set(FLAGS[command].split())


def test_the_manual_has_every_flag(cli, root):
    manual = "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    documented = set(re.findall(r"--([\w-]+)", manual))
    for command in re.findall(r"^  (\w+) ", cli("--help").stdout, re.MULTILINE):
        assert flags_in(cli(command, "--help").stdout) - documented == set()


@pytest.mark.parametrize(("library", "scope"), [("libtosa2c.a", "-g"), ("libtosa2c.so", "-D")])
def test_the_library_exports_its_header_and_nothing_else(root, build, library, scope):
    if build.name == "build-coverage":
        pytest.skip("coverage links a runtime of its own")
    words = ["nm", scope, "--defined-only", build / library]
    exported = set(re.findall(r"^\w+ \w (\S+)", subprocess.check_output(words, text=True), re.M))
    headers = "".join(path.read_text() for path in (root / "include/tosa2c").glob("*.h"))
    assert exported == set(re.findall(r"^TOSA2C_API[^(]*?(\w+)\(", headers, re.MULTILINE))
    assert exported >= {f"tosa2c_{name}" for name in FUNCTIONS.split()}


def test_the_library_has_no_globals_and_never_prints_or_exits(build):
    if build.name in ("build-coverage", "build-sanitize"):
        pytest.skip("instrumentation adds data of its own")
    symbols = subprocess.check_output(["objdump", "-t", build / "libtosa2c.a"], text=True)
    assert not re.findall(r" O \.t?(?:bss|data(?!\.rel\.ro))\S*\s.*", symbols)
    used = set(re.findall(r"\*UND\*.* (\w+)$", symbols, re.MULTILINE))
    assert not used & {"exit", "abort", "__assert_fail", "stdout", "stderr", "printf", "puts"}


@pytest.mark.parametrize("standard", ["c99", "c11"])
def test_the_header_stands_alone(root, standard):
    words = ["cc", f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    subprocess.run([*words, root / "include/tosa2c/tosa2c.h"], check=True)
