/* tosa2c runtime: the portable target.
 *
 * Its kernels are laid out for 16 lanes, and run each tile as often as the build's own vectors take
 * to cover them. Where the C compiler's flags turn on vectors that the runtime knows, it uses their
 * instructions; everywhere else it is plain C. */
#ifndef TOSA2C_GENERIC_H
#define TOSA2C_GENERIC_H

#include "tosa2c_base.h"

/* The intrinsics' headers need the C library's. */
#if TOSA_GNU_VECTORS && TOSA_HOSTED && !defined(TOSA2C_EMULATE)
#define TOSA_MAY_USE_INTRINSICS 1
#else
#define TOSA_MAY_USE_INTRINSICS 0
#endif

#if defined(TOSA_LANES)
/* Kernels from loop IR of version 1 ask for whole vectors. */
#define TOSA_STORES_SATURATE 1
#elif TOSA_MAY_USE_INTRINSICS && defined(__x86_64__) && defined(__AVX512BW__) &&                   \
    defined(__AVX512DQ__) && defined(__AVX512VL__) && defined(__AVX512VNNI__) && defined(__FMA__)
#include "tosa2c_avx512.h"
#elif TOSA_MAY_USE_INTRINSICS && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
#include "tosa2c_avx2.h"
#elif TOSA_MAY_USE_INTRINSICS && defined(__x86_64__) && defined(__SSE2__)
#include "tosa2c_sse2.h"
#elif TOSA_MAY_USE_INTRINSICS && defined(__aarch64__) && defined(__ARM_NEON)
#include "tosa2c_neon.h"
#else
#define TOSA_LANES (TOSA_GNU_VECTORS ? 4 : 1)
#define TOSA_STORES_SATURATE 1
#endif

#include "tosa2c_words.h"

/* How many of a tile's `count` lanes the vector from `lane` on takes. */
#define TOSA_PART(count, lane)                                                                     \
    ((count) % TOSA_LANES && (count) - (lane) < TOSA_LANES ? (count) % TOSA_LANES : TOSA_LANES)

#endif
