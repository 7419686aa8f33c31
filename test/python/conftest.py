"""Builds the wheel, and tests the module as it is installed from that."""

import importlib
import sys
from pathlib import Path

import pytest
from installing import pip

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))


@pytest.fixture(scope="session")
def wheel(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--no-deps", "-w", folder, root, sources_below=root)
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="session")
def site(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pip("install", "--no-deps", "--target", folder, wheel)
    return folder


@pytest.fixture
def module(site, tmp_path, monkeypatch):
    """In the test's own folder, with a cache of its own. Child processes find it too."""
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("TOSA2C_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("tosa2c")
