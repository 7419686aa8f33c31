"""A quick slice on every target that is cross-built, and on the smallest C compiler."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import onnx_quantized
import onnx_writer
import pytest
from models import Network, save_residual_block, tensor
from random_graphs.graphs import random_graph
from random_graphs.harness import Harness, compiled
from random_graphs.layers import random_layers
from test_calls import check_running_sum

PICOLIBC = "--sysroot=/usr/lib/picolibc/riscv64-unknown-elf"
COMPILERS = {
    "cortex-m0": "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb",
    "cortex-m4": "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb",
    "cortex-m55": "arm-none-eabi-gcc -mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
    "rv32": "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32",
    "aarch64": "aarch64-linux-gnu-gcc",
    "aarch64-i8mm": "aarch64-linux-gnu-gcc -march=armv8.2-a+dotprod+i8mm",
    "rv32v": f"clang-19 --target=riscv32 {PICOLIBC} -march=rv32imac_zve32x_zvl128b",
    "rv64v": f"clang-19 --target=riscv64 {PICOLIBC} -march=rv64gcv",
    "wasm32": "clang-19 --target=wasm32-wasi -msimd128",
}
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
SOFT_FLOAT = re.compile(r"__aeabi_(c?[fd]|u?[il]2[fd])|__\w+[sd]f\d?\b|__fix")

MEMORY_FUNCTIONS = """
#include <stddef.h>
void *memcpy(void *to, const void *from, size_t n) { (void)from, (void)n; return to; }
void *memmove(void *to, const void *from, size_t n) { (void)from, (void)n; return to; }
void *memset(void *to, int byte, size_t n) { (void)byte, (void)n; return to; }
"""
SELF_TEST = """
#include "model.h"
#include "model_weights.h"
int semihost(int operation, const void *argument);
static _Alignas(MODEL_WORKSPACE_ALIGN) char workspace[MODEL_SELF_TEST_WORKSPACE_BYTES];
int main(void)
{
    char message[] = "sound 0, spoilt 0";
    message[6] += model_self_test(workspace);
    *(volatile int32_t *)model_conv2d_2_weights ^= 0x40404040;
    message[16] += model_self_test(workspace);
    semihost(4, message);
    return 0;
}
"""
PADDED_FP8 = """
!f8 = tensor<1xf8E4M3FN>
!image = tensor<1x7x8x2xf8E4M3FN>
!taps = tensor<4x2x2x3xf8E4M3FN>
func.func @main(%x: !image) -> tensor<1x1x5x6xf16> {
  %taps = "tosa.const"() <{values = dense<0.5> : !taps}> : () -> !taps
  %bias = "tosa.const"() <{values = dense<0.0> : tensor<6xf16>}> : () -> tensor<6xf16>
  %zero = "tosa.const"() <{values = dense<0.0> : !f8}> : () -> !f8
  %y = tosa.depthwise_conv2d %x, %taps, %bias, %zero, %zero {acc_type = f16,
      dilation = array<i64: 3, 1>, pad = array<i64: 2, 1, 1, 1>, stride = array<i64: 3, 2>}
      : (!image, !taps, tensor<6xf16>, !f8, !f8) -> tensor<1x1x5x6xf16>
  return %y : tensor<1x1x5x6xf16>
}
"""
TWO_CHANNELS = """
!one = tensor<1xf32>
!image = tensor<1x6x5x2xf32>
!taps = tensor<3x3x2x1xf32>
!result = tensor<1x5x4x2xf32>
func.func @main(%x: !image) -> !result {
  %taps = "tosa.const"() <{values = dense<0.5> : !taps}> : () -> !taps
  %bias = "tosa.const"() <{values = dense<[1.0, -2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %sums = tosa.depthwise_conv2d %x, %taps, %bias, %zero, %zero {acc_type = f32,
      dilation = array<i64: 1, 1>, pad = array<i64: 2, 3, 3, 1>, stride = array<i64: 2, 2>}
      : (!image, !taps, tensor<2xf32>, !one, !one) -> !result
  %y = tosa.clamp %sums {min_val = 0.5 : f32, max_val = 6.0 : f32, nan_mode = IGNORE}
      : (!result) -> !result
  return %y : !result
}
"""


def save_ragged_network(folder):
    """No channel count fills a vector or a word, and no row a tile."""
    net = Network((1, 7, 5, 3))
    stem = net.conv(net.input, 19)
    branch = net.conv(net.conv(net.conv(stem, 19, depthwise=True), 7, kernel=1), 19, kernel=1)
    net.save(folder, net.conv(net.add(stem, branch), 5))


def agrees_with_the_interpreter(cli, folder, *flags, **keywords):
    run = ["run", "model.mlir", "--input=x.npy"]
    cli(*run, "--output-dir=want", "--interpret")
    done = cli(*run, "--output-dir=got", *flags, **keywords)
    want = np.load(folder / "want/out0.npy")
    assert len(np.unique(want)) > 1
    return not done.stderr and np.array_equal(np.load(folder / "got/out0.npy"), want)


def instructions_for_each_mac(cli, target, level="-O2"):
    flags = [f"--target={target}", f"--cflags={level}", "--strategy=auto", "--format=json"]
    (result,) = json.loads(cli("bench", "model.mlir", *flags).stdout)["results"]
    assert result["right"]
    return result["median"] / result["macs"]


@pytest.mark.parametrize("target", ["scalar", *COMPILERS])
def test_random_programs_agree_with_the_interpreter(tosa2c, tmp_path, target):
    programs = [*map(random_graph, range(6)), *map(random_layers, range(6, 8))]
    report = Harness(tosa2c, compiled([f"--target={target}"])).report(programs, tmp_path)
    assert not report


@pytest.mark.parametrize(
    "flags",
    [
        *([f"--target={target}"] for target in COMPILERS),
        ["--target=cortex-m7", "--cflags=-mcpu=cortex-m7 -Os", "--optimize=size"],
        ["--target=cortex-m33", "--cflags=-mcpu=cortex-m33 -mfpu=fpv5-sp-d16", "--weights=file"],
        ["--target=cortex-m4", "--cflags=-O0 -DTOSA2C_EMULATE"],
        ["--target=cortex-m4", "--cflags=-DTOSA2C_PLAIN_C"],
        ["--target=cortex-m55", "--cflags=-O0"],
        ["--target=cortex-m55", "--cflags=-O0 -DTOSA2C_EMULATE"],
        ["--target=cortex-m55", "--cflags=-Os", "--optimize=memory", "--io=workspace"],
        ["--target=aarch64", "--cflags=-O0 -DTOSA2C_EMULATE"],
        ["--target=aarch64", "--cflags=-march=armv8-a"],
        ["--target=aarch64-i8mm", "--cflags=-O0 -DTOSA2C_EMULATE"],
        ["--target=scalar", "--cc=tcc"],
        ["--target=generic", "--cc=tcc", "--threads=1"],
    ],
    ids=" ".join,
)
def test_ragged_layers_are_exact(cli, tmp_path, flags):
    save_ragged_network(tmp_path)
    assert agrees_with_the_interpreter(cli, tmp_path, *flags)


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55", "aarch64", "rv32v", "wasm32"])
@pytest.mark.parametrize("rounding", ["SINGLE_ROUND", "DOUBLE_ROUND"])
def test_rescales_are_exact_at_every_shift(cli, tmp_path, target, rounding):
    """Values with low bits cleared make ties."""
    shifts = np.arange(2, 63)
    shape = (400, len(shifts))
    net = Network(shape, activations="i32")
    reach = 1 << np.minimum(shifts - 1, 31)
    x = net.random.integers(-reach, reach, shape) >> net.random.integers(0, 3, shape)
    x[::2] &= -1 << net.random.integers(0, 31, x[::2].shape)
    multipliers = net.random.integers(1 << 30, 1 << 31, len(shifts))
    multipliers[::3] = 1 << 30
    operands = [
        (net.input[0], tensor(shape, "i32")),
        net.constant(multipliers, "i32"),
        net.constant(shifts, "i8"),
        *[net.constant([0], "i32")] * 2,
    ]
    attrs = (
        "input_unsigned = false, output_unsigned = false, per_channel = true, "
        f"rounding_mode = {rounding}, scale32 = true"
    )
    net.save(tmp_path, (net.apply("rescale", operands, attrs, tensor(shape, "i32")), shape))
    np.save(tmp_path / "x.npy", np.maximum(x, -reach).astype("i4"))
    assert agrees_with_the_interpreter(cli, tmp_path, f"--target={target}")


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_clang_builds_for_a_board(cli, tmp_path, target):
    """It has no C library of its own, so it borrows GCC's."""
    gcc = [*COMPILERS[target].split(), "-mfloat-abi=hard"]
    libraries = [
        subprocess.check_output([*gcc, f"-print-file-name=lib{name}.a"], text=True).strip()
        for name in ("c", "rdimon", "gcc", "m")
    ]
    folders = " ".join(f"-L{os.path.dirname(path)}" for path in libraries)
    clang = "clang --target=arm-none-eabi -isystem /usr/lib/arm-none-eabi/include"
    flags = [f"--cc={clang}", f"--cflags=-nostdlib {folders} -lc -lrdimon -lgcc"]
    save_ragged_network(tmp_path)
    assert agrees_with_the_interpreter(cli, tmp_path, f"--target={target}", *flags)


FLOAT_SQUARES = """func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %x, %shift : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  return %0 : tensor<64xf32>
}"""


@pytest.mark.parametrize(
    ("target", "flag", "has_fpu"),
    [
        ("cortex-m4", "--cflags=", True),
        ("cortex-m4", "--cflags=-mcpu=cortex-m7", True),
        ("cortex-m4", "--cflags=-mfloat-abi=soft", False),
        ("cortex-m4", "--cflags=-mcpu=cortex-m4+nofp", False),
        ("cortex-m4", "--cflags=-march=armv7e-m", False),
        ("cortex-m4", "--cc=arm-none-eabi-gcc -mfloat-abi=soft", False),
        ("rv32", "--cflags=-march=rv32imafc -mabi=ilp32f", True),
    ],
)
def test_the_users_flags_win(cli, tmp_path, target, flag, has_fpu):
    """A product in software takes some 30 instructions, from a routine of some 400 bytes."""
    (tmp_path / "m.mlir").write_text(FLOAT_SQUARES)
    words = ["m.mlir", f"--target={target}", flag, "--format=json"]
    (result,) = json.loads(cli("bench", *words, "--strategy=auto").stdout)["results"]
    assert result["right"] and (result["median"] < 64 * 15) == has_fpu
    assert (json.loads(cli("report", *words).stdout)["code_bytes"] < 300) == has_fpu


@pytest.mark.parametrize("target", COMPILERS)
def test_shares_of_the_peak_under_an_emulator(cli, tmp_path, target):
    net = Network((1, 4, 4, 128))
    net.save(tmp_path, net.conv(net.input, 32, kernel=1))
    words = [f"--target={target}", "--strategy=auto", "--threads=1", "--layers", "--format=json"]
    race = json.loads(cli("bench", "model.mlir", *words).stdout)
    (layer,) = race["results"][0]["layers"]
    if race["unit"] == "instructions":
        rates = {peak["name"]: peak["rate"] for peak in race["peaks"]}
        assert layer["peak_share"] == pytest.approx(layer["rate"] / rates[layer["bound"]])
        assert 0.1 < layer["peak_share"] < 1
    else:
        assert bool(race["peaks"]) == bool(layer["bound"])


def test_a_core_that_the_board_lacks_is_refused(cli):
    words = ["bench", "-", "--target=cortex-m0", "--cflags=-mcpu=cortex-m4", "--strategy=auto"]
    assert "runs only Armv6-M" in cli(*words, input=FLOAT_SQUARES, status=1).stderr


def run_firmware(root, folder, *flags):
    """Links out/*.c with the example's start-up code, and gives what that prints."""
    board = root / "docs/examples/bare-metal"
    link = ["-O2", "-nostartfiles", "-T", board / "link.ld", board / "start.S"]
    build = [*COMPILERS["cortex-m4"].split(), *flags, *link, *folder.glob("out/*.c")]
    subprocess.run(build, cwd=folder, check=True)
    emulate = ["qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting"]
    emulate += ["-kernel", "a.out"]
    done = subprocess.run(emulate, cwd=folder, input=b"", capture_output=True, timeout=60)
    assert done.returncode == 0
    return done.stdout + done.stderr


def test_the_start_up_code_turns_the_fpu_on(root, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/main.c").write_text(
        "volatile float x = 3; int main(void) { return x * x != 9; }"
    )
    assert run_firmware(root, tmp_path, "-mfloat-abi=hard") == b""


def test_the_self_test_runs_on_a_board(cli, root, tmp_path):
    """Then a word of the second layer's weights is spoilt, in memory that QEMU lets us write."""
    net = Network((1, 8, 8, 4))
    net.save(tmp_path, net.conv(net.conv(net.conv(net.input, 8), 8), 4))
    cli("compile", "model.mlir", "--target=cortex-m4", "--self-test", "-o", "out")
    (tmp_path / "out/main.c").write_text(SELF_TEST)
    assert b"sound 0, spoilt 2" in run_firmware(root, tmp_path)


def test_a_board_keeps_the_state_between_calls(cli, tmp_path):
    check_running_sum(cli, tmp_path, ["--target=cortex-m4"])


def test_a_board_finds_files_whose_names_need_quoting(cli, tmp_path):
    save_ragged_network(tmp_path)
    folder = tmp_path / "a,  b"
    folder.mkdir()
    environment = os.environ | {"TMPDIR": str(folder)}
    assert agrees_with_the_interpreter(cli, tmp_path, "--target=cortex-m0", env=environment)


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "cortex-m55"])
@pytest.mark.parametrize("twins", ["", "-DTOSA2C_EMULATE"])
def test_int4_weights_take_half_a_byte(cli, tmp_path, target, twins):
    net = Network((1, 6, 6, 16), weights="i4")
    net.save(tmp_path, net.conv(net.conv(net.conv(net.input, 4), 2, kernel=1), 8, kernel=1))
    flags = [f"--target={target}", f"--cflags={twins}", "--keep=c"]
    assert agrees_with_the_interpreter(cli, tmp_path, *flags)
    sizes = re.findall(r"int8_t \w+\[(\d+)\]", (tmp_path / "c/model_weights.h").read_text())
    assert sum(map(int, sizes)) == (4 * 3 * 3 * 16 + 2 * 4 + 8 * 2) // 2


def assert_links_alone(cli, tmp_path, target, model):
    cli("compile", model, f"--target={target}", "-o", "out")
    (tmp_path / "out/memory.c").write_text(MEMORY_FUNCTIONS)
    link = ["-O2", "-ffreestanding", "-nostdlib", "-e", "model_run", *tmp_path.glob("out/*.c")]
    subprocess.run([*COMPILERS[target].split(), *STRICT, *link, "-lgcc"], cwd=tmp_path, check=True)
    assert not SOFT_FLOAT.search(subprocess.check_output(["nm", tmp_path / "a.out"], text=True))


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "cortex-m55", "rv32"])
def test_an_integer_model_needs_no_library_and_no_floats(cli, tmp_path, target):
    save_ragged_network(tmp_path)
    assert_links_alone(cli, tmp_path, target, "model.mlir")


@pytest.mark.parametrize(("target", "dtype"), [("cortex-m0", np.int8), ("cortex-m4", np.uint8)])
def test_a_quantized_onnx_model_needs_no_floats(cli, tmp_path, target, dtype):
    q = onnx_quantized.Quantized(dtype)
    data, expected = q.finish(onnx_quantized.network(q))
    (got,) = onnx_writer.run(cli, tmp_path, data, q.inputs, f"--target={target}")
    assert np.abs(got.astype(int) - expected).max() <= 1
    assert_links_alone(cli, tmp_path, target, "model.onnx")


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_code_for_another_core_names_its_flags(cli, tmp_path, target):
    save_ragged_network(tmp_path)
    cli("compile", "model.mlir", f"--target={target}", "-o", "out")
    check = [*COMPILERS["cortex-m0"].split(), *STRICT, "-fsyntax-only", "out/model.c"]
    refused = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode != 0
    assert f"-mcpu={target}" in refused.stderr
    subprocess.run([*check, "-DTOSA2C_EMULATE"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("flags", "package"),
    [
        (["--target=cortex-m4"], "gcc-arm-none-eabi"),
        (["--target=rv32"], "gcc-riscv64-unknown-elf"),
        (["--target=rv64v"], "clang-19"),
        (["--target=wasm32", f"--cc={shutil.which('clang-19')}"], "nodejs"),
        (["--target=cortex-m0", f"--cc={shutil.which('arm-none-eabi-gcc')}"], "qemu-system-arm"),
    ],
)
def test_a_missing_tool_names_its_package(cli, tmp_path, flags, package):
    save_ragged_network(tmp_path)
    (tmp_path / "wasm-ld-19").symlink_to(shutil.which("wasm-ld-19"))
    run = ["run", "model.mlir", "--input=x.npy", *flags]
    done = cli(*run, status=1, env={"PATH": str(tmp_path)})
    assert done.stderr.count("error:") == 1
    assert f"install the package {package}" in done.stderr


@pytest.mark.parametrize(
    ("target", "most"),
    [
        ("cortex-m0", 12),
        ("rv32", 5),
        ("cortex-m4", 2.3),
        ("cortex-m55", 0.6),
        ("rv32v", 0.3),
        ("rv64v", 0.3),
    ],
)
def test_instructions_for_each_mac(cli, tmp_path, target, most):
    """Counts are exact, so unlike times they can be tested."""
    save_residual_block(tmp_path)
    count = instructions_for_each_mac(cli, target)
    assert 1 / 16 < count < most
    assert instructions_for_each_mac(cli, target, "-Os") < 1.25 * count


@pytest.mark.parametrize(
    ("types", "on_m4", "on_m55"),
    [
        ({"rounding": "SINGLE_ROUND"}, 1.5, 0.3),
        ({"weights": "i4"}, 1.7, 0.35),
        ({"activations": "i16", "rounding": "SINGLE_ROUND"}, 1.7, 0.55),
    ],
    ids=["single rounding", "int4", "int16"],
)
def test_other_types_use_the_wide_instructions(cli, tmp_path, types, on_m4, on_m55):
    """The sums of the first layer of int16 exceed 32 bits."""
    net = Network((1, 6, 6, 128), **types)
    net.save(tmp_path, net.conv(net.conv(net.conv(net.input, 16), 16, depthwise=True), 16))
    assert instructions_for_each_mac(cli, "cortex-m4") < on_m4
    assert instructions_for_each_mac(cli, "cortex-m55") < on_m55


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
@pytest.mark.parametrize("level", ["-O2", "-Os"])
def test_kernels_keep_to_a_small_stack(cli, tmp_path, target, level):
    net = Network((1, 8, 8, 64))
    layer = net.conv(net.conv(net.input, 64, depthwise=True), 64, kernel=1)
    operands = [(layer[0], tensor(layer[1], "i8")), *[net.constant([0], "i8")] * 2]
    window = "kernel = array<i64: 8, 8>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>"
    shape = (1, 1, 1, 64)
    mean = net.apply("avg_pool2d", operands, f"acc_type = i32, {window}", tensor(shape, "i8"))
    net.save(tmp_path, (mean, shape))
    cli("compile", "model.mlir", f"--target={target}")
    build = [*COMPILERS[target].split(), level, "-Werror=stack-usage=600", "-c", "model.c"]
    subprocess.run(build, cwd=tmp_path, check=True)


def test_a_branch_reaches_over_many_helium_constants(cli, tmp_path):
    """The padding skips the decoding of fp8, whose length GCC 12 miscounts."""
    (tmp_path / "model.mlir").write_text(PADDED_FP8)
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(-8, 8, (1, 7, 8, 2)).astype("f4"))
    assert agrees_with_the_interpreter(cli, tmp_path, "--target=cortex-m55", "--optimize=size")


@pytest.mark.parametrize("twins", ["", "-DTOSA2C_EMULATE"])
def test_helium_keeps_every_partial_store_and_compares_every_lane(cli, tmp_path, twins):
    """Left to itself, GCC 12 drops stores of the first build and comparisons of the second."""
    (tmp_path / "model.mlir").write_text(TWO_CHANNELS)
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(-8, 8, (1, 6, 5, 2)).astype("f4"))
    assert agrees_with_the_interpreter(cli, tmp_path, "--target=cortex-m55", f"--cflags={twins}")


def test_libm_may_set_errno_on_a_board(cli, tmp_path):
    (tmp_path / "cos.mlir").write_text("""
        func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
          %0 = tosa.cos %arg0 : (tensor<f32>) -> tensor<f32>
          return %0 : tensor<f32>
        }""")
    np.save(tmp_path / "x.npy", np.float32(np.inf))
    cli("run", "cos.mlir", "--input=x.npy", "--output-dir=got", "--target=rv32")
    assert np.isnan(np.load(tmp_path / "got/out0.npy"))
