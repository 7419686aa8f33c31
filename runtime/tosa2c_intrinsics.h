/* tosa2c runtime: the x86 intrinsics that kernels use. */
#ifndef TOSA2C_INTRINSICS_H
#define TOSA2C_INTRINSICS_H

/* GCC reads all of <immintrin.h> in 0.25 s, and these parts of it in a third of that or less. They
 * are not meant to be included alone, so this is only for the releases that it was checked with.
 * The whole may still follow. */
#if !defined(__clang__) && !defined(__INTEL_COMPILER) && __GNUC__ >= 11 && __GNUC__ <= 12 &&       \
    !defined(_IMMINTRIN_H_INCLUDED)
#define _IMMINTRIN_H_INCLUDED
/* clang-format off */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <f16cintrin.h>
#include <avxvnniintrin.h>
#if defined(__AVX512F__)
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vbmiintrin.h>
#include <avx512vnniintrin.h>
#include <avx512vnnivlintrin.h>
#endif
/* clang-format on */
#undef _IMMINTRIN_H_INCLUDED
#else
#include <immintrin.h>
#endif

#endif
