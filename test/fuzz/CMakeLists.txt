# Each NAME_fuzzer.c is one libFuzzer program, over the public API. test/fuzz/run builds and runs them.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source ${fuzzer_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} harness.c)
  target_link_libraries(${name} PRIVATE tosa2c_api)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
