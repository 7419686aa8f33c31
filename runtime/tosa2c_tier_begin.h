/* tosa2c runtime: from here to tosa2c_tier_end.h, functions may use the instructions of
 * TOSA_TIER_AMX, TOSA_TIER_AVX512 or TOSA_TIER_AVX2, whichever is defined, without a flag. */

#include "tosa2c_base.h"

/* AMX itself is written in assembly, which needs no leave from the compiler. */
#if defined(TOSA_TIER_AMX)
#define TOSA_TIER_AVX512
#endif

/* Clang would give the attribute to the system's declarations too. */
#if defined(__clang__)
#include <immintrin.h>
#if TOSA_HOSTED
#include <math.h>
#endif
#endif

#if defined(__clang__) && defined(TOSA_TIER_AVX512)
#pragma clang attribute push(                                                                      \
    __attribute__((target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni"))),             \
    apply_to = function)
#elif defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif defined(TOSA_TIER_AVX512)
#pragma GCC push_options
#pragma GCC target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif
