"""Fixtures for every pytest suite. $TOSA2C_BUILD names the build folder, if it is not build/."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def root() -> Path:
    return ROOT


@pytest.fixture(scope="session")
def build() -> Path:
    return Path(os.environ.get("TOSA2C_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def tosa2c(build: Path) -> Path:
    return build / "tosa2c"
