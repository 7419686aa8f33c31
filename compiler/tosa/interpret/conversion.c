/* Type conversion. */
#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"
#include "tosa/interpret/evaluation.h"

static Scalar cast(Evaluation *e, const Scalar *x)
{
    const Elem to = e->type->elem;
    if (to == ELEM_I1)
        return integer(is_float(e) ? x[0].f != 0 : x[0].i != 0);
    if (is_float(e) == elem_is_float(to))
        return x[0];
    if (is_float(e))
        return saturate(to, tosa_to_i64_f64(x[0].f));
    /* An i64 would round twice on its way through f64. */
    return real(to == ELEM_F32 ? (float)x[0].i : (double)x[0].i);
}

static int32_t apply_scale_16(Evaluation *e, int64_t value, int64_t multiplier, int64_t shift)
{
    require(e, multiplier >= 0, "a multiplier is negative");
    require(e, shift >= 2 && shift <= 62, "a shift is outside 2 to 62");
    apply_fit(e, ELEM_I32, tosa_round_shift(tosa_mul_i64(value, multiplier), (int32_t)shift));
    return tosa_apply_scale_16(value, (int32_t)multiplier, (int32_t)shift);
}

static int64_t extend(Elem elem, bool is_unsigned, Scalar value)
{
    return is_unsigned || elem_is_unsigned(elem) ? zero_extend(elem, value.i) : value.i;
}

static int64_t channel_value(const Evaluation *e, int operand)
{
    return dense_at(e->in[operand], e->offset % e->in[operand]->count).i;
}

/* The specification lets INEXACT_ROUND round once, so it is computed as SINGLE_ROUND. */
static Scalar rescale(Evaluation *e, const Scalar *x)
{
    const Elem to = e->type->elem;
    const int64_t value = tosa_sub_i64(extend(e->in_elem, e->input_unsigned, x[0]),
                                       extend(e->in_elem, e->input_unsigned, x[3]));
    const int64_t multiplier = channel_value(e, 1);
    const int64_t shift = channel_value(e, 2);
    const int32_t scaled = e->scale32 ? apply_scale_32(e, value, multiplier, shift)
                                      : apply_scale_16(e, value, multiplier, shift);
    const int64_t result =
        apply_add(e, ELEM_I32, integer(scaled), integer(extend(to, e->output_unsigned, x[4]))).i;
    if (e->output_unsigned)
        return integer(tosa_min_i64(tosa_max_i64(result, 0), zero_extend(to, -1)));
    return saturate(to, result);
}

static Scalar apply_scale(Evaluation *e, const Scalar *x)
{
    return integer(apply_scale_32(e, x[0].i, x[1].i, x[2].i));
}

const Operator conversion_operators[TOSA_COUNT] = {
    [TOSA_CAST] = {.element = cast},
    [TOSA_RESCALE] = {.element = rescale, .splat = SPLAT_IF_ALL_ARE},
    [TOSA_APPLY_SCALE] = {.element = apply_scale},
};
