/* Builders of pools with any window, over [batch, spatial axes..., channel]. They use TOSA's own
 * where that has the window. */
#ifndef TOSA2C_PASSES_FRONTEND_POOL_H
#define TOSA2C_PASSES_FRONTEND_POOL_H

#include "passes/frontend/sliding.h"

/* TOSA's own pools, of two axes and without dilation. The average leaves out the padding, and
 * rounds integers with halves away from zero. */
Value *make_average_pool(const Builder *b, Value *x, const Sliding *window);
Value *make_max_pool(const Builder *b, Value *x, const Sliding *window);

/* The last window along an axis may reach past the padding. */
typedef struct {
    Sliding window;
    int64_t extents[MAX_SPATIAL_AXES]; /* of the result */
} Pooling;

Value *make_pooled_max(const Builder *b, Value *x, const Pooling *pooling);

/* These are of floats. */
Value *make_pooled_sum(const Builder *b, Value *x, const Pooling *pooling);
Value *make_pooled_mean(const Builder *b, Value *x, const Pooling *pooling, bool counts_padding);

/* The elements of each window, on a new last axis. `fill` stands for those outside `x`. */
Value *make_pool_windows(const Builder *b, Value *x, const Pooling *pooling, Value *fill);

#endif
