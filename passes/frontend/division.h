/* Builders that divide. TOSA has only a reciprocal for floats, and a product by it can fall on the
 * wrong side of a whole number: 41 * (1 / 41) is below 1. */
#ifndef TOSA2C_PASSES_FRONTEND_DIVISION_H
#define TOSA2C_PASSES_FRONTEND_DIVISION_H

#include "passes/frontend/build.h"

/* Integers are truncated. Floats are within 1.5 ulp. */
Value *make_divide(const Builder *b, Value *x, Value *y);

/* Of f32 or f64, rounded as a division instruction does, at some twenty operations. */
Value *make_exact_divide(const Builder *b, Value *x, Value *y);

/* What an op of the source model does with a quotient. To compare it is to round it, and plain
 * arithmetic and movement pass it on. */
typedef enum { USE_OTHER, USE_PASSES_ON, USE_ROUNDS } QuotientUse;
typedef QuotientUse UserRole(const Op *user);

/* Whether its last bit may decide a whole number, as in uint8(x / greatest * 255). */
bool is_rounded_later(const Value *quotient, UserRole *role_of);

/* Of f32, f64 or integers. The remainder has the divisor's sign. */
Value *make_floor_divide(const Builder *b, Value *x, Value *y);
Value *make_floor_remainder(const Builder *b, Value *x, Value *y);

/* With the dividend's sign. */
Value *make_remainder(const Builder *b, Value *x, Value *y);

/* The f32 quotient x / divisor, rounded to a whole number with halves away from zero. The divisor
 * is positive, and the quotient's magnitude below 2^`bits`, at most 2^22. */
Value *make_rounded_quotient(const Builder *b, Value *x, float divisor, int bits);

#endif
