/* tosa2c runtime: x86-64 with AVX2 and the VNNI instructions on its registers. */
#ifndef TOSA2C_AVX_VNNI_H
#define TOSA2C_AVX_VNNI_H

#if !defined(TOSA2C_EMULATE) && !defined(__AVXVNNI__) &&                                           \
    !(defined(__AVX512VNNI__) && defined(__AVX512VL__))
#error                                                                                             \
    "this model needs GCC or Clang with -mavx2 -mfma -mavxvnni; -DTOSA2C_EMULATE builds it anywhere, slowly"
#endif

#include "tosa2c_avx2.h"

#endif
