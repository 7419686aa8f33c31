/* Finds, and proves, two float multiply-adds that equal a quantized addition on every pair of
 * bytes. */
#ifndef TOSA2C_PASSES_QUANTIZED_FLOAT_SUM_H
#define TOSA2C_PASSES_QUANTIZED_FLOAT_SUM_H

#include "loops/expr.h"

/* clamp(nearest((offset + terms[0] * scales[0]) + terms[1] * scales[1])) */
typedef struct {
    const Expr *terms[2];
    float scales[2], offset;
} FloatSum;

/* `sum` is any expression; it suits if it clamps, to at most 256 values, sums, shifts and rescales
 * of two terms of at most 256 values each. Unless `is_fused`, either product may be rounded on its
 * own. */
bool find_float_sum(Context *ctx, const Expr *sum, bool is_fused, FloatSum *found);

/* The same for the terms that `found` has already, and a clamp to `results`. */
bool find_float_sum_of_terms(Context *ctx, const Expr *sum, Range results, bool is_fused,
                             FloatSum *found);

#endif
