# Each NAME_fuzzer.c is one libFuzzer program. test/fuzz/run builds and runs them.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source ${fuzzer_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} harness.c text_mutator.c)
  target_link_libraries(${name} PRIVATE tosa2c_api)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# Tracing comparisons finds a parser's keywords. Past the parsers it only costs time.
foreach(layer support ir tosa loops passes emit)
  target_compile_options(tosa2c_${layer} PRIVATE -fno-sanitize-coverage=trace-cmp)
endforeach()
set_source_files_properties(text_mutator.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
