/* Builders of convolutions, pools and products of matrices. Channels come last. */
#ifndef TOSA2C_PASSES_FRONTEND_CONTRACTION_H
#define TOSA2C_PASSES_FRONTEND_CONTRACTION_H

#include "passes/frontend/quantized.h"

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

/* input x weights + bias. Floats use only the first three fields. */
typedef struct {
    Value *input, *weights;
    Value *bias; /* or NULL */
    int64_t input_zero_point, weight_zero_point;
    const Rescaling *rescaling; /* or NULL, for the sums themselves */
    bool sums_in_32_bits;       /* where TOSA would take 48 */
} Contraction;

/* The weights are [output channel, kernel..., input channel]. If the input has a multiple of those
 * channels, it is convolved in groups. */
Value *make_convolution(const Builder *b, Contraction c, const Sliding *window);

/* The weights are [height, width, input channel, multiplier]. */
Value *make_depthwise(const Builder *b, Contraction c, const Sliding *window);

/* The weights are as for make_convolution(). The padding before each axis is cut off the result,
 * which then has `extents`. */
Value *make_transposed_convolution(const Builder *b, Contraction c, const Sliding *window,
                                   const int64_t *extents);

/* The weights are [output, input]. The input is read as rows of that length, and the result has
 * rank 2. */
Value *make_dense(const Builder *b, Contraction c);

/* Of the last two axes; those before them broadcast. There is no bias. */
Value *make_matmul(const Builder *b, Contraction c);

/* The average leaves out the padding, and rounds integers with halves away from zero. */
Value *make_average_pool(const Builder *b, Value *x, const Sliding *window);
Value *make_max_pool(const Builder *b, Value *x, const Sliding *window);

#endif
