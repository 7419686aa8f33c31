/* Takes an offset apart into an index for each dimension. */
#ifndef TOSA2C_LOOPS_LAYOUT_H
#define TOSA2C_LOOPS_LAYOUT_H

#include "loops/substitute.h"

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

#endif
