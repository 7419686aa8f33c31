/* Every product that goes into a residue here is exact, so it does not matter whether a C compiler
 * fuses it with a sum. */
#include "passes/frontend/division.h"

#include <float.h>
#include <math.h>

#include "passes/frontend/functions.h"
#include "passes/frontend/magnitude.h"

Value *make_divide_by_normal(const Builder *b, Value *x, Value *y)
{
    return make_binary(b, TOSA_MUL, x, make_unary(b, TOSA_RECIPROCAL, y));
}

/* A divisor is moderate if its magnitude lies between this and its reciprocal. */
static double moderate_limit(const Value *y)
{
    return y->type->elem == ELEM_F64 ? 0x1p512 : 0x1p64;
}

static bool is_moderate_constant(const Value *y)
{
    const Attr *known = value_constant(y);
    for (int64_t i = 0; known && i < (known->is_splat ? 1 : known->count); i++) {
        const double size = fabs(dense_at(known, i).f);
        if (size > moderate_limit(y) || size < 1 / moderate_limit(y))
            return false;
    }
    return known;
}

void moderate_divisor(const Builder *b, Value **x, Value **y)
{
    if (is_moderate_constant(*y))
        return;
    const Elem elem = (*y)->type->elem;
    const double limit = moderate_limit(*y);
    Value *size = make_unary(b, TOSA_ABS, *y);
    Value *factor = make_scalar(b, elem, 1);
    Value *is_large = make_with(b, TOSA_GREATER, size, limit);
    factor = make_select(b, is_large, make_scalar(b, elem, 1 / limit), factor);
    Value *is_small = make_from(b, TOSA_GREATER, 1 / limit, size);
    factor = make_select(b, is_small, make_scalar(b, elem, limit), factor);
    *x = make_binary(b, TOSA_MUL, *x, factor);
    *y = make_binary(b, TOSA_MUL, *y, factor);
}

/* The reciprocal of a subnormal number may overflow. */
Value *make_divide(const Builder *b, Value *x, Value *y)
{
    if (!elem_is_float(x->type->elem))
        return make_binary(b, TOSA_INTDIV, x, y);
    if (!is_never_subnormal(y))
        moderate_divisor(b, &x, &y);
    return make_divide_by_normal(b, x, y);
}

/* Veltkamp's split: `x` becomes the sum of two floats that each have half of its bits, so their
 * products are exact. */
static void split_in_halves(const Builder *b, Value *x, Value **halves)
{
    const double shift = x->type->elem == ELEM_F64 ? 0x1p27 : 0x1p12;
    Value *spread = make_binary(b, TOSA_ADD, x, make_with(b, TOSA_MUL, x, shift));
    halves[0] = make_binary(b, TOSA_SUB, spread, make_binary(b, TOSA_SUB, spread, x));
    halves[1] = make_binary(b, TOSA_SUB, x, halves[0]);
}

Value *make_residue(const Builder *b, Value *x, Value *quotient, Value *y)
{
    Value *left[2];
    Value *right[2];
    split_in_halves(b, quotient, left);
    split_in_halves(b, y, right);
    for (int i = 0; i < 4; i++)
        x = make_binary(b, TOSA_SUB, x, make_binary(b, TOSA_MUL, left[i / 2], right[i % 2]));
    return x;
}

/* One step of Newton's method corrects the product by the reciprocal. Where the correction is not
 * finite, as for an infinite quotient, the rough one stands. */
Value *make_exact_divide_by_normal(const Builder *b, Value *x, Value *y)
{
    Value *rough = make_divide_by_normal(b, x, y);
    Value *correction = make_divide_by_normal(b, make_residue(b, x, rough, y), y);
    Value *is_finite = make_is_finite(b, correction);
    return make_select(b, is_finite, make_binary(b, TOSA_ADD, rough, correction), rough);
}

Value *make_exact_divide(const Builder *b, Value *x, Value *y)
{
    moderate_divisor(b, &x, &y);
    return make_exact_divide_by_normal(b, x, y);
}

/* Gives x - factor * divisor, for a factor of `bits` bits. The divisor is cut into pieces so short
 * that each one's product with the factor is exact. */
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

/* The result depends only on which side of the nearest half the quotient lies. One step of Newton's
 * method from that half gives the quotient as a division would round it. */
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
    return make_with_sign_of(b, rounded, x);
}
