/* The sliding window of convolutions and pools. */
#ifndef TOSA2C_PASSES_LOWER_WINDOW_H
#define TOSA2C_PASSES_LOWER_WINDOW_H

#include "passes/lower/lowering.h"

enum { MAX_IMAGE_RANK = 5 };

/* Adds a reduction axis for each spatial dimension, and moves `index` from a place in the result to
 * the place in the input that a tap reads. `kernel` and `taps` start at the first spatial one. */
void window_axes(Lowering *l, const int64_t *kernel, Affine *index, Affine *taps);

/* The first operand at `index`, in the type of `fill`, which stands for what lies outside it. */
const Expr *load_padded(Lowering *l, const Affine *index, const Expr *fill);

#endif
