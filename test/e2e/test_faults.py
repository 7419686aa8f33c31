"""A full disk, a folder that cannot be written and Ctrl-C leave nothing behind or half-written."""

import ctypes
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))


@pytest.mark.parametrize("folder", ["out", "new/deeper"])
def test_a_full_disk_keeps_the_earlier_code(cli, digits, tmp_path, folder):
    cli("compile", digits / "model.mlir", "-o", "out")
    before = contents(tmp_path)
    words = ["compile", digits / "model.mlir", "-o", folder, "--io=workspace", "--weights=file"]
    assert "cannot write" in cli(*words, status=1, preexec_fn=small_disk).stderr
    assert contents(tmp_path) == before


def test_a_full_disk_keeps_the_earlier_ir(cli, digits, tmp_path):
    (tmp_path / "out.mlir").write_text("earlier")
    cli("opt", digits / "model.mlir", "-o", "out.mlir", status=1, preexec_fn=small_disk)
    assert contents(tmp_path) == {tmp_path / "out.mlir": b"earlier"}


def test_full_standard_output_is_an_error(tosa2c, digits):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [tosa2c, "opt", digits / "model.mlir"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1 and b"cannot write to standard output" in done.stderr


@pytest.mark.parametrize("folder", ["file", "file/below", "taken", ""])
def test_a_place_that_cannot_be_written(cli, digits, tmp_path, folder):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "taken" / "model.c").mkdir(parents=True)
    before = contents(tmp_path)
    assert "error: " in cli("compile", digits / "model.mlir", "-o", folder, status=1).stderr
    assert contents(tmp_path) == before


def obey_permissions():
    """Even as root. For any other user the call fails, and is not needed."""
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


@pytest.mark.parametrize("words", ["compile -o out", "compile -o out/new", "opt -o out/model.c"])
def test_a_read_only_folder_keeps_its_files(cli, digits, tmp_path, words):
    cli("compile", digits / "model.mlir", "-o", "out", "--io=workspace")
    before = contents(tmp_path)
    (tmp_path / "out").chmod(0o555)
    done = cli(*words.split(), digits / "model.mlir", status=1, preexec_fn=obey_permissions)
    assert "Permission denied" in done.stderr and contents(tmp_path) == before


def test_a_full_disk_stops_a_run_cleanly(cli, digits, tmp_path):
    words = ["run", digits / "model.mlir", "-i", digits / "inputs/7.npy"]
    done = cli(*words, status=1, preexec_fn=small_disk, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert "cannot write" in done.stderr and not contents(tmp_path)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process_id):
    try:
        return ") Z " in Path(f"/proc/{process_id}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGALRM", "SIGKILL"]


@pytest.mark.parametrize("number", [signal.Signals[name] for name in SIGNALS], ids=SIGNALS)
def test_a_signal_ends_the_compiler_and_its_children(tosa2c, digits, tmp_path, number):
    scratch, started, compiler = tmp_path / "scratch", tmp_path / "started", tmp_path / "cc"
    scratch.mkdir()
    compiler.write_text('touch "$TMPDIR/cc.o"; sleep 90 & echo $$ $! >pid; mv pid started; wait')
    tool = subprocess.Popen(
        [tosa2c, "run", digits / "model.mlir", "-i", digits / "inputs/7.npy", "--cc", "sh cc"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: number == signal.SIGKILL or signal.signal(number, signal.SIG_DFL),
    )
    wait_until(lambda: started.exists() or tool.poll() is not None)
    tool.send_signal(number)
    assert tool.wait(60) == -number
    wait_until(lambda: all(map(has_ended, started.read_text().split())))
    assert not (tmp_path / "out0.npy").exists()
    assert number == signal.SIGKILL or not contents(scratch)


def test_what_a_compiler_leaves_running_ends_with_it(cli, digits, tmp_path):
    (tmp_path / "cc").write_text("sleep 90 & echo $! >pid; exit 1")
    cli("run", digits / "model.mlir", "-i", digits / "inputs/7.npy", "--cc", "sh cc", status=1)
    wait_until(lambda: has_ended(int((tmp_path / "pid").read_text())))


def test_a_compilers_error_is_shown_among_any_number_of_warnings(cli, digits, tmp_path):
    warnings = "#warning a warning that is of no interest\n" * 300
    (tmp_path / "noisy.c").write_text(f"{warnings}#error the real cause\n{warnings}")
    words = ["run", digits / "model.mlir", "-i", digits / "inputs/7.npy", "--target=scalar"]
    assert "the real cause" in cli(*words, "--cflags=-O0 noisy.c", status=1).stderr
