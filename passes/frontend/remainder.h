/* Builders of whole quotients and remainders, of f32, f64 or integers. */
#ifndef TOSA2C_PASSES_FRONTEND_REMAINDER_H
#define TOSA2C_PASSES_FRONTEND_REMAINDER_H

#include "passes/frontend/build.h"

/* The quotient is rounded down, so the remainder has the divisor's sign. */
Value *make_floor_divide(const Builder *b, Value *x, Value *y);
Value *make_floor_remainder(const Builder *b, Value *x, Value *y);

/* With the dividend's sign, as C's `%` and fmod() have it. It is exact for all floats. */
Value *make_remainder(const Builder *b, Value *x, Value *y);

#endif
