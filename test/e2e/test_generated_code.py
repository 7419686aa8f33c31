"""What a program that links generated code may rely on."""

import re
import subprocess

import numpy as np
import pytest
from models import save_residual_block

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]

ADD_TABLE = """
func.func @main(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<[1, 2, 3, LAST]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %1 = tosa.add %arg0, %0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}"""

CUSTOM = r"""
func.func @main(%arg0: tensor<2x3xi32>) -> tensor<3xi32> {
  %0 = tosa.abs %arg0 : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %1 = tosa.custom %0 {domain_name = "acme.io", operator_name = "row */ sum",
                       implementation_attrs = "a\22\00b"} : (tensor<2x3xi32>) -> tensor<3xi32>
  %2 = tosa.bitwise_not %1 : (tensor<3xi32>) -> tensor<3xi32>
  return %2 : tensor<3xi32>
}"""

COUNTER = """
tosa.variable @total = dense<10> : tensor<1xi32>
func.func @main(%arg0: tensor<1xi32>) -> tensor<1xi32> {
  %0 = tosa.variable_read @total : tensor<1xi32>
  %1 = tosa.add %0, %arg0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  tosa.variable_write @total, %1 : tensor<1xi32>
  return %1 : tensor<1xi32>
}"""


def output_of(folder, program, *flags):
    (folder / "app.c").write_text(f"#include <stdio.h>\n{program}\n")
    sources = [*(folder / "out").glob("*.c"), "app.c"]
    subprocess.run(["cc", "-O1", *STRICT, *flags, "-Iout", *sources, "-lm"], cwd=folder, check=True)
    return subprocess.run(
        ["./a.out"], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def test_models_share_a_folder(cli, tmp_path):
    for name, target in (("one", "generic"), ("two", "scalar")):
        model = ADD_TABLE.replace("LAST", str(len(target)))
        cli("compile", "-", f"--name={name}", f"--target={target}", "-o", "out", input=model)
    program = """#include "one.h"
        #include "two.h"
        int main(void) {
            int32_t x[ONE_IN0_COUNT] = {0, 0, 0, 100}, y[4], z[4];
            return one_run(NULL, x, y) || two_run(NULL, y, z) || printf("%d", z[3]) < 0;
        }"""
    assert output_of(tmp_path, program) == "113"


def test_a_weight_file_fits_only_its_own_compile(cli, tmp_path):
    for folder, last in (("out", "4"), ("other", "5")):
        model = ADD_TABLE.replace("LAST", last)
        cli("compile", "-", "--name=m", "--weights=file", "-o", folder, input=model)
    program = """#include "m.h"
        static int with(const char *path, int32_t *y) {
            static int64_t weights[M_WEIGHTS_BYTES / 8 + 1];
            const int32_t x[4] = {0};
            FILE *file = fopen(path, "rb");
            return fread(weights, 1, M_WEIGHTS_BYTES, file) ? m_run(NULL, weights, x, y) : -1;
        }
        int main(void) {
            int32_t y[4];
            const int own = with("out/m.weights", y);
            const int other = with("other/m.weights", y);
            return printf("%d %d %d", own, y[3], other == TOSA2C_ERROR_WEIGHTS) < 0;
        }"""
    assert output_of(tmp_path, program) == "0 4 1"


def test_a_custom_operator_calls_the_users_function(cli, tmp_path):
    cli("compile", "-", "--name=m", "-o", "out", input=CUSTOM)
    program = """#include <string.h>
        #include "m.h"
        int m_custom_acme_io_row_sum(const m_tensor *in, int in_count, const m_tensor *out,
                                     int out_count, const char *attrs, size_t length) {
            const int32_t *x = in->input;
            for (int i = 0; i < out->shape[0]; i++)
                ((int32_t *)out->output)[i] = x[i] + x[in->shape[1] + i];
            return in_count != 1 || out_count != 1 || strcmp(in->type, "i32") || length != 4 ||
                   memcmp(attrs, "a\\"\\0b", 4) || x[0] == 0;
        }
        int main(void) {
            static int64_t workspace[M_WORKSPACE_BYTES];
            int32_t x[] = {-1, 2, 3, 4, 5, -6}, y[3];
            printf("%d ", m_run(workspace, x, y));
            printf("%d %d ", y[0], y[2]);
            x[0] = 0;
            return printf("%d", m_run(workspace, x, y) == TOSA2C_ERROR_CUSTOM) < 0;
        }"""
    assert output_of(tmp_path, program) == "0 -6 -10 1"


def test_variables_keep_their_values_until_a_reset(cli, tmp_path):
    cli("compile", "-", "--name=m", "-o", "out", input=COUNTER)
    program = """#include "m.h"
        int main(void) {
            static int64_t workspace[M_WORKSPACE_BYTES + 1], state[M_STATE_BYTES];
            int32_t x = 3, y;
            for (int call = 0; call < 3; call++) {
                if (call != 1)
                    m_reset(state);
                m_run(workspace, state, &x, &y);
                printf("%d ", y);
            }
        }"""
    assert output_of(tmp_path, program) == "13 16 13 "


@pytest.mark.parametrize(
    "target", ["x86-64-avx2", "x86-64-avx-vnni", "x86-64-avx512-vnni", "x86-64-amx"]
)
def test_a_target_is_never_slow_in_silence(cli, tmp_path, target):
    save_residual_block(tmp_path)
    cli("compile", "model.mlir", f"--target={target}", "-o", "out")
    check = ["cc", *STRICT, "-fsyntax-only", "out/model.c"]
    refused = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode != 0
    assert "-mfma" in refused.stderr
    subprocess.run([*check, "-DTOSA2C_EMULATE"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("flags", ["-DTOSA2C_PLAIN_C", "-O3"])
def test_portable_code_needs_no_extension(cli, tmp_path, flags):
    save_residual_block(tmp_path)
    run = ["run", "model.mlir", "--input=x.npy"]
    cli(*run, "--output-dir=want", "--interpret")
    cli(*run, "--output-dir=got", "--target=generic", f"--cflags={flags} {' '.join(STRICT[1:])}")
    want = np.load(tmp_path / "want/out0.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "got/out0.npy"), want)


def test_the_same_model_gives_the_same_bytes(cli, tmp_path):
    save_residual_block(tmp_path)
    cli("compile", "model.mlir", "-o", "first")
    cli("compile", tmp_path / "model.mlir", "-o", "second")
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes()


@pytest.mark.parametrize("goal", ["speed", "memory", "size"])
def test_the_banner_names_the_goal(cli, tmp_path, goal):
    save_residual_block(tmp_path)
    cli("compile", "model.mlir", f"--optimize={goal}")
    assert f" --optimize={goal} " in (tmp_path / "model.h").read_text()


def test_weight_sources_of_a_larger_compile_are_removed(cli, tmp_path):
    save_residual_block(tmp_path)
    cli("compile", "model.mlir")
    for name in ("model_weights_2.c", "model_weights_3.c", "other_weights_2.c"):
        (tmp_path / name).write_bytes((tmp_path / "model_weights.c").read_bytes())
    cli("compile", "model.mlir")
    left = {path.name for path in tmp_path.glob("*_weights*.c")}
    assert left == {"model_weights.c", "other_weights_2.c"}


def test_a_models_header_hides_none_of_the_systems(cli, tmp_path):
    cli("compile", "-", "--name=math", "-o", "out", input=ADD_TABLE.replace("LAST", "4"))
    program = """#include "model_math.h"
        int main(void) {
            int32_t x[4] = {0}, y[4];
            return model_math_run(NULL, x, y) || printf("%d", y[3]) < 0;
        }"""
    assert output_of(tmp_path, program) == "4"


def test_nor_one_that_the_runtime_includes(cli, root):
    """Without <fenv.h>, for one, the code would still build, and keep the caller's float state."""
    runtime = "".join(path.read_text() for path in (root / "runtime").glob("*.h"))
    names = set(re.findall(r"#include <(\w+)\.h>", runtime))
    assert "fenv" in names
    for name in names:
        words = ["compile", "-", f"--name={name}", "--list-outputs"]
        assert f"/model_{name}.h" in cli(*words, input=ADD_TABLE.replace("LAST", "4")).stdout
