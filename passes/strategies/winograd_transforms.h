/* The three transforms of F(size x size, 3 x 3), for a size of 2 or 4. */
#ifndef TOSA2C_PASSES_STRATEGIES_WINOGRAD_TRANSFORMS_H
#define TOSA2C_PASSES_STRATEGIES_WINOGRAD_TRANSFORMS_H

#include "loops/expr.h"

enum { WINOGRAD_TAPS = 3, WINOGRAD_MAX_SPAN = 6 };

typedef const Expr *WinogradTile[WINOGRAD_MAX_SPAN][WINOGRAD_MAX_SPAN];

/* Both work in place on size + 2 values a side; the output's then has `size`. */
void winograd_input(Context *ctx, int size, WinogradTile tile);
void winograd_output(Context *ctx, int size, WinogradTile tile);

/* From 9 row-major values to (size + 2)^2; both lie `stride` apart. */
void winograd_filter(int size, const float *filter, float *transformed, int64_t stride);

#endif
