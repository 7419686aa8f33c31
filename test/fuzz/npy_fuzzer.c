/* A .npy file. The library reads those by path only, so it goes through a temporary one. */
#include <stdio.h>
#include <stdlib.h>

#include "test/fuzz/harness.h"

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    FILE *file = tmpfile();
    if (!file || fwrite(bytes, 1, size, file) != size || fflush(file) != 0)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    const tosa2c_tensor *tensor;
    if (succeeded(tosa2c_tensor_load(context, path, &tensor)) && tensor->size) {
        size_t count = 1;
        for (int d = 0; d < tensor->rank; d++)
            count *= (size_t)tensor->shape[d];
        tosa2c_tensor_at(tensor, count - 1);
    }
    fclose(file);
}
