# The build step of tosa2c_add_model(). Which files a model needs, and which flags, is known only now,
# so it leaves both under fixed names: part-N.c, model-interface.h and cflags.txt.
execute_process(
  COMMAND "${TOOL}" compile ${MODELS} ${OPTIONS} "--name=${NAME}" -o "${FOLDER}" --format=json
  OUTPUT_VARIABLE summary
  COMMAND_ERROR_IS_FATAL ANY)

string(JSON cflags GET "${summary}" cflags)
file(WRITE "${FOLDER}/cflags.txt" "${cflags}\n")

# Programs reach the header through a file that the build tool knows this step to write. Otherwise it
# would see a change, such as a larger workspace, only in the build after this one.
string(JSON prefix GET "${summary}" prefix)
file(COPY_FILE "${FOLDER}/${prefix}.h" "${FOLDER}/model-interface.h" ONLY_IF_DIFFERENT)
file(CONFIGURE OUTPUT "${FOLDER}/include/${prefix}.h" CONTENT "#include \"../model-interface.h\"\n")

# An ONNX model may keep its weights in other files.
set(paths "${FOLDER}/part-1.c:")
string(JSON count LENGTH "${summary}" sources)
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
  string(JSON source GET "${summary}" sources ${index})
  list(APPEND paths "${source}")
endforeach()
list(TRANSFORM paths REPLACE "([ #])" "\\\\\\1")
list(TRANSFORM paths REPLACE "[$]" "$$")
list(JOIN paths " " rule)
file(WRITE "${FOLDER}/sources.d" "${rule}\n")

set(part 0)
string(JSON count LENGTH "${summary}" files)
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
  string(JSON file GET "${summary}" files ${index})
  if(file MATCHES "^[^/]*\\.c$")
    # The code comes first, and no two of its files can share a part. Those of weights can.
    if(file STREQUAL "${prefix}_weights.c")
      set(last_code_part ${part})
    elseif(part EQUAL PART_COUNT)
      set(part ${last_code_part})
    endif()
    math(EXPR part "${part} + 1")
    string(APPEND includes_${part} "#include \"${file}\"\n")
  endif()
endforeach()
foreach(part RANGE 1 ${PART_COUNT})
  if(NOT DEFINED includes_${part})
    set(includes_${part} "typedef int tosa2c_spare_part;\n")
  endif()
  file(WRITE "${FOLDER}/part-${part}.c" "${includes_${part}}")
endforeach()
