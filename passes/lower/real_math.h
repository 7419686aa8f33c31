/* Shorthands for the float arithmetic that functions are written in. */
#ifndef TOSA2C_PASSES_LOWER_REAL_MATH_H
#define TOSA2C_PASSES_LOWER_REAL_MATH_H

#include "loops/expr.h"

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, SIGN_BIT = 31 };

static inline const Expr *real(Context *ctx, double value)
{
    return expr_float(ctx, ELEM_F32, value);
}

static inline const Expr *with_real(Context *ctx, Prim prim, const Expr *a, double b)
{
    return expr_binary(ctx, prim, a, expr_float(ctx, a->type, b));
}

static inline const Expr *square(Context *ctx, const Expr *x)
{
    return expr_binary(ctx, PRIM_MUL, x, x);
}

static inline const Expr *mac(Context *ctx, const Expr *sum, const Expr *a, const Expr *b)
{
    return expr_ternary(ctx, PRIM_MAC, sum, a, b);
}

static inline const Expr *choose(Context *ctx, const Expr *truth, const Expr *a, const Expr *b)
{
    return expr_ternary(ctx, PRIM_SELECT, truth, a, b);
}

static inline const Expr *limited(Context *ctx, const Expr *x, double limit)
{
    return with_real(ctx, PRIM_AT_MOST, with_real(ctx, PRIM_AT_LEAST, x, -limit), limit);
}

/* The lowest power comes first. */
static inline const Expr *polynomial(Context *ctx, const Expr *x, const double *coefficients,
                                     int count)
{
    const Expr *sum = real(ctx, coefficients[count - 1]);
    for (int i = count - 2; i >= 0; i--)
        sum = mac(ctx, real(ctx, coefficients[i]), sum, x);
    return sum;
}

static inline const Expr *to_bits(Context *ctx, const Expr *x)
{
    return expr_unary(ctx, PRIM_TO_BITS, x);
}

static inline const Expr *from_bits(Context *ctx, const Expr *bits)
{
    return expr_unary(ctx, PRIM_FROM_BITS, bits);
}

#endif
