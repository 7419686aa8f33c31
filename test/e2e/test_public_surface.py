"""Flags, functions, fields and formats are promises: each may be added here, and none may go."""

import json
import re
import subprocess

import numpy as np
import pytest

FUNCTIONS = """
    version context_create context_destroy set_trace_handler interrupt option_at options_create
    options_set file_read file_write load_file load_memory print validate query_needs list_passes
    run_passes compile code_write tensor_create tensor_load tensor_at interpret run results_write
    set_progress_handler options_copy bench tune validate_file make_report tensor_load_expected
"""

ENVIRONMENT = "profile extension level"
CODE = """
    entry shape name target threads optimize strategy io weights no-fusion no-packing no-vectors
    stop-at keep-zero-filters schedule self-test max-ram quant
    pass-pipeline verify-each dump-pass-pipeline mlir-timing mlir-print-ir-before
    mlir-print-ir-after mlir-print-ir-before-all mlir-print-ir-after-all mlir-print-ir-after-change
    mlir-print-ir-after-failure mlir-print-ir-module-scope
    mlir-print-op-generic mlir-print-debuginfo mlir-elide-elementsattrs-if-larger
"""
FLAGS = {
    "compile": f"output-dir list-outputs format {CODE} {ENVIRONMENT}",
    "run": f"""input output-dir interpret cc cflags keep dump-layers expect atol rtol {CODE}
        {ENVIRONMENT}""",
    "bench": f"input format layers rounds cc cflags keep {CODE} {ENVIRONMENT}",
    "tune": f"input output budget cc cflags {CODE} {ENVIRONMENT}",
    "report": f"format {CODE} {ENVIRONMENT}",
    "validate": f"format {ENVIRONMENT}",
    "opt": f"""output list-passes split-input-file verify-diagnostics allow-unregistered-dialect
        mlir-disable-threading mlir-print-local-scope mlir-elide-resource-strings-if-larger
        mlir-print-op-on-diagnostic {CODE}""",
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


def test_every_pass_has_a_lit_test(cli, root):
    names = set(re.findall(r"^  --([\w-]+)", cli("opt", "--list-passes").stdout, re.MULTILINE))
    tests = "".join(path.read_text() for path in (root / "test").rglob("*.mlir"))
    commands = " ".join(re.findall(r"RUN: (.*)", tests))
    assert names - set(re.findall(r" --?([\w-]+)", commands)) == set()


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


TIMES = "median spread speed_up rate macs code_bytes samples"
SIZES = "version target workspace_bytes state_bytes weight_bytes"
FIELDS = {
    "compile": {"": f"{SIZES} prefix cflags needs_libm has_parallel_loops directory files sources"},
    "validate": {"": "version model valid diagnostics", "needs": "profiles extensions level"},
    "report": {
        "": f"{SIZES} model macs",
        "layers": """number op name line shape strategy schedule runs_with_next macs weight_bytes
            live_bytes""",
        "buffers": "offset bytes first_layer last_layer",
    },
    "bench --strategy=auto --rounds=1 --layers --target=scalar": {
        "": "version model target unit compiler cpu",
        "results": f"name threads right workspace_bytes weight_bytes {TIMES}",
        "results layers": f"layer name line strategy took_default runs_with_next {TIMES}"
        " workspace_bytes",
    },
}
COLUMNS = """name,threads,right,unit,median,spread,speed_up,rate,macs,code_bytes,workspace_bytes,\
layer,layer_name,line,layer_strategy,remark"""


@pytest.fixture
def tiny(root):
    return root / "docs/examples/walkthrough/tiny.mlir"


@pytest.fixture
def stored(root):
    return root / "test/e2e/Inputs/stored"


@pytest.mark.parametrize("command", FIELDS)
def test_report_fields_stay(cli, tiny, command):
    report = json.loads(cli(*command.split(), tiny, "--format=json").stdout)
    assert report["version"] == 1
    for path, fields in FIELDS[command].items():
        record = report
        for key in path.split():
            record = record[key][0] if isinstance(record[key], list) else record[key]
        assert set(record) >= set(fields.split())


def test_csv_columns_stay(cli, tiny):
    words = ["bench", tiny, "--strategy=auto", "--rounds=1", "--target=scalar", "--format=csv"]
    assert cli(*words).stdout.startswith(COLUMNS)


INTERFACE = """#include "m.h"
int (*run)(void *, const void *, void *, const int8_t *, const int32_t *, int32_t *) = m_run;
int (*self_test)(void *, const void *, void *) = m_self_test;
int (*check_weights)(const void *, size_t) = m_check_weights;
void (*reset)(void *) = m_reset;
int8_t (*quantize)(float) = m_in0_quantize;
float (*dequantize)(int8_t) = m_in0_dequantize;
const double numbers[] = {M_WORKSPACE_BYTES, M_WORKSPACE_ALIGN, M_STATE_ALIGN, M_WEIGHTS_BYTES,
                          M_WEIGHTS_ALIGN, M_SELF_TEST_WORKSPACE_BYTES, M_IN0_SCALE};
const int shape[] = M_IN0_SHAPE;
_Static_assert(sizeof shape == 2 * sizeof(int) && M_IN0_RANK == 2 && M_IN0_ZERO_POINT == -3, "");
_Static_assert(M_IN1_COUNT == 4 && M_OUT0_BYTES == 16 && M_STATE_BYTES == 16, "");
_Static_assert(TOSA2C_ERROR_INDEX == 1 && TOSA2C_ERROR_WEIGHTS == 2, "");
_Static_assert(TOSA2C_ERROR_CUSTOM == 4, "");
_Static_assert(TOSA2C_ERROR_ROUNDING == 8, "");
"""


def test_the_generated_interface_and_weight_file_stay(cli, stored, tmp_path):
    flags = ["--name=m", "--target=scalar", "--weights=file", "--self-test"]
    cli("compile", stored / "interface.mlir", *flags)
    words = ["cc", "-Werror", "-fsyntax-only", "-xc", "-"]
    subprocess.run(words, input=INTERFACE, text=True, cwd=tmp_path, check=True)
    got = (tmp_path / "m.weights").read_bytes()
    want = (stored / "interface.v1.weights").read_bytes()
    assert got[:28] + got[32:] == want[:28] + want[32:]  # all but the hash of the code


def test_stored_schedules_and_loop_ir_still_compile(cli, stored, tiny, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(16, dtype=np.float32).reshape(1, 4, 2, 2) / 16)

    def result(*words):
        cli("run", *words, "--input=x.npy")
        return np.load(tmp_path / "out0.npy").tolist()

    want = result(tiny, "--interpret")
    assert result(tiny, "--target=generic", "--schedule", stored / "tiny.v1.schedule") == want
    loops = stored / "tiny.v1.loops.mlir"
    cli("compile", loops, "--target=scalar", "--pass-pipeline=plan-memory", "--name=m")
    (tmp_path / "app.c").write_text("""#include <stdio.h>
        #include "m.h"
        int main(void) {
            static float workspace[M_WORKSPACE_BYTES], x[16], y[16];
            for (int i = 0; i < 16; i++)
                x[i] = i / 16.0f;
            return m_run(workspace, x, y) || !fwrite(y, sizeof y, 1, stdout);
        }""")
    subprocess.run(["cc", *tmp_path.glob("*.c"), "-lm"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"])
    assert np.frombuffer(printed, np.float32).tolist() == np.ravel(want).tolist()


def test_the_version_is_the_projects(cli, root):
    version = re.search(r"project\(tosa2c VERSION (\S+)", (root / "CMakeLists.txt").read_text())[1]
    assert cli("--version").stdout == f"tosa2c {version}\n"
