/* Builders of convolutions and products of matrices. Channels come last. */
#ifndef TOSA2C_PASSES_FRONTEND_CONTRACTION_H
#define TOSA2C_PASSES_FRONTEND_CONTRACTION_H

#include "passes/frontend/quantized.h"
#include "passes/frontend/sliding.h"

/* Computes input * weights + bias. Floats use only the first three fields. */
typedef struct {
    Value *input, *weights;
    Value *bias; /* or NULL */
    int64_t input_zero_point, weight_zero_point;
    const Rescaling *rescaling; /* or NULL, for the sums themselves */
    bool sums_in_32_bits;       /* even where TOSA sums in 48 */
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

#endif
