/* Finds, and proves, float arithmetic that equals a clamped integer rescale on every input. */
#ifndef TOSA2C_PASSES_QUANTIZED_FLOAT_SCALE_H
#define TOSA2C_PASSES_QUANTIZED_FLOAT_SCALE_H

#include "loops/affine.h"

/* clamp(apply_scale_32(value, multiplier, shift) + zero_point) */
typedef struct {
    int32_t multiplier, shift, zero_point;
    bool double_round;
    Range values;
    Range results; /* at most MAX_FLOAT_SCALE_STEPS apart */
} IntegerScale;

enum { MAX_FLOAT_SCALE_STEPS = 255 };

/* With x = (float)value * scale + offsets[value < 0]: */
typedef enum {
    FLOAT_SCALE_FUSED,  /* clamp(nearest(x)) */
    FLOAT_SCALE_ANYHOW, /* the same, whether or not the product is rounded before the sum */
    /* clamp(nearest(x * trim) + middle of the results), the product being exact. A second factor
     * gives the slope more bits and many more ways to round, so this form nearly always exists. */
    FLOAT_SCALE_TRIMMED,
    FLOAT_SCALE_TRIMMED_ANYHOW /* the same for either x, with x * trim rounded to f32 first */
} FloatScaleForm;

typedef struct {
    float scale, offsets[2], trim;
} FloatScale;

static inline int64_t range_middle(Range range)
{
    return range.low + (range.high - range.low + 1) / 2;
}

/* Unless `by_sign`, the offsets are equal. */
bool find_float_scale(const IntegerScale *exact, FloatScaleForm form, bool by_sign,
                      FloatScale *found);

#endif
