/* The fixed-point functions of TensorFlow Lite's integer kernels, bit for bit, as TOSA on i32.
 * A number in Qn has n bits before its point and 31 - n after it. */
#ifndef TOSA2C_PASSES_TFLITE_FIXED_POINT_H
#define TOSA2C_PASSES_TFLITE_FIXED_POINT_H

#include "passes/frontend/quantized.h"

/* The product of a Qm and a Qn number, in Q(m + n). */
Value *fixed_product(const Builder *b, Value *x, Value *y);

/* x / 2^count, with halves away from zero. The count may be 0, or beyond 31. */
Value *fixed_shift_right(const Builder *b, Value *x, int count);

/* Each takes Q`bits` and gives Q0. The exponential is for x <= 0. */
Value *fixed_exp(const Builder *b, Value *x, int bits);
Value *fixed_logistic(const Builder *b, Value *x, int bits);
Value *fixed_tanh(const Builder *b, Value *x, int bits);

/* Takes x >= 1 in Q12, and gives Q5. */
Value *fixed_log(const Builder *b, Value *x);

/* The number `fraction`, in Q0, divided by 2^`shift`. */
typedef struct {
    Value *fraction, *shift;
} Scaled;

Scaled fixed_constant(const Builder *b, double factor);
Scaled fixed_reciprocal(const Builder *b, Value *x, int bits); /* of x > 0 in Q`bits` */
Scaled fixed_rsqrt(const Builder *b, Value *x);                /* of an integer */

/* x * factor, rounded twice. The shift may be negative. */
Value *fixed_scale(const Builder *b, Value *x, Scaled factor);

#endif
