# The target `tests` builds the test programs; test/run runs them with all other tests.
add_custom_target(tests DEPENDS tosa2c)

if(TOSA2C_FUZZ)
  add_subdirectory(fuzz)
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CHECK QUIET IMPORTED_TARGET check)
endif()
if(NOT CHECK_FOUND)
  message(STATUS "Check was not found, so there are no unit tests")
  return()
endif()

# tosa2c_check_programs(FOLDER LIBRARY...): each FOLDER/NAME_test.c becomes build/test/NAME_test.
function(tosa2c_check_programs folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE tosa2c_options ${ARGN} PkgConfig::CHECK)
    target_compile_definitions(${name} PRIVATE TOSA2C_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  # Check's macros use GNU's `, ##__VA_ARGS__`.
    target_compile_options(${name} PRIVATE
      $<$<C_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)
    add_dependencies(tests ${name})
  endforeach()
endfunction()

get_property(layers GLOBAL PROPERTY TOSA2C_LAYERS)
tosa2c_check_programs(unit ${layers})

find_package(Threads REQUIRED)
tosa2c_check_programs(library tosa2c::static Threads::Threads)
target_link_options(allocation_test PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
tosa2c_sources(view_sources ../compiler/views)
target_sources(allocation_test PRIVATE ../compiler/python/tasks.c ${view_sources})
target_include_directories(allocation_test SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(allocation_test PRIVATE ${JANSSON_LIBRARY})

add_executable(library_example EXCLUDE_FROM_ALL ../docs/examples/library/main.c)
target_link_libraries(library_example PRIVATE tosa2c_options tosa2c::shared)
add_dependencies(tests library_example)

# The tool with the manual's example strategy added to its list, as the manual says. This list is
# linked before the layers, so theirs is not.
set(strategy_list ${PROJECT_SOURCE_DIR}/passes/strategies/strategy.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${strategy_list})
file(READ ${strategy_list} text)
set(start "const Strategy *const strategies[] = {")
string(REPLACE "${start}" "extern const Strategy late_finish_strategy;\n${start} &late_finish_strategy,"
  text "${text}")
file(CONFIGURE OUTPUT strategy_list.c CONTENT "@text@" @ONLY)
add_executable(tosa2c_with_example EXCLUDE_FROM_ALL ${cli_sources}
  ../docs/examples/strategy/late_finish.c strategy_list.c)
target_include_directories(tosa2c_with_example SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(tosa2c_with_example PRIVATE ${layers} ${JANSSON_LIBRARY})
add_dependencies(tests tosa2c_with_example)
