"""What test/e2e/test_surroundings.py checks, on other processors and with other compilers."""

import os
import subprocess

import numpy as np
import pytest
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
CLANG_FOR_M4 = "--target=arm-none-eabi -mcpu=cortex-m4 -mfloat-abi=hard -ffreestanding"
ADVICE = "build this file with -fno-fast-math"


def complaints(folder, compiler):
    build = [*compiler.split(), *STRICT, "-O2", "-S", "out/model.c"]
    return subprocess.run(build, cwd=folder, capture_output=True, text=True).stderr


def save_for(target, kind, folder):
    if kind == "integer":
        save_integer_model(folder)
    else:
        save_float_model(folder, subnormals=target != "cortex-m55")


@pytest.mark.parametrize("kind", ["integer", "float"])
@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("aarch64", ""),
        ("cortex-m4", ""),
        ("cortex-m4", "-DTOSA2C_PLAIN_C -DTOSA2C_EMULATE"),
        ("cortex-m55", ""),
        ("rv32", "-march=rv32imafc -mabi=ilp32f"),
    ],
)
def test_neither_the_callers_state_nor_fast_math_matters(cli, tmp_path, target, flags, kind):
    """An integer model saturates, which sets a flag on Arm."""
    save_for(target, kind, tmp_path)
    flags = [f"--target={target}", "--threads=1", f"--cflags=-Ofast {flags} {IN_ODD_STATE}"]
    assert_right(cli, tmp_path, *flags)


@pytest.mark.parametrize("kind", ["integer", "float"])
@pytest.mark.parametrize("target", ["rv32v", "rv64v"])
def test_the_callers_state_does_not_reach_risc_vs_vectors(cli, tmp_path, target, kind):
    save_for(target, kind, tmp_path)
    assert_right(cli, tmp_path, f"--target={target}", f"--cflags={IN_ODD_STATE}")


def test_each_thread_of_an_arm64_has_a_state_of_its_own(cli, tmp_path):
    save_integer_model(tmp_path, 128)
    flags = ["--target=aarch64", "--threads=3", f"--cflags={IN_ODD_STATE}"]
    assert_right(cli, tmp_path, *flags, env=os.environ | {"OMP_NUM_THREADS": "3"})


@pytest.mark.parametrize(
    ("target", "flags"),
    [("generic", ""), ("native", ""), ("x86-64-avx2", "-DTOSA2C_EMULATE -mno-avx")],
)
def test_an_integer_model_is_right_under_clangs_fast_math(cli, tmp_path, target, flags):
    save_integer_model(tmp_path)
    flags = [f"--target={target}", "--cc=clang", "--threads=1", f"--cflags=-Ofast {flags}"]
    assert_right(cli, tmp_path, *flags)


@pytest.mark.parametrize("flags", ["-Ofast -fno-finite-math-only", *FAST_MATH_PARTS[1:]])
def test_clang_undoes_most_of_fast_math_for_floats(cli, tmp_path, flags):
    save_float_model(tmp_path)
    assert_right(cli, tmp_path, "--target=generic", "--cc=clang", f"--cflags={flags}")


@pytest.mark.parametrize("flags", ["-ffast-math", "-fno-honor-nans", *FAST_MATH_PARTS])
def test_what_clang_cannot_undo_stops_the_build(cli, tmp_path, flags):
    save_float_model(tmp_path)
    cli("compile", "model.mlir", "--target=cortex-m4", "-o", "out")
    assert ADVICE in complaints(tmp_path, f"clang {CLANG_FOR_M4} {flags}")
    assert "error" not in complaints(tmp_path, f"clang {CLANG_FOR_M4} {flags} -fno-fast-math -w")


@pytest.mark.parametrize("plain", ["", "-DTOSA2C_PLAIN_C"])
@pytest.mark.parametrize(
    ("machine", "complaint"),
    [
        ("s390x-linux-gnu", "little-endian"),
        ("powerpc-linux-gnu", "little-endian"),
        ("armeb-none-eabi -U__BYTE_ORDER__", "little-endian"),
        ("msp430", "an int of 32 bits"),
        ("avr -mmcu=atmega2560 -Wno-avr-rtlib-linking-quirks", "an int of 32 bits"),
    ],
)
def test_an_unsuitable_machine_stops_the_build(cli, tmp_path, machine, complaint, plain):
    save_integer_model(tmp_path, 2)
    cli("compile", "model.mlir", "--target=scalar", "-o", "out")
    assert complaint in complaints(tmp_path, f"clang --target={machine} -ffreestanding {plain}")


@pytest.mark.parametrize("kind", ["integer", "float"])
@pytest.mark.parametrize("target", ["x86-64-avx2", "x86-64-avx512-vnni"])
def test_clang_for_windows_takes_the_x86_targets(cli, tmp_path, target, kind):
    save_for(target, kind, tmp_path)
    cli("compile", "model.mlir", f"--target={target}", "-o", "out")
    clang = "clang --target=x86_64-pc-windows-msvc -march=icelake-server -ffreestanding"
    assert not complaints(tmp_path, clang)
    assert "%ymm" in (assembly := (tmp_path / "model.s").read_text()) or "%zmm" in assembly


def flushed(x):
    return np.where(abs(x) < np.finfo("f4").tiny, np.copysign(0, x), x).astype("f4")


def test_helium_gives_the_value_of_a_subnormal_or_that_of_zero(cli, tmp_path):
    """TOSA allows either, and lets a result that is subnormal be flushed too."""
    unary = ["log", "exp", "tanh", "erf", "sigmoid", "rsqrt", "reciprocal", "ceil", "floor", "abs"]
    body = "".join(f"%{op} = tosa.{op} %x : (!row) -> !row\n" for op in unary)
    for name, exponent in {"root": 0.5, "square": 2.0, "power": 0.3}.items():
        body += constant(f"{name}_exponent", exponent)
        body += f"%{name} = tosa.pow %x, %{name}_exponent : (!row, !one) -> !row\n"
    for elem in ("f16", "bf16", "f8E4M3FN", "f8E5M2", "i32"):
        body += f"%to_{elem} = tosa.cast %x : (!row) -> tensor<1xNx{elem}>\n"
        body += f"%{elem} = tosa.cast %to_{elem} : (tensor<1xNx{elem}>) -> !row\n"
    rows = [*unary, "root", "square", "power", "f16", "bf16", "f8E4M3FN", "f8E5M2", "i32"]
    sizes = np.float32([1e-45, 3e-42, 1e-40, 1.1e-38, 1.2e-38, 5e-38, 1e-30, 0])
    x = np.concatenate([sizes, -sizes])
    save_rows(tmp_path, flushed(x), body, rows)
    of_zero = result_of(cli, tmp_path, "--interpret")
    save_rows(tmp_path, x, body, rows)
    exact = result_of(cli, tmp_path, "--interpret")
    got = result_of(cli, tmp_path, "--target=cortex-m55")
    allowed = [
        np.isclose(got, want, rtol=1e-6, atol=0, equal_nan=True)
        for want in (exact, flushed(exact), of_zero)
    ]
    assert list(np.array(rows)[~np.any(allowed, 0).all(1)]) == []
    np.testing.assert_allclose(got[0], exact[0], rtol=1e-6)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_helium_orders_and_moves_subnormals_exactly(cli, tmp_path, level):
    truths = "tensor<1xNxi1>"
    body = constant("tiny", "2.0e-40") + "%y = tosa.reverse %x {axis = 1 : i32} : (!row) -> !row\n"
    for op in ("maximum", "minimum"):
        body += f"%{op} = tosa.{op} %x, %y : (!row, !row) -> !row\n"
        body += f"%{op}_number = tosa.{op} %x, %y {{nan_mode = IGNORE}} : (!row, !row) -> !row\n"
    for name, (low, high) in {"relu": (0.0, 6.0), "band": ("-2.0e-40", "2.0e-40")}.items():
        limits = f"min_val = {low} : f32, max_val = {high} : f32"
        body += f"%{name} = tosa.clamp %x {{{limits}}} : (!row) -> !row\n"
    for op in ("greater", "greater_equal", "equal"):
        body += f"%is_{op} = tosa.{op} %x, %y : (!row, !row) -> {truths}\n"
        body += f"%{op} = tosa.select %is_{op}, %x, %tiny : ({truths}, !row, !one) -> !row\n"
    rows = ["maximum", "minimum", "maximum_number", "minimum_number", "relu", "band"]
    x = [1e-40, 3e-40, -1e-40, -3e-40, 0, 1e-45, np.nan, 1, 1e-40, 2e-40, -0.0, 2e-40, -2e-40, 0]
    save_rows(tmp_path, [*x, 2e-40, 4e-40], body, [*rows, "greater", "greater_equal", "equal"])
    assert_right(cli, tmp_path, "--target=cortex-m55", f"--cflags={level}")
