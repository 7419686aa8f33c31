/* Widens any body: what depends on the lane axis becomes a vector, and the rest stays scalar. */
#ifndef TOSA2C_PASSES_CODEGEN_VECTORIZE_H
#define TOSA2C_PASSES_CODEGEN_VECTORIZE_H

#include "passes/codegen/site.h"
#include "target/target.h"

typedef struct {
    const Generic *g;
    const Target *target;
    const Site *site;
    int lane_axis; /* NO_AXIS for scalar code. No guard may depend on it. */
    const Expr *const *accumulators;
    /* A dot's operands are shared only among equal versions. */
    int64_t version;
} Widening;

/* Whether the runtime has the node's operation for vectors. Of the 64-bit ones it has only f64's
 * sums and products, whose loads and stores must be contiguous. */
bool has_vector_form(const Expr *node);

/* The expression as it stands in a kernel, at the widening's site. */
const Expr *widen(const Widening *w, const Expr *expr);

/* The same, as a vector even if all lanes agree. */
const Expr *widen_fully(const Widening *w, const Expr *expr);

/* The same for an accumulator's step. Where unrolled steps read one whole vector between them, the
 * first combines all of it, and the others give the accumulator unchanged. */
const Expr *widen_step(const Widening *w, const Expr *step);

/* Where a store writes, in the form of a load. */
const Expr *widen_address(const Widening *w, const Store *store);

#endif
