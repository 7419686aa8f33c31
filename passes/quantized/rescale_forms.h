/* What specialize-rescales shares with its part for sealed constants. */
#ifndef TOSA2C_PASSES_QUANTIZED_RESCALE_FORMS_H
#define TOSA2C_PASSES_QUANTIZED_RESCALE_FORMS_H

#include "loops/generic.h"
#include "passes/quantized/float_scale.h"
#include "passes/quantized/float_sum.h"

typedef struct {
    Builder b;
    const Target *target;
    Generic g;
} Specializer;

/* clamp(apply_scale_32(value, multiplier, shift) + zero_point) */
typedef struct {
    const Expr *value, *multiplier, *shift, *zero_point;
    bool double_round;
    bool hides_negatives; /* the clamp gives them all one result */
    Range clamp;
} Rescale;

/* Double rounding treats negative values apart, unless the clamp hides them all. */
static inline bool sign_matters(const Rescale *rescale)
{
    return rescale->double_round && rescale->value->range.low < 0 && !rescale->hides_negatives;
}

/* A cheap integer form of the rescale, without its clamp. NULL unless the ranges prove one exact.
 */
const Expr *integer_form(Specializer *s, const Rescale *rescale);

/* A table for each field of FloatScale. */
typedef struct {
    AxisSet axes;
    float *scales, *offsets, *negative_offsets, *trims;
} Channels;

bool suits_float_form(const Specializer *s, const Rescale *rescale);
FloatScaleForm trimmed_form_for(const Target *target);

/* Fills in `channels`. Nothing that the rescale reads may be sealed. */
bool prove_channels(const Generic *g, const Rescale *rescale, FloatScaleForm form,
                    Channels *channels);

/* The entries of those tables, as the finish loads them. `negative_offset` is NULL unless the sign
 * matters. */
typedef struct {
    const Expr *scale, *offset, *negative_offset, *trim;
} ChannelLoads;

const Expr *trimmed_form(const Specializer *s, const Rescale *rescale, ChannelLoads loads);

bool is_worth_a_float_sum(const Specializer *s);

/* The expression for a FloatSum with these terms, scales and offset. */
const Expr *float_sum_form(const Specializer *s, const Expr *const *terms,
                           const Expr *const *scales, const Expr *offset, Range results);

/* Gives each store whose rescales read sealed constants a second, cheap way. */
void fork_sealed_rescales(Specializer *s);

#endif
