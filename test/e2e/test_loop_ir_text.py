"""The text after each pass of `compile` holds all that the later passes need."""

import re
import subprocess

import pytest
from random_graphs.graphs import random_graph
from random_graphs.layers import random_layers
from random_graphs.values import module_text


def run(*command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[:2000]
    return done


def passes_of_compile(tosa2c, text, flags):
    dump = run(tosa2c, "opt", "--compile", "--dump-pass-pipeline", *flags, text=text).stderr
    pipeline = next(line for line in dump.splitlines() if line.startswith("builtin.module("))
    return re.findall(r"[(,] *([\w-]+(?:\{[^}]*\})?)(?=[,)])", pipeline)


def c_code(tosa2c, folder, text, flags):
    (folder / "model.mlir").write_text(text)
    run(tosa2c, "compile", folder / "model.mlir", "-o", folder, *flags, text=None)
    return re.sub(r"/\*.*?\*/", "", (folder / "model.c").read_text(), flags=re.DOTALL)


def check_every_stage(tosa2c, folder, model, flags):
    text = model
    for step in passes_of_compile(tosa2c, model, flags):
        text = run(tosa2c, "opt", f"--pass-pipeline={step}", *flags, text=text).stdout
        assert run(tosa2c, "opt", text=text).stdout == text, step
    assert "loop.kernel" in text
    assert text == run(tosa2c, "opt", "--compile", *flags, text=model).stdout
    from_text = c_code(tosa2c, folder, text, [*flags, "--pass-pipeline=symbol-dce"])
    assert from_text == c_code(tosa2c, folder, model, flags)


@pytest.mark.parametrize("flags", [["--threads=1"], ["--target=x86-64-avx2", "--threads=4"]])
def test_graphs(tosa2c, tmp_path, flags):
    check_every_stage(tosa2c, tmp_path, module_text([random_graph(n) for n in range(40)]), flags)


@pytest.mark.parametrize("flags", [["--optimize=memory"], ["--target=x86-64-avx2"]])
def test_layers(tosa2c, tmp_path, flags):
    check_every_stage(tosa2c, tmp_path, module_text([random_layers(n) for n in range(8)]), flags)


def test_run_takes_finished_loop_ir(cli, digits, tmp_path):
    flags = ["--target=generic", "--threads=1"]
    seven = ["--input", digits / "inputs/7.npy"]
    cli("run", digits / "model.mlir", *seven, "--interpret", "-o", "want")
    cli("opt", digits / "model.mlir", "--compile", *flags, "-o", "loops.mlir")
    words = ["run", "loops.mlir", "--pass-pipeline=plan-memory", *flags]
    cli(*words, *seven, "--expect", tmp_path / "want/out0.npy")
    assert "takes 1 input, but 2" in cli(*words, *seven, *seven, status=1).stderr


@pytest.mark.parametrize("passes", ["", "verify-plan", "plan-memory"])
def test_loop_ir_keeps_to_its_target(cli, digits, passes):
    """The two share their functions' names, so the C could build, with vectors half as wide."""
    text = cli("opt", digits / "model.mlir", "--compile", "--target=x86-64-avx512-vnni").stdout
    words = ["compile", "-", f"--pass-pipeline={passes}", "--target=x86-64-avx2"]
    assert "give --target=x86-64-avx512-vnni" in cli(*words, input=text, status=1).stderr
    unknown = text.replace("x86-64-avx512-vnni", "z80")
    assert "names no target" in cli(*words, input=unknown, status=1).stderr


def test_loop_ir_is_compiled_only_on_request(cli, root):
    model = root / "docs/examples/walkthrough/tiny.mlir"
    text = cli("opt", model, "--tosa-to-linalg-pipeline").stdout
    assert "if you trust the file" in cli("compile", "-", input=text, status=1).stderr
    assert "_run()" in cli("compile", "-", "--pass-pipeline=compile", input=text).stdout
