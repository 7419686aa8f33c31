/* Builders of discrete Fourier transforms, in f32 or f64. */
#ifndef TOSA2C_PASSES_FRONTEND_FOURIER_H
#define TOSA2C_PASSES_FRONTEND_FOURIER_H

#include "passes/frontend/build.h"

typedef struct {
    Value *real;
    Value *imaginary; /* NULL for zeros, but never in a result */
} Complex;

/* Transforms along the last axis, which may have any length, and gives the first `bins` results.
 * The inverse is not divided by the length. */
Complex make_fourier(const Builder *b, Complex z, int64_t bins, bool is_inverse);

#endif
