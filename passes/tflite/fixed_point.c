/* Nearly every constant here is a real number rounded to its format. The order of the operations
 * is gemmlowp's, since each of them rounds. */
#include "passes/tflite/fixed_point.h"

#include <math.h>

static Value *constant(const Builder *b, double real, int bits)
{
    return make_scalar(b, ELEM_I32, fmin(round(ldexp(real, 31 - bits)), INT32_MAX));
}

static Value *add(const Builder *b, Value *x, Value *y)
{
    return make_binary(b, TOSA_ADD, x, y);
}

static Value *subtract(const Builder *b, Value *x, Value *y)
{
    return make_binary(b, TOSA_SUB, x, y);
}

static Value *shifted_down(const Builder *b, Value *x, int count)
{
    return make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, count);
}

Value *fixed_product(const Builder *b, Value *x, Value *y)
{
    return make_shifted_product(b, x, y, 31);
}

static Value *times(const Builder *b, Value *x, double real, int bits)
{
    return fixed_product(b, x, constant(b, real, bits));
}

/* TOSA's shift rounds halves up. Subtracting 1 from a negative number first rounds its halves away
 * from zero. */
static Value *fixed_shift_right_by(const Builder *b, Value *x, Value *count)
{
    Value *nudge = make_from(b, TOSA_SUB, 0, make_with(b, TOSA_MINIMUM, count, 1));
    x = add(b, x, make_binary(b, TOSA_BITWISE_AND, shifted_down(b, x, 31), nudge));
    Value *excess = make_clamp(b, make_with(b, TOSA_SUB, count, 31), 0, 31);
    x = make_binary(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, excess);
    return make_rounding_shift(b, x, make_with(b, TOSA_MINIMUM, count, 31));
}

Value *fixed_shift_right(const Builder *b, Value *x, int count)
{
    if (count > 31)
        return make_splat(b, ELEM_I32, shape_of(x), 0);
    if (!count)
        return x;
    x = add(b, x, shifted_down(b, x, 31));
    return make_rounding_shift(b, x, make_scalar(b, ELEM_I32, count));
}

static Value *shift_left_by(const Builder *b, Value *x, Value *count)
{
    Value *limit = make_from(b, TOSA_ARITHMETIC_RIGHT_SHIFT, INT32_MAX, count);
    Value *is_high = make_binary(b, TOSA_GREATER, x, limit);
    Value *is_low = make_binary(b, TOSA_GREATER, make_from(b, TOSA_SUB, 0, limit), x);
    x = make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, x, count);
    x = make_select(b, is_high, make_scalar(b, ELEM_I32, INT32_MAX), x);
    return make_select(b, is_low, make_scalar(b, ELEM_I32, INT32_MIN), x);
}

/* x * 2^count, saturated. */
static Value *fixed_shift_left(const Builder *b, Value *x, int count)
{
    return shift_left_by(b, x, make_scalar(b, ELEM_I32, count));
}

/* x * 2^count, for a result that is known to fit. */
static Value *shifted_up(const Builder *b, Value *x, int count)
{
    return make_with(b, TOSA_LOGICAL_LEFT_SHIFT, x, count);
}

/* Taylor's polynomial of degree 4 about -1/8, for x in [-1/4, 0) in Q0. */
static Value *exp_near_zero(const Builder *b, Value *x)
{
    x = add(b, x, constant(b, 1.0 / 8, 0));
    Value *square = fixed_product(b, x, x);
    Value *cube = fixed_product(b, square, x);
    Value *tail = add(b, fixed_shift_right(b, fixed_product(b, square, square), 2), cube);
    tail = fixed_shift_right(b, add(b, times(b, tail, 1.0 / 3, 0), square), 1);
    Value *center = constant(b, exp(-1.0 / 8), 0);
    return add(b, center, fixed_product(b, center, add(b, x, tail)));
}

/* x is split into whole quarters and a rest in [-1/4, 0). A polynomial gives the power of the rest,
 * and each set bit of the quarters multiplies that by a constant. */
Value *fixed_exp(const Builder *b, Value *x, int bits)
{
    const double quarter = ldexp(1, 29 - bits);
    Value *rest = make_with(b, TOSA_SUB, make_with(b, TOSA_BITWISE_AND, x, quarter - 1), quarter);
    Value *quarters = subtract(b, rest, x);
    Value *power = exp_near_zero(b, shifted_up(b, rest, bits));
    for (int exponent = -2; exponent < bits; exponent++) {
        Value *bit = make_with(b, TOSA_BITWISE_AND, quarters, ldexp(quarter, exponent + 2));
        Value *is_clear = make_with(b, TOSA_EQUAL, bit, 0);
        power = make_select(b, is_clear, power, times(b, power, exp(-ldexp(1, exponent)), 0));
    }
    Value *is_zero = make_with(b, TOSA_EQUAL, x, 0);
    return make_select(b, is_zero, constant(b, 1, 0), power);
}

/* 2 / (1 + x) in Q2, for x in [0, 1] in Q0, by three of Newton's steps. */
static Value *two_over_one_plus(const Builder *b, Value *x)
{
    Value *half = add(b, shifted_down(b, x, 1), constant(b, 0.5, 0));
    Value *estimate = times(b, half, -32.0 / 17, 2);
    estimate = add(b, estimate, constant(b, 48.0 / 17, 2));
    for (int step = 0; step < 3; step++) {
        Value *error = make_from(b, TOSA_SUB, 0x1p29, fixed_product(b, half, estimate));
        estimate = add(b, estimate, shifted_up(b, fixed_product(b, estimate, error), 2));
    }
    return estimate;
}

/* Doubles x >= 0, with saturation. */
static Value *doubled(const Builder *b, Value *x)
{
    Value *limited = make_with(b, TOSA_MINIMUM, x, 0x1p30 - 1);
    return add(b, limited, make_with(b, TOSA_MINIMUM, x, 0x1p30));
}

static Value *one_over_one_plus(const Builder *b, Value *x)
{
    return doubled(b, two_over_one_plus(b, x));
}

static Value *negative_magnitude(const Builder *b, Value *x)
{
    return make_from(b, TOSA_SUB, 0, make_unary(b, TOSA_ABS, x));
}

static Value *by_sign(const Builder *b, Value *x, Value *if_negative, double if_zero,
                      Value *if_positive)
{
    Value *is_zero = make_with(b, TOSA_EQUAL, x, 0);
    Value *otherwise = make_select(b, make_with(b, TOSA_GREATER, x, 0), if_positive, if_negative);
    return make_select(b, is_zero, constant(b, if_zero, 0), otherwise);
}

Value *fixed_logistic(const Builder *b, Value *x, int bits)
{
    Value *upper = one_over_one_plus(b, fixed_exp(b, negative_magnitude(b, x), bits));
    return by_sign(b, x, make_from(b, TOSA_SUB, INT32_MAX, upper), 0.5, upper);
}

/* With e = exp(-2|x|), the magnitude is 2 / (1 + e) - 1. */
Value *fixed_tanh(const Builder *b, Value *x, int bits)
{
    Value *ratio = two_over_one_plus(b, fixed_exp(b, negative_magnitude(b, x), bits + 1));
    Value *magnitude = fixed_shift_left(b, make_with(b, TOSA_SUB, ratio, 0x1p29), 2);
    return by_sign(b, x, make_from(b, TOSA_SUB, 0, magnitude), 0, magnitude);
}

/* The logarithm of r * 2^(1/4), for r in Q0 near 2^(-1/4), as a ratio of polynomials. In Q6. */
static Value *log_near_one(const Builder *b, Value *r)
{
    const double root = pow(2, 0.25);
    Value *center = constant(b, 1 / root, 0);
    Value *distance = subtract(b, r, center);
    Value *mean = add(b, center, make_rounding_shift(b, distance, make_scalar(b, ELEM_I32, 1)));
    Value *q = add(b, distance, distance);
    Value *square = fixed_product(b, q, q);
    Value *numerator = times(b, fixed_product(b, q, square), 11.0 / 240 * root, 0);
    numerator = add(b, numerator, fixed_product(b, q, r));
    Value *factor = add(b, q, constant(b, 2 / root - root, 0));
    factor = add(b, factor, times(b, square, root / 20, 0));
    Value *denominator = fixed_product(b, mean, factor);
    denominator = add(b, denominator, times(b, q, root / 4, 0));
    numerator = fixed_shift_right(b, numerator, 6);
    return fixed_product(b, numerator, one_over_one_plus(b, denominator));
}

/* Writes x as r * 2^e, so that the result is e log(2) + log(r). Of two candidates for e, half a
 * unit apart, it takes the one that brings r nearer to 1. */
Value *fixed_log(const Builder *b, Value *x)
{
    Value *rooms[2] = {make_unary(b, TOSA_CLZ, x), NULL};
    rooms[1] = make_with(b, TOSA_SUB, make_unary(b, TOSA_CLZ, times(b, x, M_SQRT1_2, 0)), 1);
    Value *normal = shift_left_by(b, x, make_with(b, TOSA_SUB, rooms[0], 1));
    Value *r = doubled(b, times(b, normal, M_SQRT1_2, 0));
    r = make_binary(b, TOSA_MINIMUM, r, shift_left_by(b, x, rooms[1]));
    Value *exponents[2];
    for (int i = 0; i < 2; i++) {
        Value *whole = shifted_up(b, make_from(b, TOSA_SUB, 12, rooms[i]), 25);
        exponents[i] = add(b, whole, constant(b, i ? -0.25 : 0.25, 6));
    }
    Value *coarse = times(b, make_binary(b, TOSA_MAXIMUM, exponents[0], exponents[1]), M_LN2, 0);
    return shifted_up(b, add(b, coarse, log_near_one(b, r)), 1);
}

Scaled fixed_constant(const Builder *b, double factor)
{
    int exponent = 0;
    Value *fraction = constant(b, frexp(factor, &exponent), 0);
    return (Scaled){fraction, make_scalar(b, ELEM_I32, -exponent)};
}

Scaled fixed_reciprocal(const Builder *b, Value *x, int bits)
{
    Value *zeros = make_unary(b, TOSA_CLZ, x);
    Value *normal =
        make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, x, make_with(b, TOSA_MINIMUM, zeros, 31));
    Value *fraction = one_over_one_plus(b, make_with(b, TOSA_BITWISE_AND, normal, INT32_MAX));
    return (Scaled){fraction, make_from(b, TOSA_SUB, bits, zeros)};
}

/* An even shift brings x into [2^27, 2^29), and five of Newton's steps in Q3 follow. */
Scaled fixed_rsqrt(const Builder *b, Value *x)
{
    Value *is_trivial = make_from(b, TOSA_GREATER, 2, x);
    x = make_with(b, TOSA_MAXIMUM, x, 2);
    Value *pairs = shifted_down(b, make_with(b, TOSA_SUB, make_unary(b, TOSA_CLZ, x), 3), 1);
    Value *up = shifted_up(b, make_with(b, TOSA_MAXIMUM, pairs, 0), 1);
    Value *down = make_with(b, TOSA_MUL, make_with(b, TOSA_MINIMUM, pairs, 0), -2);
    x = make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, x, up);
    x = make_binary(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, down);
    Value *half = make_rounding_shift(b, shifted_down(b, x, 1), make_scalar(b, ELEM_I32, 1));
    Value *estimate = constant(b, 1, 3);
    for (int step = 0; step < 5; step++) {
        Value *cube = fixed_product(b, fixed_product(b, estimate, estimate), estimate);
        Value *loss = fixed_product(b, half, fixed_shift_left(b, cube, 6));
        estimate = shifted_up(b, subtract(b, times(b, estimate, 1.5, 3), loss), 3);
    }
    Value *shift = make_from(b, TOSA_SUB, 11, pairs);
    Value *lack = make_with(b, TOSA_MAXIMUM, make_from(b, TOSA_SUB, 0, shift), 0);
    Value *fraction =
        make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, times(b, estimate, M_SQRT1_2, 0), lack);
    fraction = make_select(b, is_trivial, constant(b, 1, 0), fraction);
    shift = make_with(b, TOSA_MAXIMUM, shift, 0);
    return (Scaled){fraction, make_select(b, is_trivial, make_scalar(b, ELEM_I32, 0), shift)};
}

Value *fixed_scale(const Builder *b, Value *x, Scaled factor)
{
    x = shift_left_by(b, x, make_clamp(b, make_from(b, TOSA_SUB, 0, factor.shift), 0, 31));
    x = fixed_product(b, x, factor.fraction);
    return fixed_shift_right_by(b, x, make_with(b, TOSA_MAXIMUM, factor.shift, 0));
}
