/* Makes a vector load whose lanes lie apart out of whole vectors and shuffles.
 *
 * A short stride picks lanes from the few vectors that it spans. A long one takes a column of a
 * square of rows; the other columns of an unrolled tile share the rows and most shuffles. */
#ifndef TOSA2C_PASSES_CODEGEN_STRIDED_H
#define TOSA2C_PASSES_CODEGEN_STRIDED_H

#include "ir/op.h"
#include "loops/expr.h"
#include "target/target.h"

/* Whether the load, with this distance between its lanes, can be made so. */
bool may_shuffle_load(const Target *target, const Expr *load, int64_t stride);

/* These take a widened load. It is at `column` among `columns` neighbours. */
const Expr *load_by_picking(Context *ctx, const Target *target, const Expr *load);
const Expr *load_by_transposing(Context *ctx, const Target *target, const Expr *load,
                                int64_t column, int64_t columns);

/* How many neighbouring columns share their loads and shuffles. */
int columns_per_square(const Target *target, const Expr *load);

/* For each lane, `prim` over a whole vector of neighbours from its element on. Combining as it
 * shuffles takes half the shuffles of a transposition. */
const Expr *combine_rows(Context *ctx, const Target *target, Prim prim, const Expr *load);

/* Whether so many steps with this term, along this axis, take the lanes of a few whole vectors of
 * floats; and `prim` over all of them, as a scalar. */
bool may_fold_vectors(const Target *target, const Expr *term, int axis, int64_t steps);
const Expr *fold_vectors(Context *ctx, const Target *target, Prim prim, const Expr *load,
                         int64_t steps);

/* The reverse of picking: the n-th vector of the lanes of two to four vectors in turn. */
const Expr *interleaved(Context *ctx, const Expr *const *vectors, int count, int n);

/* Whether the entries that a load's computed offset can reach fit one vector; and such a load,
 * widened. */
bool may_permute_load(const Target *target, const Value *table, const Expr *load);
const Expr *load_by_permuting(Context *ctx, const Target *target, const Expr *load);

#endif
