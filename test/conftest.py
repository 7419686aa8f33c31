"""Fixtures for every pytest suite. $TOSA2C_BUILD names the build folder, if it is not build/."""

import os
import subprocess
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


@pytest.fixture
def cli(tosa2c: Path, tmp_path: Path):
    """Runs the tool in the test's own folder, and checks its exit status."""

    def run(*words, status=0, **keywords):
        done = subprocess.run(
            [tosa2c, *words], cwd=tmp_path, capture_output=True, text=True, **keywords
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def digits(root: Path) -> Path:
    return root / "docs" / "examples" / "digits"
