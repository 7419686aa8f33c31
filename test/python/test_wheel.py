"""Each way to install gives the command and the module, and needs no system package."""

import os
import re
import shutil
import sys
import zipfile

import pytest
from installing import call, pip


def copy_of_sources(root, folder):
    for name in call("git", "ls-files", "-zco", "--exclude-standard", cwd=root).split("\0"):
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, folder / name)
    return folder


def repository(root, folder):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    copy_of_sources(root, folder)
    for words in ["init"], ["add", "."], [*identity, "commit", "-m", "Sources"]:
        call("git", *words, cwd=folder)
    return f"git+file://{folder}"


@pytest.mark.parametrize("way", ["wheel", "folder", "git"])
def test_pip_gives_the_command_and_the_module(root, wheel, digits, tmp_path, way):
    make = {"wheel": lambda *_: wheel, "folder": copy_of_sources, "git": repository}[way]
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    pip("install", make(root, tmp_path / "sources"), python=python)
    shutil.rmtree(tmp_path / "sources", ignore_errors=True)
    script = (
        "import numpy, tosa2c\n"
        "scores = tosa2c.load('model.mlir', target='scalar')(numpy.load('inputs/7.npy'))\n"
        "print('tosa2c', tosa2c.__version__, scores.argmax())"
    )
    environment = os.environ | {"TOSA2C_CACHE": str(tmp_path / "cache")}
    version = call(tmp_path / "venv/bin/tosa2c", "--version").strip()
    assert call(python, "-c", script, cwd=digits, env=environment) == f"{version} 7\n"
    assert wheel.name.startswith(version.replace(" ", "-"))


def test_auditwheel_finds_nothing_to_add(wheel, tmp_path):
    call(sys.executable, "-m", "auditwheel", "repair", "-w", tmp_path, wheel)
    (repaired,) = tmp_path.glob("*manylinux*.whl")
    before, after = (
        {name for name in zipfile.ZipFile(path).namelist() if not name.endswith("/")}
        for path in (wheel, repaired)
    )
    assert after == before


def test_only_the_c_library_is_linked(site):
    (extension,) = site.glob("tosa2c/*.so")
    for binary in extension, site / "bin/tosa2c":
        needed = re.findall(r"NEEDED +(\w+)", call("objdump", "-p", binary))
        assert set(needed) <= {"libc", "libm", "ld"}
    assert re.findall(r" [TD] (\w+)", call("nm", "-D", extension)) == ["PyInit__native"]


def test_the_wheel_has_its_licences_and_types(site):
    licences = {path.stem: path.read_text() for path in site.glob("*.dist-info/licenses/*")}
    assert sorted(licences) == ["jansson", "nanopb", "uthash"]
    assert all("Copyright" in text for text in licences.values())
    assert (site / "tosa2c/py.typed").exists() and (site / "tosa2c/_native.pyi").exists()
