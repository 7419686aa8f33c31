/* A layout of weights that depends on no tile, so that kernels of any tile can share one copy:
 *
 *     weights[oc][k]    ->    weights[oc / lanes][k][oc % lanes] */
#ifndef TOSA2C_PASSES_CONTRACTION_PANELS_H
#define TOSA2C_PASSES_CONTRACTION_PANELS_H

#include "loops/generic.h"

/* For a load of a constant in a scheduled generic: one of the same elements from panels. NULL if
 * those would be too large. */
const Expr *load_from_panels(const Builder *b, Generic *g, const Expr *load, int64_t lanes);

#endif
