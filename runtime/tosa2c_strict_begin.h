/* tosa2c runtime: from here to tosa2c_strict_end.h, floats are computed as they are written,
 * also under -ffast-math and its parts. It comes before the headers whose functions it covers. */
#include "tosa2c_base.h"

#define TOSA_STRICT_FLOATS

#if defined(__clang__)
/* On a processor for which Clang ignores the first pragma, the second serves integer models. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma float_control(push)
#pragma float_control(precise, on)
#pragma clang diagnostic pop
#if __clang_major__ >= 11
#pragma clang fp reassociate(off)
#elif defined(__FAST_MATH__)
#error "this Clang cannot undo -ffast-math or -Ofast; build this file with -fno-fast-math"
#endif
#elif defined(__GNUC__)
#if __FINITE_MATH_ONLY__ && (defined(__x86_64__) || defined(__i386__))
/* That flag also chooses comparisons that overlook a NaN. As a pragma, this would reach only one
 * function, and as an attribute it must follow any `optimize`. */
#undef TOSA_STRICT
#define TOSA_STRICT target("ieee-fp")
#endif
#pragma GCC push_options
#if !defined(__GCC_IEC_559) || __GCC_IEC_559 == 0
#pragma GCC optimize("no-fast-math", "no-single-precision-constant")
#endif
#elif defined(_MSC_VER)
#pragma float_control(precise, on, push)
#elif defined(__FAST_MATH__)
#error "this compiler's fast math changes results; build this file without it"
#else
#pragma STDC FENV_ACCESS ON
#endif
