"""RISC-V's vectors and WebAssembly's SIMD."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from models import tensor
from surroundings import assert_right, save_float_model, save_integer_model
from test_targets import (
    COMPILERS,
    SOFT_FLOAT,
    STRICT,
    agrees_with_the_interpreter,
    save_ragged_network,
)
from test_vectors import check_elementwise_functions, elementwise_model

TARGETS = ["rv32v", "rv64v", "wasm32"]
SELF_TEST = """#include "model.h"
static _Alignas(MODEL_WORKSPACE_ALIGN) char workspace[MODEL_SELF_TEST_WORKSPACE_BYTES];
int main(void) { return model_self_test(workspace) ? 1 : 42; }
"""
PROJECT = """cmake_minimum_required(VERSION 3.21)
project(app C)
add_executable(tosa2c::tosa2c IMPORTED)
set_target_properties(tosa2c::tosa2c PROPERTIES IMPORTED_LOCATION "{tool}")
include("{root}/compiler/install/tosa2cAddModel.cmake")
tosa2c_add_model(model model.mlir TARGET {target} OPTIONS --self-test)
"""


def emulators_with(folder, vlen):
    """QEMU takes the last -cpu. It also spoils the lanes that an instruction is free to spoil."""
    (folder / "bin").mkdir()
    for bits in (32, 64):
        name = f"qemu-system-riscv{bits}"
        cpu = f"rv{bits},v=true,vext_spec=v1.0,vlen={vlen},rvv_ta_all_1s=true,rvv_ma_all_1s=true"
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {shutil.which(name)} "$@" -cpu {cpu}')
        (folder / "bin" / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


@pytest.mark.parametrize("target", ["rv32v", "rv64v"])
@pytest.mark.parametrize("vlen", [128, 256, 512])
def test_one_build_suits_every_vector_length(cli, tmp_path, target, vlen):
    save_ragged_network(tmp_path)
    environment = emulators_with(tmp_path, vlen)
    assert agrees_with_the_interpreter(cli, tmp_path, f"--target={target}", env=environment)


@pytest.mark.parametrize(
    ("target", "cflags"),
    [
        *((target, level) for target in TARGETS for level in ("-O0", "-O2")),
        ("rv32v", "-march=rv32imafc_zve32x_zvl128b"),
        ("rv64v", "-march=rv64gcv_zvl512b"),
    ],
)
def test_elementwise_functions(cli, tmp_path, target, cflags):
    check_elementwise_functions(cli, tmp_path, f"--target={target}", f"--cflags={cflags}")


@pytest.mark.parametrize(
    "flags",
    [
        ["--target=rv32v", "--cflags=-Os", "--optimize=memory", "--io=workspace"],
        ["--target=rv64v", "--cflags=-march=rv64gcv_zvl256b", "--weights=file"],
        ["--target=rv64v", "--cflags=-DTOSA2C_EMULATE -march=rv64gc"],
        ["--target=wasm32", "--weights=file", "--threads=4"],
        ["--target=wasm32", "--cflags=-DTOSA2C_EMULATE -mno-simd128"],
    ],
    ids=" ".join,
)
def test_other_builds_are_exact(cli, tmp_path, flags):
    save_ragged_network(tmp_path)
    assert agrees_with_the_interpreter(cli, tmp_path, *flags)


@pytest.mark.parametrize("target", TARGETS)
def test_a_cast_saturates_and_a_reversal_reads_backwards(cli, tmp_path, target):
    x = np.float32([np.nan, np.inf, 2**31, 2**31 - 128, 3e38, 0.5, 1.5, 2.5, 2**23 + 1, 0])
    np.save(tmp_path / "x.npy", np.concatenate([x, -x]))
    floats, whole = tensor([20], "f32"), tensor([20], "i32")
    (tmp_path / "model.mlir").write_text(f"""func.func @main(%x: {floats}) -> {whole} {{
        %0 = tosa.reverse %x {{axis = 0 : i32}} : ({floats}) -> {floats}
        %1 = tosa.cast %0 : ({floats}) -> {whole}
        return %1 : {whole} }}""")
    assert agrees_with_the_interpreter(cli, tmp_path, f"--target={target}")


@pytest.mark.parametrize("target", TARGETS)
def test_special_floats_and_fast_math(cli, tmp_path, target):
    save_float_model(tmp_path)
    assert_right(cli, tmp_path, f"--target={target}")
    save_integer_model(tmp_path)
    assert_right(cli, tmp_path, f"--target={target}", "--cflags=-O3 -ffast-math")


@pytest.mark.parametrize("target", TARGETS)
def test_the_code_is_silent_and_names_the_flags_that_it_needs(cli, tmp_path, target):
    save_ragged_network(tmp_path)
    (tmp_path / "floats.mlir").write_text(elementwise_model())
    for model in ("model", "floats"):
        cli("compile", f"{model}.mlir", f"--target={target}")
    *compiler, flag = COMPILERS[target].split()
    check = [*compiler, *STRICT, "-fsyntax-only", "model.c", "floats.c"]
    subprocess.run([*check, flag], cwd=tmp_path, check=True)
    subprocess.run([*check, "-DTOSA2C_EMULATE"], cwd=tmp_path, check=True)
    refused = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode != 0 and flag in refused.stderr


@pytest.mark.parametrize(
    ("target", "march"), [("rv32v", "rv32imac_zve32x_zvl64b"), ("rv64v", "rv64gc_zve32f_zvl128b")]
)
def test_vectors_that_are_too_small_stop_the_build(cli, tmp_path, target, march):
    save_ragged_network(tmp_path)
    run = ["run", "model.mlir", "--input=x.npy", f"--target={target}", f"--cflags=-march={march}"]
    assert "this model needs Clang 19" in cli(*run, status=1).stderr


def test_an_integer_model_for_rv32v_needs_no_floats(cli, tmp_path):
    save_ragged_network(tmp_path)
    cli("compile", "model.mlir", "--target=rv32v")
    build = [*COMPILERS["rv32v"].split(), "-O2", "-ffreestanding", "-c", "model.c"]
    subprocess.run(build, cwd=tmp_path, check=True)
    assert not SOFT_FLOAT.search(subprocess.check_output(["nm", tmp_path / "model.o"], text=True))


@pytest.mark.parametrize("target", ["rv32v", "rv64v"])
def test_a_report_counts_each_layers_code(cli, tmp_path, target):
    save_ragged_network(tmp_path)
    report = json.loads(cli("report", "model.mlir", f"--target={target}", "--format=json").stdout)
    of_layers = sum(layer["code_bytes"] for layer in report["layers"])
    assert 0.8 * report["code_bytes"] < of_layers <= report["code_bytes"]


def test_the_board_of_an_application_core_has_one_thread(cli, tmp_path):
    save_ragged_network(tmp_path)
    bench = ["bench", "model.mlir", "--target=rv64v", "--strategy=auto", "--format=json"]
    assert [result["threads"] for result in json.loads(cli(*bench).stdout)["results"]] == [1]


def test_a_compiler_without_its_library_names_the_packages(cli, tmp_path):
    save_ragged_network(tmp_path)
    run = ["run", "model.mlir", "--input=x.npy", "--target=wasm32", "--cflags=--sysroot=nowhere"]
    done = cli(*run, status=1)
    assert "and wasi-libc" in done.stderr


def build_with_cmake(folder, root, tosa2c, target):
    save_ragged_network(folder)
    (folder / "CMakeLists.txt").write_text(PROJECT.format(tool=tosa2c, root=root, target=target))
    compiler, flags = COMPILERS[target].split(maxsplit=1)
    toolchain = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
    toolchain += [f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS={flags}"]
    subprocess.run(["cmake", "-B", "built", *toolchain], cwd=folder, check=True)
    subprocess.run(["cmake", "--build", "built"], cwd=folder, check=True)
    return folder / "built/libmodel.a"


@pytest.mark.parametrize("target", ["rv32v", "rv64v"])
def test_cmake_builds_a_library_for_risc_v(root, tosa2c, tmp_path, target):
    library = build_with_cmake(tmp_path, root, tosa2c, target)
    assert b"vwmacc.vx" in subprocess.check_output(["riscv64-unknown-elf-objdump", "-d", library])


def test_the_self_test_of_cmakes_library_passes_under_node(root, tosa2c, tmp_path):
    library = build_with_cmake(tmp_path, root, tosa2c, "wasm32")
    (tmp_path / "app.c").write_text(SELF_TEST)
    build = [*COMPILERS["wasm32"].split(), "-Ibuilt/model.tosa2c", "app.c", library, "-o", "app"]
    subprocess.run(build, cwd=tmp_path, check=True)
    done = subprocess.run(["node", root / "runtime/harness/wasi.mjs", "app"], cwd=tmp_path)
    assert done.returncode == 42
