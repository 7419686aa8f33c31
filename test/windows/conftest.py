"""Builds the .zip with MinGW-w64, and runs the tool from it under Wine."""

import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
COMPILER = "x86_64-w64-mingw32-gcc"
sys.path.append(str(HERE.parent / "e2e"))


@pytest.fixture(scope="session")
def unpacked(root, tmp_path_factory):
    prefix = os.environ.get("TOSA2C_MINGW_PREFIX")
    if not prefix:
        pytest.skip("TOSA2C_MINGW_PREFIX must name the libraries for MinGW; see docs/install.md")
    build, folder = root / "build-windows", tmp_path_factory.mktemp("zip")
    options = f"-DCMAKE_PREFIX_PATH={prefix}", "-DTOSA2C_TESTS=OFF", "-DTOSA2C_WERROR=ON"
    for command in [
        ["cmake", "-B", build, "--toolchain", "compiler/install/mingw-w64.cmake", *options],
        ["cmake", "--build", build, "--parallel", str(os.cpu_count())],
        ["cpack", "--config", build / "CPackConfig.cmake", "-B", folder],
    ]:
        subprocess.run(command, cwd=root, check=True)
    (archive,) = folder.glob("*.zip")
    zipfile.ZipFile(archive).extractall(folder / "Program Fïles")
    return folder / "Program Fïles" / archive.stem


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scratch") / "tëmp 临时"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def wine_environment(root, unpacked, scratch, tmp_path_factory):
    """`cc` is on its PATH."""
    programs = tmp_path_factory.mktemp("programs")
    subprocess.run([COMPILER, "-municode", HERE / "relay.c", "-o", programs / "cc.exe"], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "CC"} | {
        "WINEPREFIX": str(root / "build-windows/wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": f"Z:{programs}",
        "LC_ALL": "C.UTF-8",
    }
    # Wine's services outlive each program, and must not inherit a test's pipes.
    Path(environment["WINEPREFIX"]).mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], env=environment, check=True)
    subprocess.run(["wineboot"], env=environment, check=True)
    setting = "reg", "add", r"HKCU\Environment", "/f", "/v", "TMP", "/d", f"Z:{scratch}"
    subprocess.run(["wine", *setting], env=environment, check=True)
    yield environment
    subprocess.run(["wineserver", "--kill"], env=environment, check=True)


def answer(request, folder):
    words = request.read_bytes().split(b"\0")[:-1]
    request.unlink()
    done = subprocess.run([COMPILER, "-static", *words], cwd=folder, capture_output=True)
    request.with_suffix(".draft").write_bytes(bytes([done.returncode]) + done.stdout + done.stderr)
    request.with_suffix(".draft").rename(request.with_suffix(".answer"))


@pytest.fixture
def relay(tmp_path, tmp_path_factory):
    """Serves relay.c."""
    folder, finished = tmp_path_factory.mktemp("relay"), threading.Event()

    def serve():
        while not finished.wait(0.02):
            for request in folder.glob("*.request"):
                answer(request, tmp_path)

    thread = threading.Thread(target=serve)
    thread.start()
    yield folder
    finished.set()
    thread.join()


@pytest.fixture
def wine(wine_environment, relay, scratch, tmp_path):
    """Runs a program in the test's folder, and checks its status and that it leaves nothing."""
    environment = wine_environment | {"RELAY": f"Z:{relay}"}

    def run(*words, status=0, **keywords):
        before = scratch.stat().st_mtime_ns
        done = subprocess.run(
            ["wine", *words], cwd=tmp_path, env=environment, capture_output=True, **keywords
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        done.used_scratch = scratch.stat().st_mtime_ns != before
        assert done.returncode == status, done.stderr
        assert not [*tmp_path.rglob(".tosa2c-*"), *scratch.iterdir()]
        return done

    return run


@pytest.fixture
def exe(wine, unpacked):
    return lambda *words, **keywords: wine(unpacked / "bin/tosa2c.exe", *words, **keywords)
