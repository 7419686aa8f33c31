# tosa2c_add_model(NAME MODEL... [TARGET target] [SCHEDULE file] [POOLS name=bytes...] [OPENMP] [OPTIONS flag...])
#
# Makes the static library NAME from the C that `tosa2c compile MODEL...` writes, and puts its header on the
# include path of whatever links it. OPTIONS go to `tosa2c compile`. OPENMP builds with threads.
function(tosa2c_add_model name model)
  cmake_parse_arguments(PARSE_ARGV 2 arg "OPENMP" "TARGET;SCHEDULE" "POOLS;OPTIONS")
  if(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
      "tosa2c_add_model: expected NAME MODEL... [TARGET target] [SCHEDULE file] [POOLS name=bytes...] [OPENMP] [OPTIONS flag...]")
  endif()
  set(models "")
  set(model_bytes 0)
  foreach(path IN LISTS model arg_UNPARSED_ARGUMENTS)
    get_filename_component(path "${path}" ABSOLUTE)
    list(APPEND models "${path}")
    if(EXISTS "${path}")
      file(SIZE "${path}" bytes)
      math(EXPR model_bytes "${model_bytes} + ${bytes}")
    endif()
  endforeach()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.tosa2c")
  set(options ${arg_OPTIONS})
  if(arg_TARGET)
    list(APPEND options "--target=${arg_TARGET}")
  endif()
  foreach(pool IN LISTS arg_POOLS)
    list(APPEND options "--pool=${pool}")
  endforeach()
  set(schedule "")
  if(arg_SCHEDULE)
    get_filename_component(schedule "${arg_SCHEDULE}" ABSOLUTE)
    list(APPEND options "--schedule=${schedule}")
  endif()

  # Neither the files' names nor their number is known before the build, so the library is made of
  # parts with fixed names that include them. Spare parts are empty. A file holds 35 MB of weights,
  # and the kernels take up to 24.
  math(EXPR part_count "32 + ${model_bytes} / (16 << 20)")
  set(parts "")
  foreach(number RANGE 1 ${part_count})
    list(APPEND parts "${folder}/part-${number}.c")
  endforeach()

  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tosa2cCompileModel.cmake")
  add_custom_command(OUTPUT ${parts}
    BYPRODUCTS "${folder}/model-interface.h" "${folder}/cflags.txt"
    COMMAND "${CMAKE_COMMAND}" "-DTOOL=$<TARGET_FILE:tosa2c::tosa2c>" "-DMODELS=${models}"
      "-DNAME=${name}" "-DFOLDER=${folder}" "-DPART_COUNT=${part_count}" "-DOPTIONS=${options}"
      -P "${script}"
    DEPENDS ${models} ${schedule} "${script}" tosa2c::tosa2c "$<TARGET_FILE:tosa2c::tosa2c>"
    DEPFILE "${folder}/sources.d"
    COMMENT "Compiling the model ${name} to C"
    VERBATIM)
  add_library(${name} STATIC ${parts})
  target_include_directories(${name} PUBLIC "${folder}/include" "${folder}")
  # As a flag, since the plain name may be a target's.
  target_link_libraries(${name} PUBLIC -lm)

  # A toolchain file names the processor itself, and more exactly than a target does.
  if(NOT CMAKE_CROSSCOMPILING)
    target_compile_options(${name} PRIVATE "@${folder}/cflags.txt")
  endif()
  target_compile_options(${name} PRIVATE "$<$<STREQUAL:$<CONFIG>,>:-O2>")

  if(arg_OPENMP)
    find_library(TOSA2C_LIBOMP NAMES omp omp5 libomp.so.5)
    if(TOSA2C_LIBOMP)
      target_compile_options(${name} PRIVATE -fopenmp)
      target_link_libraries(${name} PUBLIC "${TOSA2C_LIBOMP}")
    else()
      find_package(OpenMP REQUIRED COMPONENTS C)
      target_link_libraries(${name} PRIVATE OpenMP::OpenMP_C)
    endif()
  endif()
endfunction()
