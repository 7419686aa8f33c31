/* A tile of one vector loads an input for each product. Under a sliding window, neighbouring rows
 * of the tile can share it, once the taps are the innermost reduction and are unrolled.
 *
 *     sum_k a[4 x + k] * w[k], k < 12      ->      sum_c sum_t a[4 (x + t) + c] * w[4 t + c] */
#ifndef TOSA2C_PASSES_SCHEDULE_SLIDING_H
#define TOSA2C_PASSES_SCHEDULE_SLIDING_H

#include "loops/analysis/contraction.h"
#include "loops/options.h"

/* Reorders a contraction so, where it has such a window and the target the registers, unless a
 * matrix unit is faster. */
void expose_window(Generic *g, const CodegenOptions *options);

/* The number of taps, if they are innermost and a tile with these axes would share them; else 0. */
int64_t shared_taps(const Generic *g, const Target *target, int lane_axis, int row_axis);

#endif
