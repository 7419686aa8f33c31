# cmake -DROOT=DIR -DFILES=a;b -DOUTPUT=FILE.c -P embed.cmake: the table of support/embedded.h.
set(arrays "")
set(rows "")
set(index 0)
foreach(name ${FILES})
  file(READ ${ROOT}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"support/embedded.h\"\n${arrays}"
  "const EmbeddedFile embedded_files[] = {\n${rows}    {0},\n};\n")
