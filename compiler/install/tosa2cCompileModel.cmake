# The build step of tosa2c_add_model(). Which files a model needs, and which flags, is known only now,
# so it leaves both under fixed names: all-sources.c and cflags.txt.
execute_process(
  COMMAND "${TOOL}" compile "${MODEL}" ${OPTIONS} --name "${PREFIX}" -o "${FOLDER}" --format=json
  OUTPUT_VARIABLE summary
  COMMAND_ERROR_IS_FATAL ANY)

string(JSON cflags GET "${summary}" cflags)
file(WRITE "${FOLDER}/cflags.txt" "${cflags}\n")

set(includes "")
string(JSON count LENGTH "${summary}" files)
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
  string(JSON file GET "${summary}" files ${index})
  if(file MATCHES "\\.c$")
    string(APPEND includes "#include \"${file}\"\n")
  endif()
endforeach()
file(WRITE "${FOLDER}/all-sources.c" "${includes}")
