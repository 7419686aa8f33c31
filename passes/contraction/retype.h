/* Has the producer of a tensor store what a reader wants, so that no copy need convert it. */
#ifndef TOSA2C_PASSES_CONTRACTION_RETYPE_H
#define TOSA2C_PASSES_CONTRACTION_RETYPE_H

#include "loops/generic.h"

/* A load of `storage` that gives `load` plus `shift`; or NULL, with nothing changed. `g` is to take
 * the place of `op`. Its stores and the tensor's other readers load the new tensor too, so it may
 * be wider than the old only if there are none. */
const Expr *load_retyped(Generic *g, const Op *op, const Expr *load, int64_t shift, Elem storage);

#endif
