"""Settings for lit, which runs the `// RUN:` lines of the .mlir files below this folder.

lit test/passes              tests build/tosa2c
lit -Dbuild=DIR test/passes  tests DIR/tosa2c
"""

import os
import shutil
from pathlib import Path

import lit.formats

config = globals()["config"]
lit_config = globals()["lit_config"]

tests = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()

# Debian keeps FileCheck and `not` under their plain names only in LLVM's own folders.
llvm_folders = [path.parent for path in Path("/usr/lib").glob("llvm-*/bin/FileCheck")]
llvm_folders.sort(key=lambda folder: float(folder.parent.name.removeprefix("llvm-")), reverse=True)
path = os.pathsep.join(map(str, [build, *llvm_folders[:1], os.environ["PATH"]]))

config.name = "tosa2c"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["Inputs", "e2e", "fuzz"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test" / "lit")
config.environment["PATH"] = path
if shutil.which("mlir-opt-22"):
    config.available_features.add("mlir-opt")
