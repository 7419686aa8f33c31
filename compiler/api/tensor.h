/* Tensors on their way into and out of a model. */
#ifndef TOSA2C_API_TENSOR_H
#define TOSA2C_API_TENSOR_H

#include "api/api.h"

/* Below, `calls` is the extent of a leading axis that the user's tensors have beyond the model's.
 * The model's own come in one array: all of the first call's, then the second's, and so on. */
enum { SINGLE_CALL = 0 }; /* no such axis */

/* Dense attributes of the element types of `entry`'s arguments, and of shapes that fit them.
 * Anything else is a fatal error. */
const Attr **inputs_for(Context *ctx, const Op *entry, size_t count,
                        const tosa2c_tensor *const *tensors, int calls);

/* Whether their number and their shapes are right. */
bool inputs_fit(Context *ctx, const Op *entry, size_t count, const tosa2c_tensor *const *tensors,
                int calls);

/* `count` is the number of results of one call. */
const tosa2c_results *public_results(Context *ctx, int count, const Attr *const *outputs,
                                     int calls);

#endif
