/* Weights of four bits, two to a byte. */
#ifndef TOSA2C_PASSES_CONTRACTION_NIBBLES_H
#define TOSA2C_PASSES_CONTRACTION_NIBBLES_H

#include "loops/generic.h"

enum { NIBBLE_BITS = 4 };

/* Whether a contraction's operand is a constant of i4 that varies along a reduction. */
bool is_nibble_weights(const Generic *g, const Expr *operand);

/* The same values, read from a table of half the size that is contiguous along `inner_axis`, unless
 * that is -1. The first half of one reduction axis lies in the low nibbles and the second in the
 * high ones, so every offset stays affine, and each half becomes a loop of its own. */
const Expr *nibble_load(const Builder *b, Generic *g, const Expr *weights, int inner_axis);

/* Halves a table of i8 words in place, in the order of MacRow's `nibble_run`. */
void pair_nibbles(void *weights, int64_t count, int run);

#endif
