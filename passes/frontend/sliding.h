/* The window of a convolution or a pool. */
#ifndef TOSA2C_PASSES_FRONTEND_SLIDING_H
#define TOSA2C_PASSES_FRONTEND_SLIDING_H

#include "passes/frontend/build.h"

enum { MAX_SPATIAL_AXES = 3 };

/* A window over the axes between the first and the last. */
typedef struct {
    int axes;
    int64_t kernel[MAX_SPATIAL_AXES], stride[MAX_SPATIAL_AXES], dilation[MAX_SPATIAL_AXES];
    int64_t pad[2 * MAX_SPATIAL_AXES]; /* before and after each axis */
} Sliding;

/* From the first element of a window to its last. */
static inline int64_t window_span(const Sliding *window, int axis)
{
    return (window->kernel[axis] - 1) * window->dilation[axis] + 1;
}

/* Pads so that the result has ceil(extent / stride) places. An odd element goes after. */
void pad_to_same(const Builder *b, Sliding *window, const int64_t *extents);

/* How many windows fit in an axis of this extent, with its padding. */
int64_t window_count(const Sliding *window, int axis, int64_t extent);

/* Pads the spatial axes of `x` with `fill` as the window says, and sets the window's padding to
 * 0. */
Value *make_window_padding(const Builder *b, Value *x, Sliding *window, Value *fill);

#endif
