cmake_minimum_required(VERSION 3.21)
project(tosa2c VERSION 0.1.0 LANGUAGES C DESCRIPTION "Ahead-of-time compiler from TOSA to C")

include(compiler/install/tosa2cAddModel.cmake)
if(CMAKE_CROSSCOMPILING AND NOT PROJECT_IS_TOP_LEVEL)
  include(compiler/install/host_tool.cmake)
  return()
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(TOSA2C_WERROR "Treat warnings as errors" OFF)
option(TOSA2C_TESTS "Define the targets that build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOSA2C_FUZZ "Build everything for libFuzzer, under ASan and UBSan; needs Clang" OFF)
option(TOSA2C_INSTALL "Define the rules that install and package tosa2c" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
if(SKBUILD OR WIN32)
  find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
else()
  find_library(JANSSON_LIBRARY jansson REQUIRED)
endif()
find_path(NANOPB_INCLUDE_DIR pb_decode.h PATH_SUFFIXES nanopb REQUIRED)
find_library(NANOPB_LIBRARY libprotobuf-nanopb.a REQUIRED)

if(TOSA2C_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
    -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(tosa2c_options INTERFACE)
target_include_directories(tosa2c_options INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/compiler ${PROJECT_SOURCE_DIR}/include)
target_include_directories(tosa2c_options SYSTEM INTERFACE ${UTHASH_INCLUDE_DIR})
target_compile_definitions(tosa2c_options INTERFACE
  _XOPEN_SOURCE=700 TOSA2C_VERSION="${PROJECT_VERSION}")
# Folded constants must not depend on whether the host fuses multiplies and adds.
target_compile_options(tosa2c_options INTERFACE
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -pedantic -ffp-contract=off
  $<$<BOOL:${TOSA2C_WERROR}>:-Werror>)
target_link_libraries(tosa2c_options INTERFACE -lm)

# tosa2c_sources(VARIABLE DIRECTORY...): those below each DIRECTORY, but for another system's.
function(tosa2c_sources variable)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/posix/[^/]*$")
  else()
    list(FILTER sources EXCLUDE REGEX "/windows/[^/]*$")
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# tosa2c_layer(NAME DIRECTORY [LOWER_LAYER...]): every source below DIRECTORY, as one target.
function(tosa2c_layer name directory)
  tosa2c_sources(sources ${directory})
  add_library(tosa2c_${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND tosa2c_)
  target_link_libraries(tosa2c_${name} PUBLIC tosa2c_options ${ARGN})
  set_target_properties(tosa2c_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  set_property(GLOBAL APPEND PROPERTY TOSA2C_LAYERS tosa2c_${name})
endfunction()

tosa2c_layer(support compiler/support)
tosa2c_layer(ir compiler/ir support)
tosa2c_layer(tosa compiler/tosa ir)
tosa2c_layer(tflite compiler/tflite ir)
tosa2c_layer(onnx compiler/onnx ir)
tosa2c_layer(target compiler/target ir)
tosa2c_layer(loops compiler/loops target)
tosa2c_layer(import compiler/import onnx tflite tosa loops)
tosa2c_layer(passes passes onnx tflite tosa loops)
tosa2c_layer(emit compiler/emit loops)
tosa2c_layer(execute compiler/execute emit)
tosa2c_layer(api compiler/api import passes execute)
target_include_directories(tosa2c_import SYSTEM PRIVATE ${NANOPB_INCLUDE_DIR})
target_link_libraries(tosa2c_import PUBLIC ${NANOPB_LIBRARY})

file(GLOB_RECURSE runtime_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/runtime runtime/*)
list(TRANSFORM runtime_files PREPEND runtime/ OUTPUT_VARIABLE runtime_paths)
add_custom_command(OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/runtime "-DFILES=${runtime_files}"
    -DOUTPUT=embedded_files.c -P ${PROJECT_SOURCE_DIR}/compiler/support/embed.cmake
  DEPENDS ${runtime_paths} compiler/support/embed.cmake VERBATIM)
target_sources(tosa2c_support PRIVATE embedded_files.c)

# What `run` links with parallel code; without it, the C compiler's own OpenMP library.
find_library(TOSA2C_LIBOMP NAMES omp omp5 libomp.so.5)
target_compile_definitions(tosa2c_execute PRIVATE TOSA2C_LIBOMP="${TOSA2C_LIBOMP}")

include(compiler/api/library.cmake)

tosa2c_sources(cli_sources compiler/cli compiler/views)
add_executable(tosa2c ${cli_sources} compiler/support/spelling.c)
target_include_directories(tosa2c SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(tosa2c PRIVATE tosa2c_options ${JANSSON_LIBRARY})
if(WIN32)
  enable_language(RC)
  target_sources(tosa2c PRIVATE compiler/cli/windows/tosa2c.rc)
  target_link_libraries(tosa2c PRIVATE tosa2c_api)
  # One file, with as much stack as Linux gives.
  target_link_options(tosa2c PRIVATE -static LINKER:--stack,8388608)
else()
  target_link_libraries(tosa2c PRIVATE tosa2c_static)
endif()
add_executable(tosa2c::tosa2c ALIAS tosa2c)

if(SKBUILD)
  include(compiler/python/wheel.cmake)
endif()
if(TOSA2C_INSTALL)
  include(compiler/install/install.cmake)
endif()
if(TOSA2C_TESTS)
  add_subdirectory(test)
endif()
