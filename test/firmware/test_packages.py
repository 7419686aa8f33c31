"""--package makes the output folder a library of a build system."""

import subprocess

import pytest
from models import Network
from program import Program

STRICT = "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror"
OUTER_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(outer C)
add_subdirectory(lib)
add_executable(example lib/example/main.c)
target_link_libraries(example PRIVATE test::model)
"""
ARDUINO_PLATFORM = """
name=Host
version=1.0.0
recipe.c.o.pattern=cc -c -Wall -Werror {includes} "{source_file}" -o "{object_file}"
recipe.cpp.o.pattern=c++ -c -std=gnu++11 -Wall -Werror {includes} "{source_file}" -o "{object_file}"
recipe.preproc.macros=sh preprocess "{preprocessed_file_path}" {includes} "{source_file}"
recipe.ar.pattern=ar rcs "{archive_file_path}" "{object_file}"
recipe.c.combine.pattern=c++ -o "{build.path}/example" {object_files} "{build.path}/{archive_file}"
"""
# The builder finds each library by a run that fails, and then reads that run's output. With -o,
# GCC may have removed it.
ARDUINO_PREPROCESS = 'output=$1 && shift && c++ -w -x c++ -E -CC "$@" >"$output"'
ARDUINO_HEADER = """
#include <iostream>
struct Port {
    void begin(long) {}
    template <class T> void print(T x) { std::cout << x; }
    template <class T> void println(T x) { std::cout << x << "\\n"; }
};
extern Port Serial;
inline void delay(int) {}
void setup();
void loop();
"""
ZEPHYR_STAND_IN = """
enable_language(C)
file(STRINGS prj.conf settings REGEX "^CONFIG_.*=y$")
string(REPLACE "=y" "" setting "${settings}")
set(${setting} y)
add_executable(app)
set_target_properties(app PROPERTIES OUTPUT_NAME example)
macro(zephyr_include_directories folder)
  target_include_directories(app PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  include_directories(${folder})
endmacro()
macro(zephyr_library_named name)
  set(library ${name})
  add_library(${name})
  target_link_libraries(app ${name})
endmacro()
macro(zephyr_library_sources)
  target_sources(${library} PRIVATE ${ARGN})
endmacro()
macro(zephyr_library_compile_options)
  target_compile_options(${library} PRIVATE ${ARGN})
endmacro()
add_subdirectory(${EXTRA_ZEPHYR_MODULES} module)
"""
IDF_STAND_IN = """
enable_language(C)
macro(idf_component_register)
  cmake_parse_arguments(arg "" "" "SRCS;INCLUDE_DIRS" ${ARGN})
  get_filename_component(COMPONENT_LIB . ABSOLUTE)
  get_filename_component(COMPONENT_LIB ${COMPONENT_LIB} NAME)
  add_library(${COMPONENT_LIB} ${arg_SRCS})
  target_include_directories(${COMPONENT_LIB} PUBLIC . ${arg_INCLUDE_DIRS})
endmacro()
add_subdirectory(${EXTRA_COMPONENT_DIRS} component)
add_subdirectory(main)
target_link_libraries(main lib)
file(WRITE ${CMAKE_BINARY_DIR}/start.c "void app_main(void); int main(void) { app_main(); }")
add_executable(example ${CMAKE_BINARY_DIR}/start.c)
target_link_libraries(example main)
"""


@pytest.fixture(autouse=True)
def model(tmp_path):
    net = Network((1, 6, 6, 4))
    net.save(tmp_path, net.conv(net.conv(net.input, 8), 4))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def package(cli, system, *flags, **keywords):
    words = ["compile", "model.mlir", "--name=test", "-o", "lib", "--target=scalar"]
    return cli(*words, f"--package={system}", *flags, **keywords)


def build(folder, source, *settings):
    subprocess.run(
        ["cmake", "-S", source, "-B", "build", STRICT, *settings], cwd=folder, check=True
    )
    subprocess.run(["cmake", "--build", "build"], cwd=folder, check=True)


def assert_example_runs(folder):
    assert subprocess.check_output([folder / "build/example"], text=True) == "test: status 0\n"


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def test_cmake_builds_the_folder_alone(cli, tmp_path):
    p = Program()
    total = p.variable((4, 64))
    p.write(total, p.op("add", p.read(total), p.op("rsqrt", p.input((4, 64)))))
    p.save(tmp_path, p.reduce("sum", p.read(total), 1))
    package(cli, "cmake", "--target=native", "--io=workspace", "--pool=a=300,b=8K,spare=1")
    build(tmp_path, "lib")
    assert_example_runs(tmp_path)


def test_cmake_builds_it_inside_a_project(cli, tmp_path):
    package(cli, "cmake")
    write(tmp_path / "CMakeLists.txt", OUTER_PROJECT)
    build(tmp_path, ".")
    assert_example_runs(tmp_path)


def test_cmake_builds_it_for_a_board(cli, tmp_path):
    package(cli, "cmake", "--target=nrf52840", "--weights=file")
    assert not (tmp_path / "lib/example").exists()
    write(
        tmp_path / "board.cmake",
        "set(CMAKE_SYSTEM_NAME Generic)\nset(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n"
        "set(CMAKE_C_COMPILER arm-none-eabi-gcc)\nadd_compile_options(-mcpu=cortex-m4 -mthumb)\n",
    )
    build(tmp_path, "lib", f"-DCMAKE_TOOLCHAIN_FILE={tmp_path}/board.cmake")
    code = subprocess.check_output(
        ["arm-none-eabi-objdump", "-d", tmp_path / "build/libtest_model.a"]
    )
    assert b"smlad" in code


def test_arduinos_builder_finds_the_library(cli, tmp_path):
    package(cli, "arduino", "-o", "libraries/test")
    platform = tmp_path / "hardware/tests/host"
    write(platform / "platform.txt", ARDUINO_PLATFORM)
    write(tmp_path / "preprocess", ARDUINO_PREPROCESS)
    write(platform / "boards.txt", "pc.name=PC\npc.build.core=plain\npc.build.board=PC\n")
    write(platform / "cores/plain/Arduino.h", ARDUINO_HEADER)
    start = '#include "Arduino.h"\nPort Serial;\nint main() { setup(); loop(); }\n'
    write(platform / "cores/plain/main.cpp", start)
    (tmp_path / "build").mkdir()
    command = "arduino-builder -hardware /usr/share/arduino-builder -hardware hardware -tools ."
    command += f" -libraries libraries -fqbn tests:host:pc -build-path {tmp_path}/build"
    sketch = "libraries/test/examples/RunModel/RunModel.ino"
    subprocess.run([*command.split(), sketch], cwd=tmp_path, check=True)
    assert_example_runs(tmp_path)


def test_zephyrs_files_build_with_a_stand_in(cli, tmp_path):
    package(cli, "zephyr")
    assert "\nconfig TEST_MODEL\n" in (tmp_path / "lib/zephyr/Kconfig").read_text()
    write(tmp_path / "zephyr/ZephyrConfig.cmake", ZEPHYR_STAND_IN)
    build(tmp_path, "lib/example", f"-DZephyr_DIR={tmp_path}/zephyr")
    assert_example_runs(tmp_path)


def test_esp_idfs_files_build_with_a_stand_in(cli, tmp_path, monkeypatch):
    package(cli, "esp-idf", "--target=esp32")
    write(tmp_path / "idf/tools/cmake/project.cmake", IDF_STAND_IN)
    monkeypatch.setenv("IDF_PATH", str(tmp_path / "idf"))
    build(tmp_path, "lib/example")
    assert_example_runs(tmp_path)


@pytest.mark.parametrize("system", ["cmake", "arduino", "zephyr", "esp-idf"])
def test_a_later_compile_removes_the_package_and_nothing_else(cli, tmp_path, system):
    plain = ["compile", "model.mlir", "--name=test", "-o", "lib", "--target=scalar"]
    cli(*plain)
    write(tmp_path / "lib/example/notes.txt", "mine")
    before = files_in(tmp_path / "lib")
    package(cli, system)
    assert files_in(tmp_path / "lib") > before
    cli(*plain)
    assert files_in(tmp_path / "lib") == before


def test_files_of_others_are_safe(cli, tmp_path):
    write(tmp_path / "lib/CMakeLists.txt", "# mine\n")
    assert "tosa2c did not write it" in package(cli, "zephyr", status=1).stderr
    assert files_in(tmp_path / "lib") == {"CMakeLists.txt"}
    package(cli, "arduino")
    assert (tmp_path / "lib/CMakeLists.txt").read_text() == "# mine\n"
    assert "belongs to the model 'test'" in package(cli, "arduino", "--name=b", status=1).stderr
    cli("compile", "model.mlir", "-o", "lib")
    assert (tmp_path / "lib/library.properties").exists()
