#ifndef TOSA2C_LOOPS_SIMPLIFY_H
#define TOSA2C_LOOPS_SIMPLIFY_H

#include "loops/expr.h"

/* A simpler expression with exactly the value of the primitive, or NULL. */
const Expr *simplify_prim(Context *ctx, Prim prim, const Expr *const *args);

#endif
