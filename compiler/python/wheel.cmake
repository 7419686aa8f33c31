# What scikit-build-core puts in the wheel, beside the package's Python files.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(SKBUILD_SABI_VERSION)
  set(stable_abi USE_SABI ${SKBUILD_SABI_VERSION})
endif()

file(GLOB module_sources CONFIGURE_DEPENDS compiler/python/*.c compiler/views/*.c)
python_add_library(_native MODULE WITH_SOABI ${stable_abi} ${module_sources})
set_target_properties(_native PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(_native PRIVATE TOSA2C_LIBOMP="${TOSA2C_LIBOMP}")
target_include_directories(_native SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(_native PRIVATE tosa2c_options tosa2c_static ${JANSSON_LIBRARY})
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

install(TARGETS _native DESTINATION tosa2c)
install(TARGETS tosa2c DESTINATION ${SKBUILD_SCRIPTS_DIR})

include(compiler/install/licences.cmake)
tosa2c_install_licences(${SKBUILD_METADATA_DIR}/licenses)
