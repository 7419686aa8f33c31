"""Usage errors, and what each subcommand prints and writes."""

import json
import os
import shlex
import subprocess

import numpy as np
import pytest

COUNTER = """
tosa.variable @total = dense<10.0> : tensor<3xf32>
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %old = tosa.variable_read @total : tensor<3xf32>
  %step = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %0 = tosa.add %old, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %1 = tosa.add %0, %step : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  tosa.variable_write @total, %1 : tensor<3xf32>
  return %1 : tensor<3xf32>
}
"""

GATHER = """
func.func @main(%x: tensor<1x2x1xi8>, %i: tensor<1x1xi32>) -> tensor<1x1x1xi8> {
  %0 = tosa.gather %x, %i : (tensor<1x2x1xi8>, tensor<1x1xi32>) -> tensor<1x1x1xi8>
  return %0 : tensor<1x1x1xi8>
}
"""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Usage: tosa2c COMMAND"),
        ("compiel m", "did you mean 'compile'?"),
        ("compile", "no MODEL given"),
        ("validate a b", "expected one MODEL"),
        ("compile m --traget=generic", "did you mean '--target'?"),
        ("compile m --targ generic", "did you mean '--target'?"),
        ("compile m --target", "'--target' needs a value"),
        ("compile m --target=x86-64-avx", "did you mean 'x86-64-avx2'?"),
        ("compile m --optimize=sped", "speed, memory, size"),
        ("compile m --shape 1x2", "--shape takes"),
        ("compile m --name=", "must not be empty"),
        ("compile m -z", "no option '-z'"),
        ("run m --interpret=yes", "takes no value"),
        ("run m --inputs x", "did you mean '--input'?"),
        ("validate m --format=xml", "takes text|json"),
        ("validate m --extension=int8", "int16, int4, bf16"),
        ("opt m --canonicalise", "did you mean '--canonicalize'?"),
        ("opt m --cse=all", "takes no options"),
        ("opt m --tosa-validate=levle=8k", "did you mean 'level'?"),
        ("opt m --pass-pipeline='builtin.module(cse,inlin)'", "<pipeline>:1:20: error: 'inlin'"),
        ("opt m --pass-pipeline='builtin.module(cse'", "1:19: error: expected ',' or the ')'"),
        ("opt m --pass-pipeline='cse)'", "1:4: error: expected ',' or the end"),
        ("opt m --pass-pipeline='cse,,cse'", "expected the name of a pass"),
        ("opt m --pass-pipeline='func.func(inline)'", "move it out of 'func.func(...)'"),
        ("opt m --pass-pipeline='func.func(func.func(cse))'", "cannot be nested"),
        ("opt m --pass-pipeline='gpu.module(cse)'", "unknown anchor"),
        ("opt m --pass-pipeline='tosa-validate{level=8k'", "missing closing '}'"),
        ("opt m --pass-pipeline='tosa-validate{level=\"8k}'", "no closing"),
    ],
)
def test_wrong_usage_is_told_before_the_model_is_read(cli, words, message):
    assert message in cli(*shlex.split(words), status=2).stderr


@pytest.mark.parametrize("command", ["compile", "run", "validate", "opt"])
def test_a_missing_model_is_refused(cli, tmp_path, command):
    assert "cannot read 'absent.mlir'" in cli(command, "absent.mlir", status=1).stderr
    assert not list(tmp_path.iterdir())


def test_validate_names_what_a_model_needs(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(COUNTER)
    flags = cli("validate", "m.mlir").stdout.split("needs")[1].split()
    assert "--extension=variable" in flags
    cli("validate", "m.mlir", *flags)

    verdict = json.loads(cli("validate", "m.mlir", "--format=json").stdout)
    assert list(verdict) == ["version", "model", "valid", "needs", "diagnostics"]
    assert list(verdict["needs"]) == ["profiles", "extensions", "level", "tosa_version"]
    assert verdict["valid"] and verdict["needs"]["extensions"] == ["variable"]


def test_validate_gives_violations_as_json(cli, tmp_path):
    name = os.fsdecode(b"caf\xe9.mlir")
    (tmp_path / name).write_text(COUNTER)
    verdict = json.loads(
        cli("validate", name, "--format=json", "--extension=none", status=1).stdout
    )
    first = verdict["diagnostics"][0]
    assert not verdict["valid"] and verdict["needs"] is None
    assert list(first) == ["severity", "message", "file", "line", "column", "layer"]
    assert (first["severity"], first["line"]) == ("error", 2)


def test_the_printed_command_builds_the_code(cli, digits, tmp_path):
    folder = "it's $HOME/ü"
    printed = cli("compile", "-o", folder, digits / "model.mlir", "--name=digits").stdout
    (tmp_path / "app.c").write_text((digits / "main.c").read_text())
    subprocess.run(
        printed.splitlines()[-1],
        shell=True,
        cwd=tmp_path,
        check=True,
        env=os.environ | {"CPATH": folder},
    )
    image = (digits / "inputs" / "4.txt").read_bytes()
    assert b"4" in subprocess.check_output(tmp_path / "a.out", input=image).splitlines()[-1]


def test_compile_lists_what_it_will_write(cli, digits, tmp_path):
    words = ["compile", digits / "model.mlir", "-o", "out", "--weights=file"]
    listed = cli(*words, "--list-outputs").stdout.split()
    assert not list(tmp_path.iterdir())
    summary = json.loads(cli(*words, "--format=json").stdout)
    assert sorted(listed) == sorted(f"out/{path.name}" for path in (tmp_path / "out").iterdir())
    assert listed == [f"out/{name}" for name in summary["files"]]
    assert list(summary) == [
        *("version", "prefix", "target", "cflags", "workspace_bytes", "state_bytes"),
        *("weight_bytes", "needs_libm", "has_parallel_loops", "directory", "files"),
        *("sources", "entries", "pools"),
    ]


def test_compile_leaves_unchanged_files_untouched(cli, digits, tmp_path):
    cli("compile", digits / "model.mlir")
    with open(tmp_path / "model.c", "a") as source:
        source.write("stale")
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    cli("compile", digits / "model.mlir")
    assert [path.name for path in tmp_path.iterdir() if path.stat().st_mtime] == ["model.c"]


def test_bench_holds_a_given_pipeline_to_the_model_as_written(cli, root):
    model = root / "docs/examples/walkthrough/tiny.mlir"
    words = ["--pass-pipeline=compile", "--strategy=auto", "--target=scalar", "--rounds=1"]
    assert "right" in cli("bench", model, *words).stdout


def test_the_named_pipeline_is_the_default(cli, digits, tmp_path):
    dump = cli("compile", digits / "model.mlir", "-o", "a", "--dump-pass-pipeline").stderr
    cli("compile", digits / "model.mlir", "-o", "b", "--pass-pipeline", dump.splitlines()[1])
    assert (tmp_path / "a/model.c").read_text() == (tmp_path / "b/model.c").read_text()


@pytest.mark.parametrize(
    "flags",
    [
        "--interpret",
        "--target=generic --cflags '-std=c99 -Wall -Wextra -pedantic -Werror'",
        "--io=workspace",
        "--weights=file",
        "--io=workspace --weights=file --name=harness",
        "--no-fusion --no-packing --no-vectors --name=stdio",
    ],
)
def test_run_starts_from_the_initial_state(cli, tmp_path, flags):
    (tmp_path / "m.mlir").write_text(COUNTER)
    np.save(tmp_path / "x.npy", np.array([100, 200, 300], np.float32))
    done = cli("run", "m.mlir", "--input", "x.npy", *shlex.split(flags))
    assert done.stdout == "out0: tensor<3xf32> [111, 212, 313]\n"
    assert np.load(tmp_path / "out0.npy").tolist() == [111, 212, 313]


@pytest.mark.parametrize("flags", [[], ["--interpret"]])
def test_run_reports_a_bad_index(cli, tmp_path, flags):
    (tmp_path / "m.mlir").write_text(GATHER)
    np.save(tmp_path / "x.npy", np.zeros((1, 2, 1), np.int8))
    np.save(tmp_path / "i.npy", np.array([[2]], np.int32))
    done = cli("run", "m.mlir", "-i", "x.npy", "-i", "i.npy", "-o", "out", *flags, status=1)
    assert "tosa.gather" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cc=no-such-compiler"], "'no-such-compiler' was not found; install it, "),
        (["--cflags=--no-such-flag"], "--no-such-flag"),
        (["--cflags=-DA=it's -O0"], "' is not closed"),
        (["--input", "x.npy"], "'main' takes 1 input, but 2 were given"),
    ],
)
def test_run_says_why_it_cannot(cli, tmp_path, flags, message):
    (tmp_path / "m.mlir").write_text(COUNTER)
    np.save(tmp_path / "x.npy", np.zeros(3, np.float32))
    assert message in cli("run", "m.mlir", "--input", "x.npy", *flags, status=1).stderr


def test_opt_writes_through_links_and_devices(cli, tmp_path):
    (tmp_path / "real.mlir").write_text("old")
    (tmp_path / "link.mlir").symlink_to("real.mlir")
    cli("opt", "-o", "link.mlir", input=COUNTER)
    assert (tmp_path / "link.mlir").is_symlink()
    assert (
        cli("opt", "-o", "/dev/stdout", input=COUNTER).stdout
        == (tmp_path / "real.mlir").read_text()
    )


def test_the_library_example(build, digits):
    words = [build / "test/library_example", digits / "model.mlir", digits / "inputs/7.npy"]
    printed = subprocess.check_output(words, text=True)
    assert "need pro_int" in printed and "class 7 scores highest" in printed
    assert "example.c: " in printed
