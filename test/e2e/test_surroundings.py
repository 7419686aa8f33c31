"""Results do not depend on the caller's floating-point state, the compiler's flags or the machine.

The suite `firmware` has the same for other processors and for Clang."""

import os
import platform
import subprocess

import numpy as np
import pytest
from models import Network, tensor
from surroundings import (
    FAST_MATH_PARTS,
    IN_ODD_STATE,
    assert_right,
    constant,
    result_of,
    save_float_model,
    save_integer_model,
    save_rows,
)

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
MODELS = pytest.mark.parametrize("save", [save_integer_model, save_float_model])
ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="uses flags of x86")

# Three times x, in a loop; then a custom operator.
LOOP_AND_CUSTOM = """
!f = tensor<1xf32>
!i = tensor<i32>
func.func @main(%x: !f) -> !f {
  %one = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %three = "tosa.const"() <{values = dense<3> : !i}> : () -> !i
  %0:2 = tosa.while_loop (%i = %one, %sum = %x) : (!i, !f) -> (!i, !f) {
    %more = tosa.greater %three, %i : (!i, !i) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: !i, %sum: !f):
    %next = tosa.add %i, %one : (!i, !i) -> !i
    %larger = tosa.add %sum, %x : (!f, !f) -> !f
    tosa.yield %next, %larger : !i, !f
  }
  %1 = tosa.custom %0#1 {domain_name = "a", operator_name = "b", implementation_attrs = ""}
      : (!f) -> !f
  %2 = tosa.add %1, %x : (!f, !f) -> !f
  return %2 : !f
}"""
CUSTOM_APP = """
#include <fenv.h>
#include <stdio.h>
#include "m.h"
int m_custom_a_b(const m_tensor *in, int in_count, const m_tensor *out, int out_count,
                 const char *attrs, size_t length)
{
    *(float *)out->output = *(const float *)in->input;
    return printf("%d ", fegetround() == FE_UPWARD);
}
int main(void)
{
    static _Alignas(M_WORKSPACE_ALIGN) char workspace[M_WORKSPACE_BYTES];
    float x = 0x1.000006p0f, y;
    fesetround(FE_UPWARD);
    const int status = m_run(workspace, &x, &y);
    printf("%d %d %d %a", status, fegetround() == FE_UPWARD, fetestexcept(FE_ALL_EXCEPT), y);
}
"""
QUANTIZE_APP = """
#include <fenv.h>
#include <stdio.h>
#include "model.h"
int main(void)
{
    volatile float reals[] = {0.75f, 0.74999994f, 2.25f};
    volatile int8_t steps = 3;
    fesetround(FE_DOWNWARD);
    for (int i = 0; i < 3; i++)
        printf("%d ", model_in0_quantize(reals[i]));
    const float real = model_in0_dequantize(steps);
    printf("%d ", fetestexcept(FE_ALL_EXCEPT));
    printf("%a", real);
}
"""
# Only with -ffast-math is a NaN less itself 0.
INCLUDING_APP = """
#include "out/model.c"
int main(void)
{
    volatile int32_t bits = 0x7FC00000;
    const float nan = tosa_from_bits_i32(bits);
    return tosa_to_bits_f32(nan - nan) != 0;
}
"""
WITHOUT_FENV_APP = """
#include <fenv.h>
#include "model.h"
int main(void)
{
    static _Alignas(MODEL_WORKSPACE_ALIGN) char workspace[MODEL_WORKSPACE_BYTES + 1];
    static float x[MODEL_IN0_COUNT], y[MODEL_OUT0_COUNT];
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        if (model_run(workspace, x, y) != (i < 3 ? TOSA2C_ERROR_ROUNDING : 0))
            return 1;
    }
}
"""


def output_of(folder, program, *flags, sources="out/*.c"):
    (folder / "app.c").write_text(program)
    build = ["cc", "-O2", "-Iout", "app.c", *folder.glob(sources), *flags, "-lm"]
    subprocess.run(build, cwd=folder, check=True)
    return subprocess.check_output(["./a.out"], cwd=folder, text=True)


def complaints(folder, *flags):
    check = ["cc", *STRICT, *flags, "-fsyntax-only", "out/model.c"]
    return subprocess.run(check, cwd=folder, capture_output=True, text=True).stderr


@MODELS
@pytest.mark.parametrize(
    ("target", "flags"),
    [("generic", ""), ("native", "-flto"), ("scalar", "-DTOSA2C_PLAIN_C -flto")],
)
def test_the_callers_state_changes_no_result_and_is_kept(cli, tmp_path, save, target, flags):
    save(tmp_path)
    flags = [f"--target={target}", "--threads=1", f"--cflags={flags} {IN_ODD_STATE}"]
    assert_right(cli, tmp_path, *flags)


def test_each_thread_has_a_state_of_its_own(cli, tmp_path):
    """Unless told not to, LLVM's OpenMP gives every worker the state of the caller."""
    save_integer_model(tmp_path, 128)
    environment = os.environ | {"OMP_NUM_THREADS": "3", "KMP_INHERIT_FP_CONTROL": "false"}
    flags = ["--threads=3", f"--cflags={IN_ODD_STATE}", "--keep=out"]
    assert_right(cli, tmp_path, *flags, env=environment)
    assert "#pragma omp" in (tmp_path / "out/model.c").read_text()


def test_loops_switch_and_custom_operators_see_the_callers_state(cli, tmp_path):
    cli("compile", "-", "--name=m", "-o", "out", input=LOOP_AND_CUSTOM)
    *states, result = output_of(tmp_path, CUSTOM_APP).split()
    x = np.float32(float.fromhex("0x1.000006p0"))
    assert states == ["1", "4", "1", "0"]
    assert float.fromhex(result) == x + x + x + x


def test_a_rounding_mode_that_cannot_be_set_is_an_error(cli, tmp_path):
    save_float_model(tmp_path)
    cli("compile", "model.mlir", "--target=scalar", "-o", "out")
    assert output_of(tmp_path, WITHOUT_FENV_APP, "-ffreestanding", "-DTOSA2C_PLAIN_C") == ""


@pytest.mark.parametrize("flags", ["-O0", "-Ofast"])
def test_quantization_helpers_round_to_nearest(cli, tmp_path, flags):
    save_integer_model(tmp_path, 2)
    cli("compile", "model.mlir", "--target=scalar", "--quant=in0=0.3,0", "-o", "out")
    *steps, flags_set, real = output_of(tmp_path, QUANTIZE_APP, flags).split()
    scale = np.float32(0.3)
    assert list(map(int, steps)) == [
        int(x / scale + 0.5) for x in np.float32([0.75, 0.74999994, 2.25])
    ]
    assert (flags_set, float.fromhex(real)) == ("0", np.float32(3) * scale)


@MODELS
@pytest.mark.parametrize(
    "target",
    ["generic", "native", "scalar", pytest.param("x86-64", marks=ON_X86)],
)
def test_fast_math_changes_no_result(cli, tmp_path, save, target):
    """Linking with it also adds start-up code that flushes subnormals."""
    save(tmp_path)
    assert_right(cli, tmp_path, f"--target={target}", "--cflags=-Ofast -flto")


@pytest.mark.parametrize("flags", [*FAST_MATH_PARTS, "-O0 -ffast-math", "-Ofast -DTOSA2C_PLAIN_C"])
def test_no_part_of_fast_math_changes_a_result(cli, tmp_path, flags):
    save_float_model(tmp_path)
    assert_right(cli, tmp_path, "--target=scalar", f"--cflags={flags}")


def test_the_users_code_keeps_its_fast_math(cli, tmp_path):
    save_float_model(tmp_path)
    cli("compile", "model.mlir", "--target=scalar", "-o", "out")
    assert output_of(tmp_path, INCLUDING_APP, "-Ofast", sources="out/*_weights.c") == ""


@pytest.mark.parametrize("plain", ["-UTOSA2C_PLAIN_C", "-DTOSA2C_PLAIN_C"])
@pytest.mark.parametrize(
    ("machine", "complaint"),
    [
        ("-U__BYTE_ORDER__ -D__BYTE_ORDER__=__ORDER_BIG_ENDIAN__", "needs a little-endian machine"),
        ("-U__BYTE_ORDER__ -D__BIG_ENDIAN__", "needs a little-endian machine"),
        ("-U__BYTE_ORDER__ -D__LITTLE_ENDIAN__=0", "needs a little-endian machine"),
        ("-U__BYTE_ORDER__ -U__x86_64__ -U__ARM_ARCH", "add -DTOSA2C_LITTLE_ENDIAN"),
        ("-U__BYTE_ORDER__ -U__x86_64__ -U__ARM_ARCH -DTOSA2C_LITTLE_ENDIAN", None),
        ("-U__BYTE_ORDER__", None),
        ("-U__INT_MAX__ -D__INT_MAX__=32767", "needs an int of 32 bits"),
    ],
)
def test_an_unsuitable_machine_stops_the_build(cli, tmp_path, plain, machine, complaint):
    save_integer_model(tmp_path, 2)
    cli("compile", "model.mlir", "--target=scalar", "-o", "out")
    said = complaints(tmp_path, "-ffreestanding", plain, *machine.split())
    assert complaint in said if complaint else not said


@ON_X86
def test_excess_precision_stops_the_build(cli, tmp_path):
    save_integer_model(tmp_path)
    cli("compile", "model.mlir", "--target=generic", "-o", "out")
    assert "add -msse2 -mfpmath=sse" in complaints(tmp_path, "-mfpmath=387")


@pytest.mark.parametrize("plain", ["-UTOSA2C_PLAIN_C", "-DTOSA2C_PLAIN_C"])
@pytest.mark.parametrize("target", ["generic", "scalar"])
def test_floats_need_no_hosted_header(cli, tmp_path, target, plain):
    save_rows(tmp_path, [1.0] * 20, "%y = tosa.log %x : (!row) -> !row\n", ["y", "x"])
    cli("compile", "model.mlir", f"--target={target}", "-o", "out")
    own = subprocess.check_output(["cc", "-print-file-name=include"], text=True).strip()
    assert not complaints(tmp_path, "-ffreestanding", "-nostdinc", "-isystem", own, plain)


def test_lanes_that_are_set_one_by_one_are_initialized(cli, tmp_path):
    net = Network((1, 6, 7, 5), activations="i32", rounding="SINGLE_ROUND")
    result = net.rescale(*net.input, "i32", "i32", 32, per_channel=False)
    net.save(tmp_path, result)
    assert_right(cli, tmp_path, "--target=generic", f"--cflags=-O3 {' '.join(STRICT[1:])}")


@pytest.mark.parametrize("target", ["native", "scalar"])
def test_a_square_root_by_pow_takes_the_sign_off_zero_and_infinity(cli, tmp_path, target):
    body = constant("half", "0.5") + "%y = tosa.pow %x, %half : (!row, !one) -> !row\n"
    save_rows(tmp_path, [-np.inf, -0.0, 4, -4, np.inf], body, ["y", "x"])
    roots = result_of(cli, tmp_path, f"--target={target}")[0]
    np.testing.assert_array_equal(roots, [np.inf, 0, 2, np.nan, np.inf])
    assert not np.signbit(roots[1])


STEPS = "stride = array<i64: 1, 1>, acc_type = f32"
POOL = f"{{{STEPS}, pad = array<i64: 1, 1, 1, 1>, kernel = array<i64: 3, 3>}} : (!x, !one, !one)"
PADDED, UNPADDED = (
    f"{{{STEPS}, pad = array<i64: {pad}>, dilation = array<i64: 1, 1>}}"
    " : (!x, !w, !one, !one, !one)"
    for pad in ("1, 1, 1, 1", "0, 0, 0, 0")
)


@pytest.mark.parametrize("way", ["--interpret", "--target=native", "--strategy=decomposed"])
@pytest.mark.parametrize(
    ("op", "weights", "want"),
    [
        ("negate %x, %a, %b : (!x, !one, !one)", (1,), -(7 - 2) + 1),
        (f"avg_pool2d %x, %a, %b {POOL}", (1,), (7 - 2) + 1),
        (f"conv2d %x, %w, %b, %a, %b {PADDED}", (2, 3, 3, 2), 8 * (7 - 2) * (4 - 1) + 1),
        (f"depthwise_conv2d %x, %w, %b, %a, %b {UNPADDED}", (1, 1, 2, 1), (7 - 2) * (4 - 1) + 1),
    ],
    ids=["negate", "avg_pool2d", "conv2d", "depthwise_conv2d"],
)
def test_a_float_zero_point_that_is_an_input_is_applied(cli, tmp_path, way, op, weights, want):
    (tmp_path / "model.mlir").write_text(f"""
        !x = tensor<1x2x2x2xf32>
        !w = {tensor(weights, "f32")}
        !one = tensor<1xf32>
        func.func @main(%x: !x, %a: !one, %b: !one) -> !x {{
          {constant("w", "4.0", "!w")}
          %y = tosa.{op} -> !x
          return %y : !x
        }}""")
    for name, values in {"x": np.full((1, 2, 2, 2), 7), "a": [2], "b": [1]}.items():
        np.save(tmp_path / f"{name}.npy", np.float32(values))
    assert (result_of(cli, tmp_path, "--input=a.npy", "--input=b.npy", way) == want).all()
