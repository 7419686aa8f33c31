/* The last step of a quantization: from constants, floats or fixed numbers to the integers. */
#include <math.h>

#include "passes/frontend/division.h"
#include "passes/frontend/magnitude.h"
#include "passes/qdq/fixed.h"

/* TOSA's rescale needs its result to stay below this. */
static const double GREATEST_PRODUCT = 0x1p29;

static bool is_power_of_two(double x)
{
    int exponent = 0;
    return frexp(x, &exponent) == 0.5;
}

Value *make_steps(const Builder *b, Value *real, Value *scale)
{
    const Attr *known = value_constant(scale);
    if (known && known->count == 1 && is_power_of_two(dense_at(known, 0).f))
        return make_divide(b, real, scale);
    return (is_never_subnormal(scale) ? make_exact_divide_by_normal : make_exact_divide)(b, real,
                                                                                         scale);
}

int64_t quantize_number(double real, Quantization to)
{
    const double exact = real / to.scale;
    const double steps = isnan(real) ? 0 : to.elem == ELEM_I32 ? exact : (float)exact;
    return (int64_t)fmin(fmax(nearbyint(steps) + (double)to.zero_point, (double)elem_min(to.elem)),
                         (double)elem_max(to.elem));
}

Value *quantize_constant(const Builder *b, const Attr *reals, Quantization to)
{
    const Type *type = type_with_elem(b->ctx, reals->type, to.elem);
    if (reals->is_splat)
        return tosa_const(
            b, attr_splat(b->ctx, type, (Scalar){.i = quantize_number(dense_at(reals, 0).f, to)}));
    void *data = arena_alloc(b->ctx, (size_t)reals->count + 1, (size_t)elem_bytes(to.elem));
    for (int64_t i = 0; i < reals->count; i++)
        elem_store(to.elem, data, i, (Scalar){.i = quantize_number(dense_at(reals, i).f, to)});
    return tosa_const(b, attr_dense(b->ctx, type, data));
}

/* The floats are clamped to bounds that suit any zero point, since retraining may change it. */
Value *quantize_floats(const Builder *b, Value *real, Quantization to)
{
    Value *steps = make_steps(b, real, make_scalar(b, ELEM_F32, to.scale));
    const double range = ldexp(1, elem_bits(to.elem));
    return make_saturated(b, make_clamp(b, steps, -range, range), to.elem, to.zero_point);
}

static Value *centered(const Builder *b, const Fixed *f)
{
    if (is_per_tensor(f))
        return make_centered(b, f->integers, f->zero_points[0]);
    double *zero_points = NEW_ARRAY(b->ctx, double, f->channels.count);
    for (int64_t c = 0; c < f->channels.count; c++)
        zero_points[c] = (double)f->zero_points[c];
    return make_binary(b, TOSA_SUB, make_cast(b, f->integers, ELEM_I32),
                       channel_constant(b, f, ELEM_I32, zero_points));
}

/* Where every factor is a power of two, exact halves are common, and a rescale would round them all
 * up. This shifts and rounds them to even instead. NULL for other factors. */
static Value *shifted_to_even(const Builder *b, const Fixed *f, const double *factors)
{
    double *counts = NEW_ARRAY(b->ctx, double, f->channels.count);
    double *below_halves = NEW_ARRAY(b->ctx, double, f->channels.count);
    for (int64_t c = 0; c < f->channels.count; c++) {
        counts[c] = -ilogb(factors[c]);
        below_halves[c] = 0.5 / factors[c] - 1;
        if (!is_power_of_two(factors[c]) || counts[c] < 1 || counts[c] > 30 ||
            fixed_reach(f) > 0x1p30)
            return NULL;
    }
    Value *x = centered(b, f);
    Value *count = channel_constant(b, f, ELEM_I32, counts);
    Value *is_odd =
        make_with(b, TOSA_BITWISE_AND, make_binary(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, count), 1);
    x = make_binary(b, TOSA_ADD, x, channel_constant(b, f, ELEM_I32, below_halves));
    return make_binary(b, TOSA_ARITHMETIC_RIGHT_SHIFT, make_binary(b, TOSA_ADD, x, is_odd), count);
}

/* The centered integers, clamped so that the rescale cannot overflow. What the clamp changes would
 * saturate anyway. */
static Value *within_reach(const Builder *b, const Fixed *f, const double *factors)
{
    double *limits = NEW_ARRAY(b->ctx, double, f->channels.count);
    bool overflows = false;
    for (int64_t c = 0; c < f->channels.count; c++) {
        limits[c] = fmin(fmax(floor(GREATEST_PRODUCT / factors[c]) - 1, 1), INT32_MAX);
        overflows |= fixed_reach(f) * factors[c] >= GREATEST_PRODUCT;
    }
    Value *x = centered(b, f);
    if (!overflows)
        return x;
    Value *limit = channel_constant(b, f, ELEM_I32, limits);
    x = make_binary(b, TOSA_MINIMUM, x, limit);
    return make_binary(b, TOSA_MAXIMUM, x, make_unary(b, TOSA_NEGATE, limit));
}

static Value *rescaled(const Builder *b, const Fixed *f, const double *factors, Quantization to)
{
    Multiplier *multipliers = NEW_ARRAY(b->ctx, Multiplier, f->channels.count);
    for (int64_t c = 0; c < f->channels.count; c++)
        multipliers[c] = multiplier_of(fmin(factors[c], GREATEST_PRODUCT / 2));
    const Rescaling rescaling = {f->channels.count,  multipliers, to.elem,
                                 to.zero_point,      -INFINITY,   INFINITY,
                                 .rounds_once = true};
    Value *x = within_reach(b, f, factors);
    if (is_per_tensor(f))
        return make_rescale(b, x, 0, &rescaling);
    const int last = x->type->rank - 1;
    x = make_rescale(b, make_moved_axis(b, x, channel_axis(f), last), 0, &rescaling);
    return make_moved_axis(b, x, last, channel_axis(f));
}

Value *quantize_fixed(const Builder *b, const Fixed *f, Quantization to)
{
    if (!is_per_tensor(f) && channel_axis(f) < 0)
        return NULL;
    double *factors = NEW_ARRAY(b->ctx, double, f->channels.count);
    for (int64_t c = 0; c < f->channels.count; c++)
        factors[c] = f->scales[c] / to.scale;
    if (is_per_tensor(f) && factors[0] == 1 && f->integers->type->elem == to.elem &&
        f->zero_points[0] == to.zero_point)
        return f->integers;
    /* A result in i32 is a term of a sum. It has so many bits of fraction that the factor may be
     * rounded to a whole number. */
    if (is_per_tensor(f) && to.elem == ELEM_I32 && fixed_reach(f) <= UINT8_MAX)
        return make_with(b, TOSA_MUL, centered(b, f), nearbyint(factors[0]));
    Value *shifted = to.elem == ELEM_I32 ? NULL : shifted_to_even(b, f, factors);
    return shifted ? make_saturated(b, shifted, to.elem, to.zero_point)
                   : rescaled(b, f, factors, to);
}
