/* A site in a loop nest: the range that each axis has there. */
#ifndef TOSA2C_PASSES_CODEGEN_SITE_H
#define TOSA2C_PASSES_CODEGEN_SITE_H

#include "loops/generic.h"

typedef struct {
    Range axes[MAX_AXES];
    int64_t copies[MAX_AXES]; /* how often the current tile unrolls each axis; else 0 */
    AxisSet open;             /* stay in affine functions, even with one point */
} Site;

/* Folds the axes that have one value into the constant. */
Affine site_affine(const Site *site, const Affine *affine);

/* The same throughout an expression. It also removes the guards that the ranges decide. */
const Expr *site_expr(Context *ctx, const Site *site, const Expr *expr);
Generic site_body(const Site *site, const Generic *g);

/* Whether a `within` chooses its inside, as a scalar. */
const Expr *site_truth(Context *ctx, const Site *site, const Expr *within);

typedef VEC(Range) Segments;

/* Cuts the axis's range wherever one of the body's guards starts or stops being decided. */
Segments site_segments(const Site *site, const Generic *body, int axis);

/* Whether a guard in the body depends on the axis. */
bool is_guarded_along(const Generic *body, int axis);

#endif
