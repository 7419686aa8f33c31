/* Transcendental functions written in primitives, so that they vectorise and need no libm. */
#ifndef TOSA2C_PASSES_LOWER_FUNCTIONS_H
#define TOSA2C_PASSES_LOWER_FUNCTIONS_H

#include "loops/generic.h"
#include "target/target.h"

/* Applies one of PRIM_EXP to PRIM_COS to `x`. For an f64 it stays a call of libm. If a table is
 * needed, it becomes an input of `g`. */
const Expr *expand_function(const Builder *b, Generic *g, const Target *target, Prim function,
                            const Expr *x);
const Expr *expand_sigmoid(Context *ctx, const Target *target, const Expr *x);

/* x to the power y, for f32. The sign of x must be clear. It is NaN where 0 or infinity meets a y
 * of 0, and where either is NaN. */
const Expr *expand_power_of_magnitude(Context *ctx, const Expr *x, const Expr *y);

#endif
