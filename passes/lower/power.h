/* pow, with the results of C's for negative bases, zeros, infinities and NaN. */
#ifndef TOSA2C_PASSES_LOWER_POWER_H
#define TOSA2C_PASSES_LOWER_POWER_H

#include "loops/expr.h"

/* For an f64 it stays the call of libm, unless the exponent is a constant with a cheaper form. */
const Expr *expand_power(Context *ctx, const Expr *x, const Expr *y);

#endif
