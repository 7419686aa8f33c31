/* A .npy file. */
#include "test/fuzz/harness.h"

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    const tosa2c_tensor *tensor;
    if (succeeded(tosa2c_tensor_load(context, as_file("array.npy", bytes, size), &tensor)) &&
        tensor->size) {
        size_t count = 1;
        for (int d = 0; d < tensor->rank; d++)
            count *= (size_t)tensor->shape[d];
        tosa2c_tensor_at(tensor, count - 1);
    }
}
