# A toolchain file for building tosa2c.exe on Linux. CMAKE_PREFIX_PATH names the libraries' folder.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_IGNORE_PREFIX_PATH /usr/local /usr /)
