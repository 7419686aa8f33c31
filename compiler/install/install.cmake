# What `cmake --install` and `cpack` give.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})

install(TARGETS tosa2c EXPORT tosa2cTool)
install(TARGETS ${tosa2c_libraries} EXPORT tosa2cLibraries
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tosa2c TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES README.md TYPE DOC)

# Under share/, and for any size of pointer, so that a project that cross-compiles finds it too.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/tosa2c)
write_basic_package_version_file(tosa2cConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(EXPORT tosa2cTool NAMESPACE tosa2c:: DESTINATION ${package_folder})
install(EXPORT tosa2cLibraries NAMESPACE tosa2c:: DESTINATION ${package_folder})
install(FILES ${here}/tosa2cConfig.cmake ${here}/tosa2cAddModel.cmake
  ${here}/tosa2cCompileModel.cmake ${PROJECT_BINARY_DIR}/tosa2cConfigVersion.cmake
  DESTINATION ${package_folder})

file(RELATIVE_PATH includedir_from_libdir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${here}/tosa2c.pc.in tosa2c.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tosa2c.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(WIN32)
  include(${here}/licences.cmake)
  tosa2c_install_licences(${CMAKE_INSTALL_DOCDIR}/licences)
elseif(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT tosa2c.1
    COMMAND ${CMAKE_COMMAND} -DTOOL=$<TARGET_FILE:tosa2c> -DOUTPUT=tosa2c.1 -P ${here}/man_page.cmake
    COMMAND ${CMAKE_COMMAND} -E touch tosa2c.1
    DEPENDS tosa2c ${here}/man_page.cmake ${here}/tosa2c.1.in VERBATIM)
  add_custom_target(tosa2c_man_page ALL DEPENDS tosa2c.1)
  install(FILES ${PROJECT_BINARY_DIR}/tosa2c.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR DEB TGZ)
endif()
set(CPACK_PACKAGE_CONTACT "The tosa2c project" CACHE STRING "The maintainer of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev, libomp5")
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
include(CPack)
