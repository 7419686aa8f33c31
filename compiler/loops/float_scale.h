/* Finds, and proves, a float multiply-add that equals a clamped integer rescale on every input. */
#ifndef TOSA2C_LOOPS_FLOAT_SCALE_H
#define TOSA2C_LOOPS_FLOAT_SCALE_H

#include "loops/affine.h"

/* clamp(apply_scale_32(value, multiplier, shift) + zero_point) */
typedef struct {
    int32_t multiplier, shift, zero_point;
    bool double_round;
    Range values, results;
    bool may_round_twice; /* the product may be rounded before the sum */
} IntegerScale;

/* clamp(nearest((float)value * scale + offsets[value < 0])) */
typedef struct {
    float scale, offsets[2];
} FloatScale;

enum { MAX_FLOAT_SCALE_STEPS = 255 };

/* The results span at most MAX_FLOAT_SCALE_STEPS. Unless `by_sign`, the offsets are equal. */
bool find_float_scale(const IntegerScale *exact, bool by_sign, FloatScale *found);

#endif
