/* Computes in integers what a model spells as floats between a dequantization and a quantization.
 *
 *     quantize(clamp(conv2d(dequantize(x), dequantize(w))))   ->   clamp(rescale(conv2d(x, w)))
 *
 * A front end lowers such a model as it is written. This then works on the TOSA of that, so it
 * serves every operator that is made of the ops that it knows. What it does not know stays in
 * floats. A dequantization needs no mark: it is a cast, less a constant, times a constant. */
#ifndef TOSA2C_PASSES_QDQ_QDQ_H
#define TOSA2C_PASSES_QDQ_QDQ_H

#include "passes/frontend/quantized.h"

/* A placeholder that compute_in_integers() replaces. It divides the f32 `real` by the scale, which
 * must be positive, rounds halves to even, adds the zero point, and saturates to i8 or i16. */
Value *make_pending_quantize(const Builder *b, Value *real, Quantization q);

void compute_in_integers(Context *ctx, Op *func);

/* real / scale in f32, rounded as a division instruction does. */
Value *make_steps(const Builder *b, Value *real, Value *scale);

#endif
