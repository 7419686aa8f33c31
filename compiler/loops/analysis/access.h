/* Questions about the elements that an offset reaches. */
#ifndef TOSA2C_LOOPS_ANALYSIS_ACCESS_H
#define TOSA2C_LOOPS_ANALYSIS_ACCESS_H

#include "loops/layout.h"

/* Orders the axes that an offset uses by their scale's size, smallest first; gives their number. */
int axes_by_scale(const Affine *offset, int *axes);

/* An offset that runs through dense dimensions, an axis for each. */
typedef struct {
    Layout layout;
    int axes[MAX_AXES];
} DenseAccess;

bool find_dense_access(const Generic *g, const Affine *offset, DenseAccess *access);

/* Whether different points of `axes` always give different offsets. */
bool offset_is_injective(const Generic *g, const Affine *offset, AxisSet axes);

/* The store of a generic that writes each element of its one fresh result once, or NULL. */
const Store *generic_only_store(const Generic *g);

/* Whether a generic without sums reads of an input only the element that it then stores, once. */
bool reads_only_what_it_stores(const Generic *g, int slot);

/* Whether an expression reads nothing but constants and indices. */
bool expr_is_static(const Generic *g, const Expr *expr);

/* Whether it is also the same at every point: a constant, or a function of sealed ones. */
static inline bool expr_is_fixed(const Generic *g, const Expr *expr)
{
    return !expr->axes && expr_is_static(g, expr);
}

#endif
