#include "passes/frontend/reduce.h"

#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/remainder.h"
#include "support/integer.h"

Axes axes_in(Shape listed)
{
    Axes axes = 0;
    for (int i = 0; i < listed.rank; i++)
        axes |= axis_bit((int)listed.dims[i]);
    return axes;
}

int64_t reduced_count(const Value *x, Axes axes)
{
    int64_t count = 1;
    for (int d = 0; d < x->type->rank; d++)
        count *= axes & axis_bit(d) ? x->type->dims[d] : 1;
    return count;
}

static Value *empty_reduction(const Builder *b, TosaCode code, Elem elem, Shape shape)
{
    if (code == TOSA_REDUCE_MAX || code == TOSA_REDUCE_MIN)
        build_fail(b, "it seeks an extreme among no elements");
    return make_splat(b, elem, shape, code == TOSA_REDUCE_PRODUCT || code == TOSA_REDUCE_ALL);
}

/* Neighbouring axes are reduced as one. */
Value *make_reduction(const Builder *b, TosaCode code, Value *x, Axes axes, bool keeps_rank)
{
    Shape merged = {0};
    Shape result = {0};
    Axes merged_axes = 0;
    for (int d = 0; d < x->type->rank; d++) {
        const bool is_reduced = axes & axis_bit(d);
        if (is_reduced && d && axes & axis_bit(d - 1))
            merged.dims[merged.rank - 1] *= x->type->dims[d];
        else
            shape_push(b, &merged, x->type->dims[d]);
        merged_axes |= is_reduced ? axis_bit(merged.rank - 1) : 0;
        if (!is_reduced || keeps_rank)
            shape_push(b, &result, is_reduced ? 1 : x->type->dims[d]);
    }
    if (!reduced_count(x, axes))
        return empty_reduction(b, code, x->type->elem, result);
    x = make_reshape(b, x, merged);
    for (int d = 0; d < merged.rank; d++)
        if (merged_axes & axis_bit(d) && merged.dims[d] > 1)
            x = MAKE_OP(b, code, x->type->elem, ATTRS({"axis", attr_int(b->ctx, ELEM_I32, d)}), x);
    return make_reshape(b, x, result);
}

Value *make_argmax(const Builder *b, Value *x, int axis)
{
    if (!x->type->dims[axis])
        build_fail(b, "it seeks an extreme among no elements");
    return MAKE_OP(b, TOSA_ARGMAX, ELEM_I32, ATTRS({"axis", attr_int(b->ctx, ELEM_I32, axis)}), x);
}

/* An integer is complemented, since its negation could overflow. */
Value *make_reversed_order(const Builder *b, Value *x)
{
    return make_unary(b, elem_is_float(x->type->elem) ? TOSA_NEGATE : TOSA_BITWISE_NOT, x);
}

Value *make_argmin(const Builder *b, Value *x, int axis)
{
    return make_argmax(b, make_reversed_order(b, x), axis);
}

/* Moves the elements forwards by `distance`, or backwards if `is_reversed`. The gap is filled with
 * the operation's neutral element. */
static Value *delayed(const Builder *b, Running how, Value *x, int axis, int64_t distance,
                      bool is_reversed)
{
    const double neutral = how == RUNNING_LOG_SUM_EXP ? -INFINITY : how == RUNNING_PRODUCT;
    const int64_t back = is_reversed ? distance : 0;
    Value *kept = make_slice_along(b, x, axis, back, x->type->dims[axis] - distance);
    return make_pad_along(b, kept, axis, distance - back, back, neutral);
}

/* A parallel scan: each step doubles the number of elements that every result holds. */
Value *make_running(const Builder *b, Running how, Value *x, int axis, bool is_exclusive,
                    bool is_reversed)
{
    if (is_exclusive && x->type->dims[axis])
        x = delayed(b, how, x, axis, 1, is_reversed);
    for (int64_t distance = 1; distance < x->type->dims[axis]; distance *= 2) {
        Value *earlier = delayed(b, how, x, axis, distance, is_reversed);
        x = how == RUNNING_LOG_SUM_EXP
                ? make_log_add_exp(b, x, earlier)
                : make_binary(b, how == RUNNING_SUM ? TOSA_ADD : TOSA_MUL, x, earlier);
    }
    return x;
}

/* No type holds a sum of i64, so the quotients and the remainders by `count` are summed apart. */
static Value *mean_of_i64(const Builder *b, Value *x, Axes axes, bool keeps_rank, Value *count)
{
    Value *quotients = make_binary(b, TOSA_INTDIV, x, count);
    Value *whole = make_reduction(b, TOSA_REDUCE_SUM, quotients, axes, keeps_rank);
    Value *rest = make_reduction(b, TOSA_REDUCE_SUM, make_remainder(b, x, count), axes, keeps_rank);
    whole = make_binary(b, TOSA_ADD, whole, make_binary(b, TOSA_INTDIV, rest, count));
    /* A fraction of the other sign takes the truncated mean one step towards zero. */
    Value *fraction = make_sign(b, make_remainder(b, rest, count));
    Value *agreement = make_binary(b, TOSA_MUL, make_sign(b, whole), fraction);
    return make_select(b, make_is_negative(b, agreement), make_binary(b, TOSA_ADD, whole, fraction),
                       whole);
}

Value *make_integer_mean(const Builder *b, Value *x, Axes axes, bool keeps_rank)
{
    const Elem elem = x->type->elem;
    const double count = (double)max64(reduced_count(x, axes), 1);
    if (elem == ELEM_I64)
        return mean_of_i64(b, x, axes, keeps_rank, make_scalar(b, elem, count));
    const Elem wide = ((double)elem_max(elem) + 1) * count <= INT32_MAX ? ELEM_I32 : ELEM_I64;
    Value *sum = make_reduction(b, TOSA_REDUCE_SUM, make_conversion(b, x, wide), axes, keeps_rank);
    return make_conversion(b, make_with(b, TOSA_INTDIV, sum, count), elem);
}

Value *make_mean(const Builder *b, Value *x, Axes axes, bool keeps_rank)
{
    return make_with(b, TOSA_MUL, make_reduction(b, TOSA_REDUCE_SUM, x, axes, keeps_rank),
                     1 / (double)reduced_count(x, axes));
}

static Value *below_greatest(const Builder *b, Value *x, int axis)
{
    return make_binary(b, TOSA_SUB, x, make_reduction(b, TOSA_REDUCE_MAX, x, axis_bit(axis), true));
}

Value *make_softmax(const Builder *b, Value *x, int axis)
{
    Value *powers = make_unary(b, TOSA_EXP, below_greatest(b, x, axis));
    Value *sum = make_reduction(b, TOSA_REDUCE_SUM, powers, axis_bit(axis), true);
    return make_binary(b, TOSA_MUL, powers, make_unary(b, TOSA_RECIPROCAL, sum));
}

Value *make_log_of_sum(const Builder *b, Value *terms, Axes axes)
{
    Value *ones = make_cast(b, make_with(b, TOSA_EQUAL, terms, 1), terms->type->elem);
    Value *rest =
        make_reduction(b, TOSA_REDUCE_SUM, make_binary(b, TOSA_SUB, terms, ones), axes, true);
    ones = make_reduction(b, TOSA_REDUCE_SUM, ones, axes, true);
    Value *above_one =
        make_log1p(b, make_binary(b, TOSA_ADD, rest, make_with(b, TOSA_SUB, ones, 1)));
    Value *has_one = make_with(b, TOSA_GREATER, ones, 0);
    return make_select(b, has_one, above_one, make_unary(b, TOSA_LOG, rest));
}

Value *make_log_softmax(const Builder *b, Value *x, int axis)
{
    x = below_greatest(b, x, axis);
    return make_binary(b, TOSA_SUB, x,
                       make_log_of_sum(b, make_unary(b, TOSA_EXP, x), axis_bit(axis)));
}

static Value *inverse_root(const Builder *b, Value *mean_square, double epsilon)
{
    return make_unary(b, TOSA_RSQRT, make_with(b, TOSA_ADD, mean_square, epsilon));
}

Moments make_moments(const Builder *b, Value *x, Axes axes, double epsilon)
{
    Moments m = {.mean = make_mean(b, x, axes, true)};
    m.centered = make_binary(b, TOSA_SUB, x, m.mean);
    m.variance = make_mean(b, make_square(b, m.centered), axes, true);
    m.inverse_deviation = inverse_root(b, m.variance, epsilon);
    m.normalized = make_binary(b, TOSA_MUL, m.centered, m.inverse_deviation);
    return m;
}

Value *make_rms_normalized(const Builder *b, Value *x, Axes axes, double epsilon)
{
    Value *mean_square = make_mean(b, make_square(b, x), axes, true);
    return make_binary(b, TOSA_MUL, x, inverse_root(b, mean_square, epsilon));
}
