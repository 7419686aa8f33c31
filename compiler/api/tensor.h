/* Tensors on their way into and out of a model. */
#ifndef TOSA2C_API_TENSOR_H
#define TOSA2C_API_TENSOR_H

#include "api/api.h"

/* Below, `calls` is the extent of a leading axis that the user's tensors have beyond the model's.
 * The model's own come in one array: all of the first call's, then the second's, and so on. */
enum { SINGLE_CALL = 0 }; /* no such axis */

/* Converts the tensors to dense attributes of the types of `entry`'s arguments. A tensor that
 * does not fit is a fatal error. */
const Attr **inputs_for(Context *ctx, const Op *entry, size_t count,
                        const tosa2c_tensor *const *tensors, int calls);

/* Whether the tensors are as many as the arguments, and have shapes that fit them. */
bool inputs_fit(Context *ctx, const Op *entry, size_t count, const tosa2c_tensor *const *tensors,
                int calls);

/* `count` is the number of results of one call. */
const tosa2c_results *public_results(Context *ctx, int count, const Attr *const *outputs,
                                     int calls);

#endif
