/* Where a resize samples its input along one dimension. */
#ifndef TOSA2C_PASSES_LOWER_SAMPLING_H
#define TOSA2C_PASSES_LOWER_SAMPLING_H

#include "passes/lower/lowering.h"

/* An output lies between two samples, on its sides 0 and 1. A nearest neighbour has only side 0. */
typedef struct {
    Affine output;
    /* A sample lies at `index` along the dimension, plus `places` elements. If its place is
     * NULL, the index may lie outside the input, and the nearer edge then stands for the sample. */
    Affine index[2];
    const Expr *places[2];
    const Expr *weights[2]; /* in the result's compute type; none for a nearest neighbour */
} Sampling;

/* Adds the axes of the result's height (d = 0) or width (d = 1). */
Sampling sampling_axes(Lowering *l, const Type *input, int d, bool is_bilinear);

#endif
