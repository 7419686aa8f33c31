/* Builders that divide. TOSA has only a reciprocal for floats, and a product by it can fall on the
 * wrong side of a whole number: 41 * (1 / 41) is below 1. */
#ifndef TOSA2C_PASSES_FRONTEND_DIVISION_H
#define TOSA2C_PASSES_FRONTEND_DIVISION_H

#include "passes/frontend/build.h"

/* Integers are truncated. Floats are within 1.5 ulp. */
Value *make_divide(const Builder *b, Value *x, Value *y);

/* Divides f32 or f64 and rounds as a division instruction does. That takes some twenty ops. */
Value *make_exact_divide(const Builder *b, Value *x, Value *y);

/* The same two of floats, for a caller that knows that `y` is never subnormal. They save the work
 * of moderate_divisor(), and so may be off by a few ulp for a divisor near overflow. */
Value *make_divide_by_normal(const Builder *b, Value *x, Value *y);
Value *make_exact_divide_by_normal(const Builder *b, Value *x, Value *y);

/* Multiplies both floats by a power of two that takes `y` far from underflow and overflow. The
 * quotient stays the same. */
void moderate_divisor(const Builder *b, Value **x, Value **y);

/* x - quotient * y, with no rounding of the product. It is NaN if a factor is near overflow. */
Value *make_residue(const Builder *b, Value *x, Value *quotient, Value *y);

/* The f32 quotient x / divisor, rounded to a whole number with halves away from zero. The divisor
 * is positive, and the quotient's magnitude below 2^`bits`, at most 2^22. */
Value *make_rounded_quotient(const Builder *b, Value *x, float divisor, int bits);

#endif
