/* Has the producer of a tensor store what a reader wants, so that no copy need convert it. */
#ifndef TOSA2C_LOOPS_RETYPE_H
#define TOSA2C_LOOPS_RETYPE_H

#include "loops/generic.h"

/* A tensor of `storage` that holds each element plus `shift`; or NULL, with nothing changed. It is
 * for `reader` to take that one. Other readers take it too, unless it is wider than theirs. */
Value *retype_tensor(Context *ctx, Value *tensor, const Op *reader, int64_t shift, Elem storage);

/* The load of such a tensor that stands for `load` plus `shift`. */
const Expr *retyped_load(Generic *g, Value *retyped, const Expr *load, int64_t shift);

#endif
