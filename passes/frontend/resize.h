/* Builders that resample images of [batch, height, width, channel]. */
#ifndef TOSA2C_PASSES_FRONTEND_RESIZE_H
#define TOSA2C_PASSES_FRONTEND_RESIZE_H

#include "passes/frontend/build.h"

/* Along one axis, place o of `extent` lies at (o * step + offset) / unit of the input. The offset
 * is at least -unit. A place beyond an edge takes the edge's value. */
typedef struct {
    int64_t extent, step, offset, unit;
} Sampling;

/* The input's place that is nearest to place `o` of the result. A tie goes to the later one. */
int64_t nearest_place(Sampling sampling, int64_t o, int64_t input_extent);

/* Both take the sampling of the height, then of the width. */
Value *make_nearest_resize(const Builder *b, Value *x, const Sampling *samplings);

/* For integers the units are powers of two up to 2^10, and halves round away from zero. */
Value *make_bilinear_resize(const Builder *b, Value *x, const Sampling *samplings);

#endif
