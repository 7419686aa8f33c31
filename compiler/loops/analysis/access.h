/* Questions about the elements that an offset reaches. */
#ifndef TOSA2C_LOOPS_ANALYSIS_ACCESS_H
#define TOSA2C_LOOPS_ANALYSIS_ACCESS_H

#include "loops/generic.h"

/* Dense dimensions, innermost first. */
typedef struct {
    int rank;
    int64_t extents[MAX_AXES];
} Layout;

/* A way to make an offset fit a layout: splitting `axis` so that its inner part has `inner` points.
 */
typedef struct {
    int axis;
    int64_t inner; /* 0 if there is none */
} SplitHint;

/* Finds an index for each dimension that is in range wherever the guards hold, such that together
 * they give `offset`. The hint, which may be NULL, is set on failure. */
bool delinearize(const Generic *g, const Affine *offset, const Border *guards, const Layout *layout,
                 Affine *index, SplitHint *hint);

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

/* Whether the input is the destination of a result. */
bool generic_updates(const Generic *g, int slot);

/* Whether an expression reads nothing but constants and indices. */
bool expr_is_static(const Generic *g, const Expr *expr);

#endif
