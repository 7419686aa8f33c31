/* Tensors on their way into and out of a model. */
#ifndef TOSA2C_API_TENSOR_H
#define TOSA2C_API_TENSOR_H

#include "api/api.h"

/* One dense attribute for each argument of `entry`, of its element type and of a shape that fits
 * it. Anything else is a fatal error. */
const Attr **inputs_for(Context *ctx, const Op *entry, size_t count,
                        const tosa2c_tensor *const *tensors);

const tosa2c_results *public_results(Context *ctx, int count, const Attr *const *outputs);

#endif
