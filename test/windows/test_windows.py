"""tosa2c.exe does what the tool for Linux does. `exe` runs the one, and `cli` the other."""

import json
import os
import shutil
import subprocess

import numpy as np
import onnx_writer
import pytest
from test_manual import image_network, keyword_spotter

COMPILER = "x86_64-w64-mingw32-gcc"
FOLDER = "mes modèles 模型"


@pytest.fixture
def model(digits, tmp_path):
    (tmp_path / FOLDER).mkdir()
    shutil.copy(digits / "model.mlir", tmp_path / FOLDER / "net.mlir")
    shutil.copy(digits / "inputs/7.npy", tmp_path / FOLDER / "семь.npy")
    return f"{FOLDER}\\net.mlir"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("net.mlir", "--target=x86-64"),
        ("net.mlir", "--target=cortex-m4 --optimize=memory --weights=file"),
        ("kws.tflite", "--target=cortex-m55 --package=arduino"),
        ("net.onnx", "--shape=batch=2"),
    ],
)
def test_compile_writes_the_same_bytes(exe, cli, model, tmp_path, name, flags):
    (tmp_path / FOLDER / "kws.tflite").write_bytes(keyword_spotter())
    (tmp_path / FOLDER / "net.onnx").write_bytes(image_network())
    folder = f"Z:{tmp_path}/{FOLDER}/new földer/c".replace("/", "\\")
    assert folder in exe("compile", f"{FOLDER}\\{name}", "-o", folder, *flags.split()).stdout
    cli("compile", f"{FOLDER}/{name}", "-o", "linux", *flags.split())
    assert contents(tmp_path / FOLDER / "new földer/c") == contents(tmp_path / "linux")


@pytest.mark.parametrize("words", ["validate", "report --format=json", "opt --canonicalize"])
def test_the_other_commands_print_the_same(exe, cli, model, words):
    words = [*words.split(), f"{FOLDER}/net.mlir"]
    assert exe(*words).stdout == cli(*words).stdout


def test_standard_input_is_binary(exe, cli, root):
    path = root / "test/import/Inputs/llvm17.mlirbc"
    assert exe("opt", input=path.read_bytes()).stdout == cli("opt", path).stdout


def test_errors(exe, tmp_path):
    (tmp_path / "bäd.mlir").write_bytes(b"func.func @main() {\r\n  return %x : i8\r\n}")
    assert exe("compile", "bäd.mlir", "-o", "out", status=1).stderr.startswith("bäd.mlir:2:")
    assert "No such file" in exe("compile", "missing.mlir", status=1).stderr
    assert "did you mean '--target'" in exe("compile", "x", "--taget=generic", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_the_users_files_are_safe(exe, model, tmp_path):
    os.link(tmp_path / FOLDER / "net.mlir", tmp_path / "link.mlir")
    for other_name in f"{FOLDER}/NET.MLIR", "link.mlir":
        assert "destroy the input" in exe("opt", model, "-o", other_name, status=1).stderr
    (tmp_path / "net.c").write_text("mine")
    assert "tosa2c did not write it" in exe("compile", model, status=1).stderr
    assert (tmp_path / "net.c").read_text() == "mine"


def test_only_changed_files_are_replaced(exe, model, tmp_path):
    exe("compile", model, "-o", "out")
    before = {path.name: path.stat().st_mtime_ns for path in (tmp_path / "out").iterdir()}
    exe("compile", model, "-o", "out\\", "--no-fusion")
    changed = {n for n, t in before.items() if (tmp_path / "out" / n).stat().st_mtime_ns != t}
    assert "net.c" in changed and "tosa2c_base.h" not in changed


@pytest.mark.parametrize(("location", "status"), [("data/wé.bin", 0), ("..\\wé.bin", 1)])
def test_external_data_stays_in_the_models_folder(exe, tmp_path, location, status):
    g = onnx_writer.Graph()
    weights = g.constant(np.float32([0, 0]), changes=onnx_writer.external(location))
    g.output(g.node("Mul", g.input("x", np.float32, [2]), weights))
    (tmp_path / FOLDER / "data").mkdir(parents=True)
    (tmp_path / FOLDER / "m.onnx").write_bytes(onnx_writer.model(g))
    for folder in tmp_path, tmp_path / FOLDER / "data":
        (folder / "wé.bin").write_bytes(np.float32([2, 5]).tobytes())
    np.save(tmp_path / "x.npy", np.float32([1, 1]))
    done = exe("run", f"{FOLDER}\\m.onnx", "-i", "x.npy", "--interpret", status=status)
    assert "out of the model's folder" in done.stderr if status else "[2, 5]" in done.stdout


@pytest.mark.parametrize(
    "flags",
    ["--interpret", "--target=native", "--target=x86-64", "--target=generic --weights=file"],
)
def test_run(exe, cli, model, tmp_path, flags):
    done = exe("run", model, "-i", f"{FOLDER}\\семь.npy", "-o", "résultat", *flags.split())
    cli("run", f"{FOLDER}/net.mlir", "-i", f"{FOLDER}/семь.npy", "--interpret")
    assert (tmp_path / "résultat/out0.npy").read_bytes() == (tmp_path / "out0.npy").read_bytes()
    assert done.used_scratch == (flags != "--interpret")


@pytest.mark.parametrize(("cc", "gets_flag"), [("cc", True), ("cc -wrapper ./old", False)])
def test_run_allows_for_an_unaligned_stack(exe, model, tmp_path, cc, gets_flag):
    flag = "-muse-unaligned-vector-move"
    old_tools = tmp_path / "old"
    old_tools.write_text(f'#!/bin/sh\ncase "$*" in *as\\ *{flag}*) exit 1;; esac\nexec "$@"\n')
    old_tools.chmod(0o755)
    run = "run", model, "-i", f"{FOLDER}/семь.npy", "--target=scalar", f"--cc={cc}"
    exe(*run, "--cflags=-O0")
    assert (flag in exe(*run, "--cflags=-O0 -v -lmissing", status=1).stderr) == gets_flag


def test_generated_code_never_calls_mingws_fmaf(cli, tmp_path):
    (tmp_path / "net.onnx").write_bytes(image_network())
    cli("compile", "net.onnx", "--target=x86-64-avx2")
    build = [COMPILER, "-O0", "-S", "-o-", tmp_path / "net.c"]
    assembly = subprocess.check_output([*build, "-mavx2", "-mfma"])
    assert b"vfmadd" in assembly and b"fmaf" not in assembly
    emulated = subprocess.run([*build, "-DTOSA2C_EMULATE"], capture_output=True)
    assert emulated.returncode and b"rounds twice" in emulated.stderr


def test_bench(exe, model):
    flags = "--strategy=auto", "--rounds=1", "--layers", "--target=scalar", "--format=json"
    (result,) = json.loads(exe("bench", model, *flags).stdout)["results"]
    assert result["median"] > 0


def test_the_compiler_gets_its_words_and_is_heard(exe, model, tmp_path):
    (tmp_path / "sày it.c").write_text("#pragma message WORDS\n#error the end\n")
    run = "run", model, "-i", f"{FOLDER}/семь.npy", "--target=scalar"
    flags = r"""--cflags=-O0 '-DWORDS="a \"b\" c\\"' 'sày it.c'"""
    said = exe(*run, flags, status=1).stderr
    assert '#pragma message: a "b" c\\' in said and "the end" in said and "\\0D" not in said
    assert "'no-cc' was not found" in exe(*run, "--cc=no-cc", status=1).stderr


def test_the_zip_has_the_library_and_the_licences(root, wine, unpacked, digits, tmp_path):
    shutil.copy(unpacked / "bin/libtosa2c.dll", tmp_path)
    source = root / "docs/examples/library/main.c"
    flags = f"-I{unpacked}/include", f"-L{unpacked}/lib", "-ltosa2c"
    subprocess.run([COMPILER, source, "-o", tmp_path / "example.exe", *flags], check=True)
    printed = wine("example.exe", digits / "model.mlir", digits / "inputs/7.npy").stdout
    assert "class 7 scores highest" in printed
    licences = sorted(path.stem for path in unpacked.glob("share/doc/tosa2c/licences/*"))
    assert licences == ["jansson", "nanopb", "uthash"]
