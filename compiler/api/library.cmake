# libtosa2c, shared and static, from the objects of every layer. Both hold their own, hidden copy of nanopb.
get_property(layers GLOBAL PROPERTY TOSA2C_LAYERS)
set(layer_objects ${layers})
list(TRANSFORM layer_objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")

add_library(tosa2c_shared SHARED ${layer_objects})
set_target_properties(tosa2c_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME shared)
target_link_libraries(tosa2c_shared PRIVATE ${NANOPB_LIBRARY} -lm)
target_link_options(tosa2c_shared PRIVATE LINKER:--exclude-libs,ALL)

set(tosa2c_libraries tosa2c_shared)

# An archive would show every name that one of our files shares with another, and these could clash
# with the user's. So it holds a single object, in which only the public names are still global.
# That is for ELF; Windows has only the DLL.
if(WIN32)
  target_compile_definitions(tosa2c_api PRIVATE "TOSA2C_API=__declspec(dllexport)")
  target_link_options(tosa2c_shared PRIVATE -static)
else()
  set(whole_object ${PROJECT_BINARY_DIR}/libtosa2c${CMAKE_C_OUTPUT_EXTENSION})
  add_custom_command(OUTPUT ${whole_object}
    COMMAND ${CMAKE_LINKER} -r -o ${whole_object} ${layer_objects} ${NANOPB_LIBRARY}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=tosa2c_* ${whole_object}
    DEPENDS ${layers} ${layer_objects}
    COMMENT "Linking the layers into one object"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(tosa2c_static STATIC ${whole_object})
  set_target_properties(tosa2c_static PROPERTIES EXPORT_NAME static)
  target_link_libraries(tosa2c_static INTERFACE -lm)
  list(APPEND tosa2c_libraries tosa2c_static)
endif()

foreach(library ${tosa2c_libraries})
  get_target_property(kind ${library} EXPORT_NAME)
  add_library(tosa2c::${kind} ALIAS ${library})
  add_dependencies(${library} ${layers})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tosa2c LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
