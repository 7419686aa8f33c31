# The target `tests` builds the test programs; test/run runs them with all other tests.
add_custom_target(tests DEPENDS tosa2c)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CHECK QUIET IMPORTED_TARGET check)
endif()
if(NOT CHECK_FOUND)
  message(STATUS "Check was not found, so there are no unit tests")
  return()
endif()

# Each unit/NAME_test.c is one program, build/test/NAME_test, that may use any layer.
get_property(layers GLOBAL PROPERTY TOSA2C_LAYERS)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE ${layers} PkgConfig::CHECK)
  # Check's macros use GNU's `, ##__VA_ARGS__`.
  target_compile_options(${name} PRIVATE
    $<$<C_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)
  add_dependencies(tests ${name})
endforeach()
