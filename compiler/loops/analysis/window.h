/* Sliding windows: an output axis and a tap axis that move over the same elements. */
#ifndef TOSA2C_LOOPS_ANALYSIS_WINDOW_H
#define TOSA2C_LOOPS_ANALYSIS_WINDOW_H

#include "loops/generic.h"

/* How many taps take the operand as far as one step of the output axis does, in all its loads and
 * guards alike; 0 if there is no such number. */
int64_t window_stride(Context *ctx, const Expr *operand, int output_axis, int tap_axis);

#endif
