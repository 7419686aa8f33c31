/* Products of floats with int8 weights, done in integers: the floats are quantized as the model
 * runs, by their own range. */
#ifndef TOSA2C_PASSES_FRONTEND_DYNAMIC_RANGE_H
#define TOSA2C_PASSES_FRONTEND_DYNAMIC_RANGE_H

#include "passes/frontend/contraction.h"

/* Whether the integer products save more than quantizing costs. The weights are a constant. */
bool pays_to_quantize(const Value *weights);

/* As make_dense() and make_convolution() of an f32 input, where the weights stand for their product
 * with `scales`, which has one element or one for each output channel. Each row, or each image, has
 * a range of its own. */
Value *make_dynamic_dense(const Builder *b, Contraction c, Value *scales);
Value *make_dynamic_convolution(const Builder *b, Contraction c, Value *scales,
                                const Sliding *window);

#endif
