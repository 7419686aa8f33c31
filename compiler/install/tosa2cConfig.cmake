# find_package(tosa2c) gives tosa2c_add_model(), the tool tosa2c::tosa2c, and the libraries
# tosa2c::static and tosa2c::shared, which a project that cross-compiles could not link.
include("${CMAKE_CURRENT_LIST_DIR}/tosa2cTool.cmake")
if(NOT CMAKE_CROSSCOMPILING)
  include("${CMAKE_CURRENT_LIST_DIR}/tosa2cLibraries.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/tosa2cAddModel.cmake")
