import os
import subprocess
import sys
import tempfile


def call(*words, **keywords):
    done = subprocess.run(words, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(command, *words, python=sys.executable, sources_below=None):
    """With ccache, and a build folder inside each copy of the sources, they are compiled once."""
    environment = {
        "CC": "cc",
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CCACHE_BASEDIR": str(sources_below or tempfile.gettempdir()),
        "SKBUILD_BUILD_DIR": "build-wheel",
        "SKBUILD_CMAKE_DEFINE": "TOSA2C_WERROR=ON;TOSA2C_TESTS=OFF;TOSA2C_INSTALL=OFF",
    }
    return call(python, "-m", "pip", command, *words, env=os.environ | environment)
