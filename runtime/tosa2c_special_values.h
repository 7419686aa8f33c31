/* tosa2c runtime: for a model whose results may depend on a NaN, an infinity or the sign of a zero.
 * Stops the build where Clang would ignore those in spite of tosa2c_strict_begin.h. */
#ifndef TOSA2C_SPECIAL_VALUES_H
#define TOSA2C_SPECIAL_VALUES_H

#include "tosa2c_float.h"

#if defined(__clang__) && __FINITE_MATH_ONLY__
#error "Clang's -Ofast and -ffast-math spoil float operators; build this file with -fno-fast-math"
#elif defined(__clang__) && __clang_major__ >= 14 && defined(__OPTIMIZE__)

/* No macro tells of the other parts of -ffast-math, so this asks the optimiser what it assumes. */
__attribute__((error("this model has float operators, which Clang cannot keep right under parts of "
                     "-ffast-math; build this file with -fno-fast-math after those flags"))) void
tosa_refuse_fast_math(void);

__attribute__((used)) static void tosa_probe_optimiser(float x)
{
    const int zero_changes_nothing = tosa_to_bits_f32(x + 0.0F) == tosa_to_bits_f32(x);
    const int division_multiplies = tosa_to_bits_f32(x / 3.0F) == tosa_to_bits_f32(x * (1.0F / 3));
    if (__builtin_constant_p(x != x) || __builtin_constant_p(x == __builtin_inff()) ||
        __builtin_constant_p(zero_changes_nothing) || __builtin_constant_p(division_multiplies)) {
        tosa_refuse_fast_math();
    }
}

#endif

#endif
