"""Installs tosa2c in each way, and builds the examples from copies of them."""

import os
import shutil
import subprocess

import numpy as np
import onnx_writer
import pytest

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(app C)
{obtain}
tosa2c_add_model(digits "the model.mlir" {arguments})
add_executable(classify main.c)
target_link_libraries(classify digits)
"""

FETCH = """
include(FetchContent)
FetchContent_Declare(tosa2c GIT_REPOSITORY file://{repository} GIT_TAG main)
FetchContent_MakeAvailable(tosa2c)
"""

CORTEX_M4 = """
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb")
set(CMAKE_EXE_LINKER_FLAGS_INIT --specs=nosys.specs)
"""

ELF_MACHINE_ARM = 40


def call(*words, **keywords):
    done = subprocess.run(words, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def packages(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    call("cpack", "-B", folder, cwd=build)
    return folder


@pytest.fixture(scope="module", params=["install", "deb", "tarball"])
def prefix(request, build, packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "install":
        call("cmake", "--install", build, "--prefix", folder / "first")
        return (folder / "first").rename(folder / "moved")
    if request.param == "deb":
        (deb,) = packages.glob("*.deb")
        assert "libjansson" in call("dpkg-deb", "--field", deb, "Depends")
        call("dpkg-deb", "--extract", deb, folder)
    else:
        call("tar", "-xf", *packages.glob("*.tar.gz"), "-C", folder)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree as a bare repository."""
    folder = tmp_path_factory.mktemp("git") / "tosa2c.git"
    call("git", "init", "--bare", "--initial-branch=main", folder)
    git = ["git", f"--git-dir={folder}", f"--work-tree={root}"]
    call(*git, "add", "--all", cwd=root)
    call(*git, "-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-m", "Copy")
    return folder


class App:
    """A user's project around the digit classifier."""

    def __init__(self, folder, example):
        self.source, self.build, self.example = folder / "my app", folder / "build", example
        self.source.mkdir()
        shutil.copy(example / "main.c", self.source)
        shutil.copy(example / "model.mlir", self.source / "the model.mlir")

    def configure(self, obtain, arguments, *options):
        text = PROJECT.format(obtain=obtain, arguments=arguments)
        (self.source / "CMakeLists.txt").write_text(text)
        call("cmake", "-S", self.source, "-B", self.build, *options)

    def make(self):
        return call("cmake", "--build", self.build, "--parallel", str(os.cpu_count()))

    def check_on_this_machine(self):
        self.make()
        image = (self.example / "inputs/7.txt").read_text()
        assert "7" in call(self.build / "classify", input=image).splitlines()[-1]
        self.check_rebuild()

    def check_for_cortex_m(self):
        self.make()
        assert (self.build / "classify").read_bytes()[18] == ELF_MACHINE_ARM
        self.check_rebuild()

    def check_rebuild(self):
        assert "Compiling the model" not in self.make()
        model = self.source / "the model.mlir"
        model.write_text(model.read_text().replace('["pixels"]', '["renamed"]'))
        assert "classify" in self.make()
        assert "renamed" in (self.build / "digits.tosa2c/digits.h").read_text()


@pytest.fixture
def toolchain(tmp_path):
    (tmp_path / "cortex-m4.cmake").write_text(CORTEX_M4)
    return f"-DCMAKE_TOOLCHAIN_FILE={tmp_path / 'cortex-m4.cmake'}"


def test_no_installed_file_points_into_the_sources(prefix, root):
    for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(root) not in path.read_text()


def test_the_tool_runs_the_example(prefix, tmp_path):
    digits = prefix / "share/doc/tosa2c/docs/examples/digits"
    words = ["run", digits / "model.mlir", "--input", digits / "inputs/7.npy"]
    assert "127, -128, -128]" in call(prefix / "bin/tosa2c", *words, cwd=tmp_path)


def test_the_man_page_has_the_options(prefix):
    page = call("man", "--warnings", "--local-file", prefix / "share/man/man1/tosa2c.1")
    assert "--list-outputs" in page and "EXIT STATUS" in page


def test_pkg_config(prefix, tmp_path):
    (description,) = prefix.rglob("tosa2c.pc")
    examples = prefix / "share/doc/tosa2c/docs/examples"
    flags = call("pkg-config", "--cflags", "--libs", description).split()
    rpath = f"-Wl,-rpath,{description.parent.parent}"
    call("cc", examples / "library/main.c", *flags, rpath, "-o", tmp_path / "example")
    words = [examples / "digits/model.mlir", examples / "digits/inputs/2.npy"]
    assert "class 2" in call(tmp_path / "example", *words)


def test_find_package(prefix, tmp_path):
    examples = prefix / "share/doc/tosa2c/docs/examples"
    obtain = f"""
        find_package(tosa2c 0.1 REQUIRED)
        add_executable(example {examples}/library/main.c)
        target_link_libraries(example tosa2c::static)
    """
    app = App(tmp_path, examples / "digits")
    app.configure(
        obtain, "TARGET native OPENMP OPTIONS --threads 2", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    app.check_on_this_machine()


def test_find_package_when_cross_compiling(prefix, digits, toolchain, tmp_path):
    app = App(tmp_path, digits)
    options = ["-GNinja", toolchain, f"-DCMAKE_PREFIX_PATH={prefix}"]
    (app.source / "my schedule").write_text("tosa2c-schedule 1\n")
    app.configure(
        "find_package(tosa2c REQUIRED)", 'TARGET cortex-m4 SCHEDULE "my schedule"', *options
    )
    app.check_for_cortex_m()
    (app.source / "my schedule").write_text("tosa2c-schedule 1\nstrategy naive\n")
    app.make()
    assert "--strategy=naive" in (app.build / "digits.tosa2c/digits.h").read_text()


def test_fetch_content(repository, digits, tmp_path):
    app = App(tmp_path, digits)
    app.configure(FETCH.format(repository=repository), "", "-GNinja")
    app.check_on_this_machine()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_fetch_content_when_cross_compiling(repository, digits, toolchain, tmp_path, generator):
    app = App(tmp_path, digits)
    quick = "-DTOSA2C_HOST_CMAKE_ARGS=-DCMAKE_BUILD_TYPE=None"
    app.configure(
        FETCH.format(repository=repository), "TARGET cortex-m4", "-G", generator, toolchain, quick
    )
    app.check_for_cortex_m()


NAMED_MODELS = """
cmake_minimum_required(VERSION 3.21)
project(app C)
add_executable(tosa2c::tosa2c IMPORTED)
set_target_properties(tosa2c::tosa2c PROPERTIES IMPORTED_LOCATION {tool})
include({root}/compiler/install/tosa2cAddModel.cmake)
add_executable(app main.c)
foreach(name {names})
  tosa2c_add_model(${{name}} model.mlir TARGET scalar)
  target_link_libraries(app ${{name}})
endforeach()
"""
FLOOR = """!t = tensor<{count}xf32>
func.func @main(%x: !t) -> !t {{
  %0 = tosa.floor %x : (!t) -> !t
  return %0 : !t
}}"""


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_any_name_builds_once_and_follows_its_model(root, tosa2c, tmp_path, generator):
    prefixes = {"math": "model_math", "2net": "model_2net", "a--b": "a_b", "m": "m"}
    project = NAMED_MODELS.format(tool=tosa2c, root=root, names=" ".join(prefixes))
    (tmp_path / "CMakeLists.txt").write_text(project)
    includes = "".join(f'#include "{prefix}.h"\n' for prefix in prefixes.values())
    counts = " + ".join(f"{p}_run(0, x, y) + {p.upper()}_IN0_COUNT" for p in prefixes.values())
    main = f"#include <math.h>\nfloat x[9], y[9];\nint main(void) {{ return cbrt(*x) + {counts}; }}"
    (tmp_path / "main.c").write_text(includes + main)
    for count in (3, 5):
        (tmp_path / "model.mlir").write_text(FLOOR.format(count=count))
        call("cmake", "-G", generator, "-B", "build", cwd=tmp_path)
        call("cmake", "--build", "build", "--parallel", "2", cwd=tmp_path)
        assert subprocess.run([tmp_path / "build/app"]).returncode == count * len(prefixes)
        again = call("cmake", "--build", "build", cwd=tmp_path)
        assert "Compiling" not in again and "Building" not in again


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_an_onnx_model_follows_its_external_data(root, tosa2c, tmp_path, generator):
    project = NAMED_MODELS.format(tool=tosa2c, root=root, names="net")
    (tmp_path / "CMakeLists.txt").write_text(project.replace("model.mlir", "model.onnx"))
    main = "float x, y;\nint main(void) { return net_run(0, &x, &y) + (int)y; }"
    (tmp_path / "main.c").write_text('#include "net.h"\n' + main)
    g = onnx_writer.Graph()
    addend = g.constant([0], np.float32, changes=onnx_writer.external("the weights.bin"))
    g.output(g.node("Add", g.input("x", np.float32, [1]), addend))
    (tmp_path / "model.onnx").write_bytes(onnx_writer.model(g))
    for weight in (3, 5):
        np.float32(weight).tofile(tmp_path / "the weights.bin")
        call("cmake", "-G", generator, "-B", "build", cwd=tmp_path)
        call("cmake", "--build", "build", cwd=tmp_path)
        assert subprocess.run([tmp_path / "build/app"]).returncode == weight


def test_split_weights_stay_split(root, tosa2c, tmp_path):
    """Two constants above 32 MiB, which take a file each."""
    kind = "tensor<34000000xi8>"
    lines = [
        f"func.func @main(%x: {kind}) -> {kind} {{",
        f"%y0 = tosa.identity %x : ({kind}) -> {kind}",
    ]
    for i in (1, 2):
        value = f'dense<"0x{f"8{i}90" * 17_000_000}"> : {kind}'
        lines.append(f'%c{i} = "tosa.const"() <{{values = {value}}}> : () -> {kind}')
        lines.append(f"%y{i} = tosa.bitwise_xor %y{i - 1}, %c{i} : ({kind}, {kind}) -> {kind}")
    (tmp_path / "model.mlir").write_text("\n".join([*lines, f"return %y2 : {kind} }}"]))
    (tmp_path / "CMakeLists.txt").write_text(
        NAMED_MODELS.format(tool=tosa2c, root=root, names="big")
    )
    (tmp_path / "main.c").touch()
    call("cmake", "-GNinja", "-B", "build", cwd=tmp_path)
    call("ninja", "big.tosa2c/part-1.c", cwd=tmp_path / "build")
    parts = [(tmp_path / f"build/big.tosa2c/part-{n}.c").read_text() for n in (1, 2, 3)]
    assert parts == [f'#include "big{end}.c"\n' for end in ("", "_weights", "_weights_2")]


RUNNING_SUMS = """!t = tensor<4xi32>
func.func @main(%x: !t, %sum: !t) -> (!t, !t) {{
  %c = "tosa.const"() <{{values = dense<{step}> : !t}}> : () -> !t
  %0 = tosa.add %x, %c : (!t, !t) -> !t
  %1 = tosa.add %0, %sum : (!t, !t) -> !t
  return %1, %1 : !t, !t
}}"""
TWO_CALLS = """#include <stdio.h>
#include "m.h"
_Alignas(64) char workspace[M_WORKSPACE_BYTES + 1], state[M_STATE_BYTES], weights[4096];
int32_t x[4] = {10}, y[4];
int main(void)
{
    fread(weights, 1, sizeof weights, stdin);
    m_reset(weights, state);
    m_run(workspace, weights, state, x, y);
    return m_run(workspace, weights, state, x, y) ? 0 : y[3];
}"""


def test_state_streaming_and_a_new_weight_file(root, tosa2c, tmp_path):
    options = "OPTIONS --state in1=out1 --stream in0=0,1 --updatable-weights"
    project = NAMED_MODELS.format(tool=tosa2c, root=root, names="m")
    (tmp_path / "CMakeLists.txt").write_text(project.replace("TARGET scalar", options))
    (tmp_path / "main.c").write_text(TWO_CALLS)
    for step in (0, 3):
        (tmp_path / "model.mlir").write_text(RUNNING_SUMS.format(step=step))
        call("cmake", "-GNinja", "-B", "build", cwd=tmp_path)
        call("cmake", "--build", "build", "--parallel", "2", cwd=tmp_path)
        weights = (tmp_path / "build/m.tosa2c/m.weights").read_bytes()
        assert subprocess.run([tmp_path / "build/app"], input=weights).returncode == 20 + 2 * step


def test_the_makefile_of_the_manual(root, build, digits, tmp_path):
    manual = (root / "docs/build-systems.md").read_text()
    makefile = manual.split("```make\n")[1].split("```")[0]
    (tmp_path / "Makefile").write_text(makefile.replace("kws", "digits"))
    shutil.copy(digits / "main.c", tmp_path / "app.c")
    shutil.copy(digits / "model.mlir", tmp_path / "digits.mlir")
    environment = os.environ | {"PATH": f"{build}:{os.environ['PATH']}"}
    assert "-o app" in call("make", cwd=tmp_path, env=environment)
    (tmp_path / "digits.mlir").touch()
    again = call("make", cwd=tmp_path, env=environment)
    assert "tosa2c compile" in again and "-o app" not in again


def test_a_library_holds_several_models_in_several_files(build, digits, tmp_path):
    call("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    app = App(tmp_path, digits)
    shutil.copy(digits / "model.mlir", app.source / "twin.mlir")
    (app.source / "main.c").write_text("""#include "digits.h"
        static char room[DIGITS_TWIN_SELF_TEST_WORKSPACE_BYTES] __attribute__((aligned(64)));
        int main(void) {
            return digits_the_model_self_test(room) || digits_twin_self_test(room);
        }""")
    arguments = "twin.mlir TARGET x86-64 OPTIONS --self-test"
    flags = [f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}", "-DCMAKE_BUILD_TYPE=Debug"]
    app.configure(
        "find_package(tosa2c REQUIRED)", arguments, *flags, "-DCMAKE_C_FLAGS=-DTOSA2C_EMULATE"
    )
    app.make()
    call(app.build / "classify")
