"""The scripts and commands of the manual's pages on exporters."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from test_exporters import HERE, python_for, python_with

sys.path.append(str(HERE.parent / "e2e"))
from manual import blocks, examples, follow

PRETRAINED = HERE.parent.parent / "bench/requirements-pretrained.txt"


def follow_page(page, folder, build, python, requirements):
    """What the page installs must be among the requirements, which `python` has already."""
    (install, _), *commands = examples(page)
    for package in install.split()[2:]:
        assert re.search(rf"(?m)^{re.escape(package)}(==|$)", Path(requirements).read_text())
    for script in blocks(page, "python"):
        subprocess.run([python, "-c", script], cwd=folder, check=True)
    for program in blocks(page, "c"):
        (folder / "app.c").write_text(program)
    return follow(commands, folder, build, python.parent)


def test_pytorch(build, tmp_path):
    python = python_with("pretrained", PRETRAINED)
    printed = follow_page("docs/pytorch.md", tmp_path, build, python, PRETRAINED)
    assert printed.endswith(f"class {np.load(tmp_path / 'expected.npy').argmax()}\n")


def test_executorch(build, tmp_path):
    requirements = HERE / "requirements-torch.txt"
    follow_page("docs/executorch.md", tmp_path, build, python_for("torch"), requirements)
    assert np.load(tmp_path / "results/out0.npy").shape == (1, 5)
