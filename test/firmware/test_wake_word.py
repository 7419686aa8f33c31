"""The example that goes from a .tflite file to a wake word that streams on a board."""

import os
import subprocess
import sys

import numpy as np
import pytest
from manual import blocks


@pytest.fixture
def example(root):
    return root / "docs/examples/wake-word"


def heard(example, tosa2c, folder, *words):
    done = subprocess.run(
        [example / "run", *words],
        cwd=folder,
        env=os.environ | {"TOSA2C": str(tosa2c), "OUT": "out"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_it_prints_what_its_page_shows(example, tosa2c, tmp_path):
    (shown,) = blocks("docs/examples/wake-word/README.md", "text")
    assert heard(example, tosa2c, tmp_path) == shown


def test_the_script_makes_the_files(example, tmp_path):
    subprocess.run([sys.executable, "-B", example / "make_model.py", tmp_path], check=True)
    for name in ("whistle.tflite", "frames.bin"):
        assert (tmp_path / name).read_bytes() == (example / name).read_bytes()


def test_a_users_files_give_the_classes_of_whole_windows(cli, example, tosa2c, tmp_path):
    frames = np.random.default_rng(0).integers(0, 100, (60, 8), np.int8)
    frames.tofile(tmp_path / "my frames.bin")
    padded = np.concatenate([np.zeros((16, 8), np.int8), frames])
    windows = [padded[end : end + 16].reshape(1, 16, 1, 8) for end in range(2, 61, 2)]
    np.save(tmp_path / "windows.npy", windows)
    model = example / "whistle.tflite"
    cli("run", model, "--interpret", "--calls=30", "--input=windows.npy")
    classes = np.load(tmp_path / "out0.npy").reshape(30, 2).argmax(1)
    changes = np.flatnonzero(np.diff(classes, prepend=-1))
    assert len(changes) > 2
    want = "".join(f"hop {i + 1}: class {classes[i]}\n" for i in changes) + "done after 30 hops\n"
    assert heard(example, tosa2c, tmp_path, model, "my frames.bin", "1,2") == want
