/* tosa2c runtime: what a model's entry point needs besides arithmetic. */
#ifndef TOSA2C_MODEL_H
#define TOSA2C_MODEL_H

#include "tosa2c_base.h"

#ifdef _OPENMP
#include <omp.h>
#endif

/* How many bands a parallel loop is cut into. */
TOSA_INLINE int tosa_bands(int most)
{
#ifdef _OPENMP
    const int available = omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
    return available < most ? available : most;
#else
    (void)most;
    return 1;
#endif
}

/* A weight file starts with its format's name and version, its size, and a hash of the model. */
#define TOSA_WEIGHTS_HEADER_BYTES 32U

TOSA_INLINE int tosa_weights_match(const void *weights, const unsigned char *header)
{
    const unsigned char *bytes = (const unsigned char *)weights;
    for (size_t i = 0; bytes != NULL && i < TOSA_WEIGHTS_HEADER_BYTES; i++) {
        if (bytes[i] != header[i]) {
            return 0;
        }
    }
    return bytes != NULL ? 1 : 0;
}

#endif
