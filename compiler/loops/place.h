/* A place in a loop nest: the range that each axis has there. */
#ifndef TOSA2C_LOOPS_PLACE_H
#define TOSA2C_LOOPS_PLACE_H

#include "loops/generic.h"

typedef struct {
    Range axes[MAX_AXES];
    int64_t copies[MAX_AXES]; /* how often the current tile unrolls each axis; else 0 */
    AxisSet open;             /* stay in affine functions, even with one point */
} Place;

/* Folds the axes that have one value into the constant. */
Affine place_affine(const Place *place, const Affine *affine);

/* Does that throughout an expression, and removes the guards that the ranges decide. */
const Expr *place_expr(Context *ctx, const Place *place, const Expr *expr);
Generic place_body(const Place *place, const Generic *g);

typedef VEC(Range) Segments;

/* Cuts the axis's range wherever one of the body's guards starts or stops being decided. */
Segments place_segments(const Place *place, const Generic *body, int axis);

/* Whether a guard in the body depends on the axis. */
bool is_guarded_along(const Generic *body, int axis);

#endif
