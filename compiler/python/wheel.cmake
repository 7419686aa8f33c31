# What scikit-build-core puts in the wheel, beside the package's Python files.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(SKBUILD_SABI_VERSION)
  set(stable_abi USE_SABI ${SKBUILD_SABI_VERSION})
endif()

file(GLOB module_sources CONFIGURE_DEPENDS compiler/python/*.c compiler/views/*.c)
python_add_library(_native MODULE WITH_SOABI ${stable_abi} ${module_sources})
set_target_properties(_native PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(_native SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(_native PRIVATE tosa2c_options tosa2c_static ${JANSSON_LIBRARY})
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

install(TARGETS _native DESTINATION tosa2c)
install(TARGETS tosa2c DESTINATION ${SKBUILD_SCRIPTS_DIR})

# The wheel holds these libraries' code, so it carries their terms, as the system's packages give them.
function(install_licence library debian_package)
  string(TOUPPER ${library}_LICENCE variable)
  find_file(${variable} NAMES ${debian_package}/copyright ${library}/LICENSE ${library}/LICENSE.txt
    PATH_SUFFIXES share/doc share/licenses NO_CMAKE_ENVIRONMENT_PATH REQUIRED)
  file(REAL_PATH ${${variable}} licence)
  install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${library}.txt)
endfunction()
install_licence(jansson libjansson-dev)
install_licence(nanopb libnanopb-dev)
install_licence(uthash uthash-dev)
