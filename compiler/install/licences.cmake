# For packages that hold these libraries' code: their terms, as the system's own packages give them.
function(tosa2c_install_licences destination)
  set(libraries jansson nanopb uthash)
  set(debian_packages libjansson-dev libnanopb-dev uthash-dev)
  foreach(library package IN ZIP_LISTS libraries debian_packages)
    string(TOUPPER ${library}_LICENCE variable)
    find_file(${variable} NAMES ${library}/LICENSE ${library}/LICENSE.txt ${package}/copyright
      PATH_SUFFIXES share/licenses share/doc REQUIRED)
    file(REAL_PATH ${${variable}} licence)
    install(FILES ${licence} DESTINATION ${destination} RENAME ${library}.txt)
  endforeach()
endfunction()
