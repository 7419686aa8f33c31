"""A build is reused exactly when nothing that went into it has changed."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx_writer
import pytest
from samples import X, added, adder, custom


@pytest.fixture
def builds(module, tmp_path, monkeypatch):
    """Counts the libraries that the C compiler has linked."""
    compiler = tmp_path / "counting-cc"
    compiler.write_text('#!/bin/sh\ncase "$*" in *-shared*) echo >>log;; esac\nexec cc "$@"\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    return lambda: Path("log").read_text().count("\n")


def test_the_key_is_the_content_the_options_and_the_compiler(module, builds, tmp_path):
    for folder in ("a", "b"):
        Path(folder).mkdir()
        Path(folder, "m.mlir").write_bytes(adder(1))
        assert module.load(f"{folder}/m.mlir")(X).tolist() == added(1) and builds() == 1
    stamp = os.stat("a/m.mlir").st_mtime_ns
    Path("a/m.mlir").write_bytes(adder(2))
    os.utime("a/m.mlir", ns=(stamp, stamp))
    assert module.load("a/m.mlir")(X).tolist() == added(2) and builds() == 2
    assert module.load("a/m.mlir", target="scalar").target == "scalar" and builds() == 3
    with open("counting-cc", "a") as compiler:
        compiler.write("# a new release\n")
    assert module.load("a/m.mlir")(X).tolist() == added(2) and builds() == 4


def test_installing_libomp_changes_the_key(module, monkeypatch, tmp_path):
    monkeypatch.setattr(module._native, "libomp", lambda: "libomp.so")
    module.load(adder())
    (tmp_path / "libomp.so").touch()
    module.load(adder())
    assert len(list(tmp_path.glob("cache/builds/tosa2c-*"))) == 2


def test_external_data_is_part_of_the_key(module, builds):
    g = onnx_writer.Graph()
    weights = g.constant(np.float32([0, 0]), changes=onnx_writer.external("w.bin"))
    g.output(g.node("Mul", g.input("x", np.float32, [2]), weights))
    Path("m.onnx").write_bytes(onnx_writer.model(g))
    for weight in (2, 3, 2):
        Path("w.bin").write_bytes(np.float32([weight, 5]).tobytes())
        assert module.load("m.onnx")(np.float32([1, 1])).tolist() == [weight, 5]
    assert builds() == 2


def test_a_build_with_the_users_own_c_is_not_kept(module):
    source, options = custom('\n#include "body.h"\n')
    Path("body.h").write_text("return 0;")
    module.load(source, **options)(X)
    Path("body.h").write_text("return 1;")
    with pytest.raises(module.Error, match="custom operator failed"):
        module.load(source, **options)(X)
    assert not list(Path("cache/builds").iterdir())


def loader(amount=1):
    Path("m.mlir").write_bytes(adder(amount))
    script = "import numpy, tosa2c; print(tosa2c.load('m.mlir')(numpy.int32([0] * 4))[0])"
    return [sys.executable, "-c", script]


def test_processes_share_one_build(builds):
    command = loader(7)
    children = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [child.communicate()[0] for child in children] == [b"7\n"] * 4
    assert builds() == 1


@pytest.mark.parametrize("name", ["m.so", "build.json"])
def test_a_damaged_build_is_made_again(builds, name):
    subprocess.run(loader(), check=True)
    (path,) = Path("cache/builds").glob(f"*/{name}")
    os.truncate(path, 100)
    assert subprocess.check_output(loader()) == b"1\n" and builds() == 2


def test_unused_builds_go(module):
    module.load(adder(1))
    (old,) = Path("cache/builds").glob("tosa2c-*")
    os.utime(old, (0, 0))
    module.load(adder(2))
    assert not old.exists() and len(list(Path("cache/builds").glob("tosa2c-*"))) == 1


def test_the_folder_is_private(module):
    module.load(adder())
    assert Path("cache/builds").stat().st_mode & 0o777 == 0o700
    Path("cache/builds").chmod(0o777)
    with pytest.raises(module.Error, match="with mode 700"):
        module.load(adder())


def test_a_model_loads_without_a_cache(module, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("TOSA2C_CACHE", "file")
    assert module.load(adder(), weights="file")(X).tolist() == added()


def test_ctrl_c_stops_the_compiler_and_leaves_nothing(builds, tmp_path):
    os.mkfifo("started")
    Path("tmp").mkdir()
    Path("counting-cc").write_text('#!/bin/sh\n[ "$1" = --version ] || { >started; sleep 600; }\n')
    child = subprocess.Popen(
        loader(),
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    Path("started").read_text()
    child.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
    assert not [*Path("tmp").iterdir(), *Path("cache/builds").glob("tosa2c-*")]
