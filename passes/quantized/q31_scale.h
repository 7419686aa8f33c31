/* A rescale by a rounded product of 31 fractional bits, in the instructions that suit a target. */
#ifndef TOSA2C_PASSES_QUANTIZED_Q31_SCALE_H
#define TOSA2C_PASSES_QUANTIZED_Q31_SCALE_H

#include "loops/generic.h"
#include "target/target.h"

/* ((mul_q31(value, multiplier) + (value < 0 ? twice : 0) + rounding) >> right) + zero_point, where
 * the value has 31 bits at most. All else is static, and `twice` is 0 or -1. */
typedef struct {
    const Expr *value, *multiplier, *twice, *rounding, *right, *zero_point;
    Range clamp; /* that follows */
} Q31Scale;

/* The same after that clamp. Its tables are built by `b`. */
const Expr *build_q31_scale(const Builder *b, Generic *g, const Target *target, Q31Scale scale);

#endif
