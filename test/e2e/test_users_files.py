"""No command replaces a file that it reads, and generated C replaces only its own kind."""

import os
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from test_faults import contents

MODEL = """!t = tensor<3xi32>
func.func @main(%x: !t) -> (!t, !t) {
  %0 = tosa.add %x, %x : (!t, !t) -> !t
  %1 = tosa.add %0, %x : (!t, !t) -> !t
  return %0, %1 : !t, !t
}"""
X = np.array([1, 2, 3], np.int32)
QUICK = "--target=scalar --cflags=-O0"


@pytest.fixture(autouse=True)
def users_files(tmp_path):
    (tmp_path / "app.mlir").write_text(MODEL)
    (tmp_path / "plan").write_text("tosa2c-schedule 1\n")
    (tmp_path / "custom.c").write_text("int custom;\n")
    (tmp_path / "out").mkdir()
    np.save(tmp_path / "x.npy", X)


@pytest.fixture
def refused(cli, tmp_path):
    """Gives the message of a command that must fail and change nothing."""

    def run(command, **keywords):
        before = contents(tmp_path)
        message = cli(*shlex.split(command), status=1, **keywords).stderr
        assert contents(tmp_path) == before
        return message

    return run


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    ("read", "written", "command"),
    [
        ("app.mlir", "o", "opt app.mlir -o o"),
        ("app.mlir", "o", "opt o -o app.mlir"),
        ("app.mlir", "o", "opt --split-input-file app.mlir -o o"),
        ("app.mlir", "o", "tune app.mlir -o o"),
        ("app.mlir", "out/app.c", "compile app.mlir -o out"),
        ("app.mlir", "out/out0.npy", "run app.mlir -i x.npy --interpret -o out"),
        ("plan", "o", "opt app.mlir --schedule plan -o o"),
        ("plan", "o", "tune app.mlir --schedule plan -o o"),
        ("x.npy", "o", "tune app.mlir -i x.npy -o o"),
        ("x.npy", "out1.npy", "run app.mlir -i x.npy --interpret"),
        ("x.npy", "out/layer1.npy", f"run app.mlir -i x.npy --dump-layers out {QUICK}"),
        ("x.npy", "out/app.h", "run app.mlir -i x.npy --keep out"),
        ("custom.c", "o", "tune app.mlir --cflags custom.c -o o"),
        ("custom.c", "o", "tune app.mlir --cflags @custom.c -o o"),
        ("custom.c", "o", "tune app.mlir --cc 'cc -include custom.c' -o o"),
    ],
)
def test_a_file_that_is_read_is_not_replaced(refused, tmp_path, link, read, written, command):
    link(tmp_path / read, tmp_path / written)
    assert "would destroy the input" in refused(command)


@pytest.mark.parametrize("command", ["opt", "tune -"])
def test_nor_is_the_file_behind_standard_input(refused, tmp_path, command):
    with open(tmp_path / "app.mlir") as model:
        assert "input '<stdin>'" in refused(f"{command} -o ./out/../app.mlir", stdin=model)


@pytest.mark.parametrize(
    "command",
    ["run app.mlir -i x.npy --keep out/1-auto", "bench app.mlir --keep out --strategy=auto"],
)
def test_nor_is_generated_c_that_the_build_reads(cli, refused, command):
    cli("compile", "app.mlir", "-o", "out/1-auto")
    assert "would destroy" in refused(f"{command} --cflags '-include out/1-auto/app.h'")


@pytest.mark.parametrize("flags", ["--interpret", QUICK])
@pytest.mark.parametrize(("expected", "status"), [(2 * X, 0), (2 * X + 1, 1)])
def test_an_expected_file_survives_and_is_compared(cli, tmp_path, flags, expected, status):
    np.save(tmp_path / "out0.npy", expected.astype(np.int64))
    before = (tmp_path / "out0.npy").read_bytes()
    done = cli(*f"run app.mlir -i x.npy --expect out0.npy {flags}".split(), status=status)
    assert ("3 of 3 elements differ" in done.stderr) == bool(status)
    assert (tmp_path / "out0.npy").read_bytes() == before
    assert np.array_equal(np.load(tmp_path / "out1.npy"), 3 * X)


def test_a_log_behind_standard_output_keeps_its_lines(tosa2c, tmp_path):
    with open(tmp_path / "plan", "a") as log:
        subprocess.run([tosa2c, "opt", "app.mlir", "-o", "/dev/stdout"], cwd=tmp_path, stdout=log)
    text = (tmp_path / "plan").read_text()
    assert text.startswith("tosa2c-schedule 1\n") and "tosa.add" in text


def test_a_missing_expected_file_is_not_made(refused):
    assert "cannot read" in refused("run app.mlir -i x.npy --expect out0.npy --interpret")


def test_every_bit_of_an_i64_is_compared(cli, tmp_path):
    model = "func.func @main(%x: tensor<1xi64>) -> tensor<1xi64> { return %x : tensor<1xi64> }"
    np.save(tmp_path / "x.npy", [2**62 + 1])
    np.save(tmp_path / "y.npy", [2**62])
    done = cli("run", "-", "-i", "x.npy", "--expect=y.npy", "--interpret", input=model, status=1)
    assert f"is {2**62 + 1}, not {2**62}" in done.stderr


@pytest.mark.parametrize(
    "name", ["app.c", "app.h", "app_weights.c", "app_weights_2.c", "app.weights", "tosa2c_base.h"]
)
@pytest.mark.parametrize("command", ["compile -o out", "run -i x.npy --keep out"])
def test_a_file_of_the_users_stops_generated_c(refused, tmp_path, command, name):
    (tmp_path / "out" / name).write_text("/* Calls the model, compiled by tosa2c 0.1.0. */\n")
    message = refused(f"{command} app.mlir --weights=file")
    assert f"'out/{name}'" in message and "tosa2c did not write it" in message


def test_a_link_stops_generated_c(refused, tmp_path):
    (tmp_path / "app.c").symlink_to("not-yet.c")
    assert "'./app.c'" in refused("compile app.mlir")


@pytest.mark.parametrize(
    "command",
    [
        "compile -o out/1-auto --weights=file --self-test",
        f"run -i x.npy --keep out/1-auto --dump-layers layers {QUICK}",
        f"bench --keep out --strategy=auto --layers --rounds=1 {QUICK}",
    ],
)
def test_earlier_output_is_replaced_even_with_other_line_ends(cli, tmp_path, command):
    cli(*command.split(), "app.mlir")
    fresh = contents(tmp_path / "out")
    for path in (tmp_path / "out/1-auto").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n") + b"older")
    cli(*command.split(), "app.mlir")
    assert contents(tmp_path / "out") == fresh


def test_every_runtime_header_is_known_as_tosa2cs(cli, root, tmp_path):
    for header in (root / "runtime").glob("*.h"):
        shutil.copy(header, tmp_path / "app.h")
        cli("compile", "app.mlir")


def test_only_this_models_stale_weights_are_removed(cli, tmp_path):
    cli("compile", "app.mlir")
    cli("compile", "app.mlir", "--name=app_weights_3")
    for number in (2, 4):
        shutil.copy(tmp_path / "app_weights.c", tmp_path / f"app_weights_{number}.c")
    cli("compile", "app.mlir")
    assert [path.name for path in tmp_path.glob("app_weights_?.c")] == ["app_weights_3.c"]


@pytest.mark.parametrize(
    ("first", "second"), [("app", "app_weights"), ("app_weights", "app")], ids=["code", "weights"]
)
@pytest.mark.parametrize("weights", ["embed", "file"])
def test_another_models_files_are_not_replaced(cli, refused, first, second, weights):
    for _ in range(2):
        cli("compile", "app.mlir", f"--name={first}")
    message = refused(f"compile app.mlir --name={second} --weights={weights}")
    assert "'./app_weights." in message and f"belongs to the model '{first}'" in message


def test_nor_is_a_further_file_of_its_weights(cli, refused, tmp_path):
    cli("compile", "app.mlir")
    shutil.copy(tmp_path / "app_weights.c", tmp_path / "app_weights_2.c")
    assert "belongs to the model 'app'" in refused("compile app.mlir --name=app_weights_2")
