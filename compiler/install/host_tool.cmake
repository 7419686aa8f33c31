# Inside a project that cross-compiles, tosa2c must still run on this machine. So it is built apart,
# by the default compiler, without the outer project's toolchain.
include(ExternalProject)
set(folder ${PROJECT_BINARY_DIR}/host)
set(tool ${folder}/tosa2c)
if(CMAKE_HOST_WIN32)
  string(APPEND tool .exe)
endif()
set(on_this_machine ${CMAKE_COMMAND} -E env
  --unset=CC --unset=CFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE ${CMAKE_COMMAND})
ExternalProject_Add(tosa2c_host_build
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${folder}
  CONFIGURE_COMMAND ${on_this_machine} -S <SOURCE_DIR> -B <BINARY_DIR> -G ${CMAKE_GENERATOR}
    -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DTOSA2C_TESTS=OFF -DTOSA2C_INSTALL=OFF
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:${folder}>" ${TOSA2C_HOST_CMAKE_ARGS}
  BUILD_COMMAND ${on_this_machine} --build <BINARY_DIR> --target tosa2c
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${tool}
  INSTALL_COMMAND "")

add_executable(tosa2c::tosa2c IMPORTED GLOBAL)
set_target_properties(tosa2c::tosa2c PROPERTIES IMPORTED_LOCATION ${tool})
add_dependencies(tosa2c::tosa2c tosa2c_host_build)
