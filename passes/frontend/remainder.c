#include "passes/frontend/remainder.h"

#include <float.h>
#include <math.h>

#include "passes/frontend/control.h"
#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"

/* Below these, one rough quotient is off by less than 1, and make_residue() cannot overflow. */
#define GREATEST_QUOTIENT 0x1p20
#define GREATEST_DIVIDEND 0x1p100

enum { MAX_FOLDED_REMAINDERS = 1 << 24 };

/* How often the least positive float can be doubled before it overflows. */
static int exponent_range(Elem elem)
{
    return elem == ELEM_F64 ? DBL_MAX_EXP - DBL_MIN_EXP + DBL_MANT_DIG
                            : FLT_MAX_EXP - FLT_MIN_EXP + FLT_MANT_DIG;
}

static Value *nearest_whole_quotient(const Builder *b, Value *x, Value *y)
{
    return make_unary(b, TOSA_FLOOR, make_with(b, TOSA_ADD, make_divide(b, x, y), 0.5));
}

/* `multiple` times 2^`bits`, where that is still at most x. */
static Value *raised_within(const Builder *b, Value *multiple, int bits, Value *x)
{
    Value *larger = make_with(b, TOSA_MUL, multiple, ldexp(1, bits));
    return make_select(b, make_binary(b, TOSA_GREATER_EQUAL, x, larger), larger, multiple);
}

/* One step of binary long division: subtracts the greatest y * 2^n that fits. That is more than
 * half of x, so the difference is exact. No one factor can span all exponents, so the search for n
 * repeats its longest step before it starts to halve it. */
static Value *without_leading_bit(const Builder *b, Value *x, Value *y)
{
    const Elem elem = x->type->elem;
    const int longest = (elem == ELEM_F64 ? DBL_MAX_EXP : FLT_MAX_EXP) / 2;
    Value *multiple = y;
    for (int i = 0; i < exponent_range(elem) / longest; i++)
        multiple = raised_within(b, multiple, longest, x);
    for (int bits = longest / 2; bits; bits /= 2)
        multiple = raised_within(b, multiple, bits, x);
    Value *fits = make_binary(b, TOSA_GREATER_EQUAL, x, y);
    return make_select(b, fits, make_binary(b, TOSA_SUB, x, multiple), x);
}

/* Whether some element is beyond the limits above, and has a remainder. */
static Value *has_large_quotient(const Builder *b, Value *x, Value *y)
{
    Value *limit =
        make_clamp(b, make_with(b, TOSA_MUL, y, GREATEST_QUOTIENT), -INFINITY, GREATEST_DIVIDEND);
    limit = make_binary(b, TOSA_MAXIMUM, limit, y);
    Value *is_large = make_binary(b, TOSA_GREATER_EQUAL, x, limit);
    is_large = make_binary(b, TOSA_LOGICAL_AND, is_large, make_with(b, TOSA_GREATER, y, 0));
    return make_reduction(b, TOSA_REDUCE_ANY, is_large, axes_from(0, x->type->rank), false);
}

/* Makes x smaller and keeps its remainder. For usual numbers the loop takes no trip. It counts
 * its trips, so that it also ends on a target that takes subnormal numbers for zero. */
static Value *with_small_quotient(const Builder *b, Value *x, Value *y)
{
    enum { TRIPS, DIVIDEND, CARRIED };
    Value *initial[CARRIED];
    initial[TRIPS] = make_scalar(b, ELEM_I32, 0);
    initial[DIVIDEND] = x;
    const WhileLoop loop = begin_while(b, CARRIED, initial);
    loop.carried[TRIPS] = make_with(&loop.body, TOSA_ADD, loop.carried[TRIPS], 1);
    loop.carried[DIVIDEND] = without_leading_bit(&loop.body, loop.carried[DIVIDEND], y);
    Value *may_go_on =
        make_from(&loop.test, TOSA_GREATER, exponent_range(x->type->elem), loop.tested[TRIPS]);
    Value *is_large = has_large_quotient(&loop.test, loop.tested[DIVIDEND], y);
    return end_while(&loop,
                     make_binary(&loop.test, TOSA_LOGICAL_AND, may_go_on, is_large))[DIVIDEND];
}

static Value *remainder_of_magnitudes(const Builder *b, Value *x, Value *y)
{
    x = with_small_quotient(b, x, y);
    Value *rest = make_residue(b, x, nearest_whole_quotient(b, x, y), y);
    rest = make_if_negative(b, rest, make_binary(b, TOSA_ADD, rest, y));
    return make_select(b, make_binary(b, TOSA_GREATER, y, x), x, rest);
}

/* A loop does not fold, so constants need this. NULL unless both operands are constants. */
static Value *remainder_of_constants(const Builder *b, Value *x, Value *y, Shape shape)
{
    const int64_t count = type_count(checked_type(b, x->type->elem, shape));
    if (!count)
        return make_splat(b, x->type->elem, shape, 0);
    if (count > MAX_FOLDED_REMAINDERS)
        return NULL;
    const Attr *dividends = value_constant(folded_throughout(b, make_broadcast(b, x, shape)));
    if (!dividends)
        return NULL;
    const Attr *divisors = value_constant(folded_throughout(b, make_broadcast(b, y, shape)));
    if (!divisors)
        return NULL;
    double *remainders = NEW_ARRAY(b->ctx, double, count);
    for (int64_t i = 0; i < count; i++)
        remainders[i] = fmod(dense_at(dividends, i).f, dense_at(divisors, i).f);
    return make_reals(b, x->type->elem, shape, remainders);
}

static Value *remainder_of_floats(const Builder *b, Value *x, Value *y)
{
    const Shape shape = broadcast_shape(b, shape_of(x), shape_of(y));
    Value *constant = remainder_of_constants(b, x, y, shape);
    if (constant)
        return constant;
    Value *size = make_broadcast(b, make_unary(b, TOSA_ABS, x), shape);
    size = remainder_of_magnitudes(b, size, make_unary(b, TOSA_ABS, y));
    return make_with_sign_of(b, size, x);
}

Value *make_remainder(const Builder *b, Value *x, Value *y)
{
    if (elem_is_float(x->type->elem))
        return remainder_of_floats(b, x, y);
    return make_binary(b, TOSA_SUB, x, make_binary(b, TOSA_MUL, make_divide(b, x, y), y));
}

/* Whether the quotient that left this remainder lies above the true one. */
static Value *signs_differ(const Builder *b, Value *remainder, Value *y)
{
    Value *divisor_is_negative = make_is_negative(b, y);
    Value *is_positive = make_with(b, TOSA_GREATER, remainder, 0);
    return make_select(b, divisor_is_negative, is_positive, make_is_negative(b, remainder));
}

static Value *rounded_down(const Builder *b, Value *quotient, Value *remainder, Value *y)
{
    Value *is_over = signs_differ(b, remainder, y);
    return make_select(b, is_over, make_with(b, TOSA_SUB, quotient, 1), quotient);
}

Value *make_floor_divide(const Builder *b, Value *x, Value *y)
{
    if (!elem_is_float(x->type->elem)) {
        Value *quotient = make_divide(b, x, y);
        return rounded_down(b, quotient, make_remainder(b, x, y), y);
    }
    Value *dividend = x;
    moderate_divisor(b, &dividend, &y);
    Value *quotient = nearest_whole_quotient(b, dividend, y);
    Value *is_zero = make_with(b, TOSA_EQUAL, quotient, 0);
    return rounded_down(b, quotient,
                        make_select(b, is_zero, x, make_residue(b, dividend, quotient, y)), y);
}

Value *make_floor_remainder(const Builder *b, Value *x, Value *y)
{
    Value *remainder = make_remainder(b, x, y);
    Value *is_over = signs_differ(b, remainder, y);
    return make_select(b, is_over, make_binary(b, TOSA_ADD, remainder, y), remainder);
}
