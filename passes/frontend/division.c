/* Every product that goes into a remainder here is exact, so it does not matter which of them a C
 * compiler fuses with a sum. */
#include "passes/frontend/division.h"

#include <float.h>
#include <math.h>

typedef struct {
    Value *quotient, *remainder;
} Division;

Value *make_divide(const Builder *b, Value *x, Value *y)
{
    if (!elem_is_float(x->type->elem))
        return make_binary(b, TOSA_INTDIV, x, y);
    return make_binary(b, TOSA_MUL, x, make_unary(b, TOSA_RECIPROCAL, y));
}

/* Veltkamp's split into two floats of half the bits. */
static void split(const Builder *b, Value *x, Value **halves)
{
    const double shift = x->type->elem == ELEM_F64 ? 0x1p27 : 0x1p12;
    Value *spread = make_binary(b, TOSA_ADD, x, make_with(b, TOSA_MUL, x, shift));
    halves[0] = make_binary(b, TOSA_SUB, spread, make_binary(b, TOSA_SUB, spread, x));
    halves[1] = make_binary(b, TOSA_SUB, x, halves[0]);
}

/* x - quotient * y. It is NaN if a factor is too large to split. */
static Value *residue(const Builder *b, Value *x, Value *quotient, Value *y)
{
    Value *left[2];
    Value *right[2];
    split(b, quotient, left);
    split(b, y, right);
    for (int i = 0; i < 4; i++)
        x = make_binary(b, TOSA_SUB, x, make_binary(b, TOSA_MUL, left[i / 2], right[i % 2]));
    return x;
}

Value *make_exact_divide(const Builder *b, Value *x, Value *y)
{
    Value *rough = make_divide(b, x, y);
    Value *correction = make_divide(b, residue(b, x, rough, y), y);
    Value *is_finite = make_from(b, TOSA_GREATER, INFINITY, make_unary(b, TOSA_ABS, correction));
    return make_select(b, is_finite, make_binary(b, TOSA_ADD, rough, correction), rough);
}

/* A search that runs out of `budget` cannot rule a rounding out. */
static bool reaches_rounding(const Value *value, UserRole *role_of, int depth, int *budget)
{
    FOR_EACH_USE (use, value) {
        const QuotientUse role = role_of(use->user);
        if (role == USE_ROUNDS || --*budget < 0)
            return true;
        for (int i = 0; role == USE_PASSES_ON && depth && i < use->user->result_count; i++)
            if (reaches_rounding(&use->user->results[i], role_of, depth - 1, budget))
                return true;
    }
    return false;
}

bool is_rounded_later(const Value *quotient, UserRole *role_of)
{
    enum { MAX_OPS_BETWEEN = 8, MAX_USES = 256 };
    int budget = MAX_USES;
    return reaches_rounding(quotient, role_of, MAX_OPS_BETWEEN, &budget);
}

/* A whole quotient near the true one, and what it leaves. */
static Division divide_roughly(const Builder *b, Value *x, Value *y)
{
    Value *quotient = make_divide(b, x, y);
    if (!elem_is_float(x->type->elem))
        return (Division){quotient,
                          make_binary(b, TOSA_SUB, x, make_binary(b, TOSA_MUL, quotient, y))};
    quotient = make_unary(b, TOSA_FLOOR, make_with(b, TOSA_ADD, quotient, 0.5));
    Value *is_zero = make_with(b, TOSA_EQUAL, quotient, 0);
    return (Division){quotient, make_select(b, is_zero, x, residue(b, x, quotient, y))};
}

static Value *signs_differ(const Builder *b, Value *remainder, Value *y)
{
    Value *divisor_is_negative = make_from(b, TOSA_GREATER, 0, y);
    Value *is_positive = make_with(b, TOSA_GREATER, remainder, 0);
    return make_select(b, divisor_is_negative, is_positive,
                       make_from(b, TOSA_GREATER, 0, remainder));
}

Value *make_floor_divide(const Builder *b, Value *x, Value *y)
{
    const Division d = divide_roughly(b, x, y);
    Value *is_over = signs_differ(b, d.remainder, y);
    return make_select(b, is_over, make_with(b, TOSA_SUB, d.quotient, 1), d.quotient);
}

/* A float quotient beyond 2^22 is off by more than one, which a second round takes out. */
Value *make_floor_remainder(const Builder *b, Value *x, Value *y)
{
    Value *remainder = divide_roughly(b, x, y).remainder;
    if (elem_is_float(x->type->elem))
        remainder = divide_roughly(b, remainder, y).remainder;
    Value *is_over = signs_differ(b, remainder, y);
    return make_select(b, is_over, make_binary(b, TOSA_ADD, remainder, y), remainder);
}

Value *make_remainder(const Builder *b, Value *x, Value *y)
{
    if (!elem_is_float(x->type->elem))
        return divide_roughly(b, x, y).remainder;
    Value *magnitude = make_unary(b, TOSA_ABS, x);
    magnitude = make_floor_remainder(b, magnitude, make_unary(b, TOSA_ABS, y));
    Value *is_negative = make_from(b, TOSA_GREATER, 0, x);
    return make_select(b, is_negative, make_unary(b, TOSA_NEGATE, magnitude), magnitude);
}

/* x - factor * divisor, for a factor of `bits`: the divisor is cut into pieces of the rest. */
static Value *residue_of_constant(const Builder *b, Value *x, Value *factor, int bits,
                                  float divisor)
{
    const int piece_bits = FLT_MANT_DIG - bits;
    double rest = divisor;
    for (int taken = piece_bits; taken < FLT_MANT_DIG + piece_bits; taken += piece_bits) {
        const int unit = ilogbf(divisor) + 1 - taken;
        const double piece = ldexp(floor(ldexp(rest, -unit)), unit);
        x = make_binary(b, TOSA_SUB, x, make_with(b, TOSA_MUL, factor, piece));
        rest -= piece;
    }
    return x;
}

/* Only the nearest half matters. A Newton step from there gives the quotient as division would. */
Value *make_rounded_quotient(const Builder *b, Value *x, float divisor, int bits)
{
    const double inverse = 1 / (double)divisor;
    Value *magnitude = make_unary(b, TOSA_ABS, x);
    Value *below = make_unary(b, TOSA_FLOOR, make_with(b, TOSA_MUL, magnitude, inverse));
    Value *half = make_with(b, TOSA_ADD, below, 0.5);
    Value *excess = residue_of_constant(b, magnitude, half, bits + 1, divisor);
    Value *quotient = make_binary(b, TOSA_ADD, half, make_with(b, TOSA_MUL, excess, inverse));
    Value *goes_up = make_binary(b, TOSA_GREATER_EQUAL, quotient, half);
    Value *rounded = make_select(b, goes_up, make_with(b, TOSA_ADD, below, 1), below);
    Value *is_negative = make_from(b, TOSA_GREATER, 0, x);
    return make_select(b, is_negative, make_unary(b, TOSA_NEGATE, rounded), rounded);
}
