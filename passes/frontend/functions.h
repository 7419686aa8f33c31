/* Builders of the functions that TOSA has no op for. Those of floats take f32 or f64. */
#ifndef TOSA2C_PASSES_FRONTEND_FUNCTIONS_H
#define TOSA2C_PASSES_FRONTEND_FUNCTIONS_H

#include "passes/frontend/build.h"

/* The builders in this group take integers too. */
Value *make_square(const Builder *b, Value *x);
Value *make_sign(const Builder *b, Value *x);
Value *make_with_sign_of(const Builder *b, Value *x, Value *y);   /* -x where y < 0 */
Value *make_if_negative(const Builder *b, Value *x, Value *then); /* otherwise x */
Value *make_scaled_by(const Builder *b, Value *x, double factor); /* no op for 1 */

Value *make_is_nan(const Builder *b, Value *x);
Value *make_is_finite(const Builder *b, Value *x);

/* Activations, in activations.c. */
Value *make_elu(const Builder *b, Value *x, double alpha);
Value *make_gelu(const Builder *b, Value *x, bool by_tanh);
Value *make_hard_sigmoid(const Builder *b, Value *x, double slope, double offset);
Value *make_hard_swish(const Builder *b, Value *x);
Value *make_leaky_relu(const Builder *b, Value *x, Value *slope);
Value *make_mish(const Builder *b, Value *x);
Value *make_softplus(const Builder *b, Value *x);
Value *make_softsign(const Builder *b, Value *x);
Value *make_swish(const Builder *b, Value *x, double alpha);
Value *make_thresholded(const Builder *b, Value *x, double threshold); /* 0 unless above it */

/* As in C's library, and with a small relative error near 0. */
Value *make_expm1(const Builder *b, Value *x);
Value *make_log1p(const Builder *b, Value *x);
Value *make_tan(const Builder *b, Value *x);
Value *make_asin(const Builder *b, Value *x);
Value *make_acos(const Builder *b, Value *x);
Value *make_atan(const Builder *b, Value *x);
Value *make_atan2(const Builder *b, Value *y, Value *x);
Value *make_sinh(const Builder *b, Value *x);
Value *make_cosh(const Builder *b, Value *x);
Value *make_asinh(const Builder *b, Value *x);
Value *make_acosh(const Builder *b, Value *x);
Value *make_atanh(const Builder *b, Value *x);

/* log(exp(x) + exp(y)), without overflow. */
Value *make_log_add_exp(const Builder *b, Value *x, Value *y);

#endif
