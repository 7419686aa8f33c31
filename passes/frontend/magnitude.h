/* How close to zero a float can come, as far as the ops that make it show. */
#ifndef TOSA2C_PASSES_FRONTEND_MAGNITUDE_H
#define TOSA2C_PASSES_FRONTEND_MAGNITUDE_H

#include "passes/frontend/build.h"

/* True if each element of the f32 or f64 is known to be zero or normal. That holds for the divisors
 * of a layer norm, a softmax, a GELU and attention. */
bool is_never_subnormal(const Value *x);

#endif
