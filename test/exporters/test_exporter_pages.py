"""The scripts and commands of the manual's page on PyTorch's exporters."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from test_exporters import HERE, python_for, python_with

sys.path.append(str(HERE.parent / "e2e"))
from manual import blocks, examples, follow

PAGE = "docs/pytorch.md"
PRETRAINED = HERE.parent.parent / "bench/requirements-pretrained.txt"


def follow_exporter(index, folder, build, python, requirements):
    """What the page installs must be among the requirements, which `python` has already."""
    commands = list(examples(PAGE))
    start = [i for i, (command, _) in enumerate(commands) if command.startswith("pip ")][index]
    for package in commands[start][0].split()[2:]:
        assert re.search(rf"(?m)^{re.escape(package)}(==|$)", Path(requirements).read_text())
    subprocess.run([python, "-c", blocks(PAGE, "python")[index]], cwd=folder, check=True)
    steps = itertools.takewhile(lambda each: not each[0].startswith("pip "), commands[start + 1 :])
    follow(steps, folder, build, python.parent)


def test_torch_mlir(build, tmp_path):
    follow_exporter(0, tmp_path, build, python_with("pretrained", PRETRAINED), PRETRAINED)
    got, expected = (np.load(tmp_path / name) for name in ("results/out0.npy", "expected.npy"))
    assert got.argmax() == expected.argmax() and (tmp_path / "out/resnet18.h").exists()


def test_executorch(build, tmp_path):
    follow_exporter(1, tmp_path, build, python_for("torch"), HERE / "requirements-torch.txt")
    assert np.load(tmp_path / "results/out0.npy").shape == (1, 5)
