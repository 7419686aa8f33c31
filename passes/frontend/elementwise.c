#include <math.h>

#include "passes/frontend/layout.h"
#include "support/integer.h"

static bool is_comparison(TosaCode code)
{
    return code == TOSA_EQUAL || code == TOSA_GREATER || code == TOSA_GREATER_EQUAL;
}

/* The type in which TOSA has the op. */
static Elem working_elem(TosaCode code, Elem elem)
{
    const bool needs_32_bits = is_comparison(code) || code == TOSA_ADD || code == TOSA_SUB ||
                               code == TOSA_MUL || code == TOSA_INTDIV || code == TOSA_MAXIMUM ||
                               code == TOSA_MINIMUM || code == TOSA_ABS;
    return needs_32_bits && !elem_is_float(elem) && elem_bits(elem) < 32 ? ELEM_I32 : elem;
}

Value *make_unary(const Builder *b, TosaCode code, Value *x)
{
    const Elem elem = x->type->elem;
    if (code == TOSA_NEGATE) {
        Value *zero = make_splat(b, elem, SHAPE(1), 0);
        return MAKE_OP(b, code, elem, NULL, x, zero, zero);
    }
    x = make_cast(b, x, working_elem(code, elem));
    return make_cast(b, MAKE_OP(b, code, x->type->elem, NULL, x), elem);
}

/* `shift` is a product's shift. For an arithmetic shift to the right it says whether to round. */
static Value *combine(const Builder *b, TosaCode code, Value *x, Value *y, int shift)
{
    const int rank = (int)max64(x->type->rank, y->type->rank);
    const Elem elem = is_comparison(code) ? ELEM_I1 : x->type->elem;
    x = make_rank(b, x, rank);
    y = make_rank(b, y, rank);
    if (code == TOSA_MUL) {
        Value *shift_operand = make_splat(b, ELEM_I8, SHAPE(1), shift);
        return MAKE_OP(b, code, elem, NULL, x, y, shift_operand);
    }
    if (code == TOSA_ARITHMETIC_RIGHT_SHIFT)
        return MAKE_OP(b, code, elem, ATTRS({"round", attr_bool(b->ctx, shift)}), x, y);
    return MAKE_OP(b, code, elem, NULL, x, y);
}

Value *make_binary(const Builder *b, TosaCode code, Value *x, Value *y)
{
    const Elem elem = x->type->elem;
    x = make_cast(b, x, working_elem(code, elem));
    y = make_cast(b, y, working_elem(code, y->type->elem));
    Value *result = combine(b, code, x, y, 0);
    return is_comparison(code) ? result : make_cast(b, result, elem);
}

Value *make_with(const Builder *b, TosaCode code, Value *x, double y)
{
    return make_binary(b, code, x, make_scalar(b, x->type->elem, y));
}

Value *make_from(const Builder *b, TosaCode code, double x, Value *y)
{
    return make_binary(b, code, make_scalar(b, y->type->elem, x), y);
}

Value *make_is_negative(const Builder *b, Value *x)
{
    return make_from(b, TOSA_GREATER, 0, x);
}

Value *make_biased(const Builder *b, Value *x, Value *bias)
{
    return bias ? make_binary(b, TOSA_ADD, x, bias) : x;
}

Value *make_shifted_product(const Builder *b, Value *x, Value *y, int shift)
{
    return combine(b, TOSA_MUL, x, y, shift);
}

Value *make_rounding_shift(const Builder *b, Value *x, Value *count)
{
    return combine(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, count, true);
}

Value *make_select(const Builder *b, Value *condition, Value *then, Value *otherwise)
{
    const int rank =
        (int)max64(condition->type->rank, max64(then->type->rank, otherwise->type->rank));
    condition = make_rank(b, condition, rank);
    then = make_rank(b, then, rank);
    otherwise = make_rank(b, otherwise, rank);
    return MAKE_OP(b, TOSA_SELECT, then->type->elem, NULL, condition, then, otherwise);
}

static Value *clamp_op(const Builder *b, Value *x, Scalar low, Scalar high)
{
    const Elem elem = x->type->elem;
    return MAKE_OP(b, TOSA_CLAMP, elem,
                   ATTRS({"min_val", attr_scalar(b->ctx, elem, low)},
                         {"max_val", attr_scalar(b->ctx, elem, high)}),
                   x);
}

Value *make_clamp(const Builder *b, Value *x, double low, double high)
{
    const Elem elem = x->type->elem;
    const double least = elem_is_float(elem) ? -INFINITY : (double)elem_min(elem);
    const double greatest = elem_is_float(elem) ? INFINITY : (double)elem_max(elem);
    /* A bound that equals the type's limit may come from a scale. The clamp stays then, since
     * retraining must not change which ops there are. */
    if ((low < least || low == -INFINITY) && (high > greatest || high == INFINITY))
        return x;
    if (elem_is_float(elem))
        return clamp_op(b, x, (Scalar){.f = low}, (Scalar){.f = high});
    if (elem_bits(elem) < 32)
        return clamp_op(b, x, (Scalar){.i = (int64_t)fmin(fmax(low, least), greatest)},
                        (Scalar){.i = (int64_t)fmin(fmax(high, least), greatest)});
    if (low > least)
        x = make_with(b, TOSA_MAXIMUM, x, low);
    return high < greatest ? make_with(b, TOSA_MINIMUM, x, high) : x;
}

/* TOSA converts between i1 and floats only by way of an integer. */
Value *make_cast(const Builder *b, Value *x, Elem elem)
{
    const Elem from = x->type->elem;
    if (from == elem)
        return x;
    if (elem == ELEM_I1 && elem_is_float(from))
        return make_unary(b, TOSA_LOGICAL_NOT, make_with(b, TOSA_EQUAL, x, 0));
    if (from == ELEM_I1 && elem_is_float(elem))
        x = make_cast(b, x, ELEM_I8);
    return MAKE_OP(b, TOSA_CAST, elem, NULL, x);
}

Value *make_truncation(const Builder *b, Value *x)
{
    Value *is_negative = make_is_negative(b, x);
    Value *above = make_unary(b, TOSA_CEIL, x);
    return make_select(b, is_negative, above, make_unary(b, TOSA_FLOOR, x));
}

/* From 2^23 on, every f32 is whole, and from 2^52 on every f64. */
Value *make_round_to_even(const Builder *b, Value *x)
{
    const bool is_wide = x->type->elem == ELEM_F64;
    Value *is_small =
        make_from(b, TOSA_GREATER, is_wide ? 0x1p52 : 0x1p23, make_unary(b, TOSA_ABS, x));
    Value *whole = make_cast(b, x, is_wide ? ELEM_I64 : ELEM_I32);
    return make_select(b, is_small, make_cast(b, whole, x->type->elem), x);
}

/* TOSA has only a power, and that of minus infinity is infinity where the root is NaN. The clamp
 * costs nothing, since it lets the back end drop the power's own test for that number. */
Value *make_sqrt(const Builder *b, Value *x)
{
    return make_with(b, TOSA_POW, make_clamp(b, x, -1, INFINITY), 0.5);
}
