/* Embedding tables that a model stores narrow and widens in its graph.
 *
 *     gather(mul(cast(w : i8), scale), ids)   ->   mul(cast(gather(w, ids)), gather(scale, ids))
 *
 * Only the rows that are asked for are then decoded, and folding finds no table to widen. */
#ifndef TOSA2C_PASSES_TOSA_NARROW_TABLES_H
#define TOSA2C_PASSES_TOSA_NARROW_TABLES_H

#include "ir/op.h"

void gather_before_decoding(Context *ctx, Op *root);

#endif
