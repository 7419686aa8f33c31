/* Transcendental functions written in primitives, so that they vectorise and need no libm. */
#ifndef TOSA2C_PASSES_LOWER_FUNCTIONS_H
#define TOSA2C_PASSES_LOWER_FUNCTIONS_H

#include "loops/expr.h"

/* PRIM_EXP, PRIM_LOG, PRIM_TANH or PRIM_ERF of `x`. For an f64 it stays the call of libm. */
const Expr *expand_function(Context *ctx, Prim function, const Expr *x);
const Expr *expand_sigmoid(Context *ctx, const Expr *x);

#endif
