/* The coefficients are minimax fits, lowest power first. Each function meets the specification's
 * bound whether or not the target fuses a mac. */
#include "passes/lower/functions.h"

#include <float.h>
#include <math.h>

#include "runtime/tosa2c_float.h"

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127 };

static const Expr *real(Context *ctx, double value)
{
    return expr_float(ctx, ELEM_F32, value);
}

static const Expr *with_real(Context *ctx, Prim prim, const Expr *a, double b)
{
    return expr_binary(ctx, prim, a, expr_float(ctx, a->type, b));
}

static const Expr *square(Context *ctx, const Expr *x)
{
    return expr_binary(ctx, PRIM_MUL, x, x);
}

static const Expr *mac(Context *ctx, const Expr *sum, const Expr *a, const Expr *b)
{
    return expr_ternary(ctx, PRIM_MAC, sum, a, b);
}

static const Expr *choose(Context *ctx, const Expr *truth, const Expr *a, const Expr *b)
{
    return expr_ternary(ctx, PRIM_SELECT, truth, a, b);
}

static const Expr *limited(Context *ctx, const Expr *x, double limit)
{
    return with_real(ctx, PRIM_AT_MOST, with_real(ctx, PRIM_AT_LEAST, x, -limit), limit);
}

static const Expr *polynomial(Context *ctx, const Expr *x, const double *coefficients, int count)
{
    const Expr *sum = real(ctx, coefficients[count - 1]);
    for (int i = count - 2; i >= 0; i--)
        sum = mac(ctx, real(ctx, coefficients[i]), sum, x);
    return sum;
}

/* x + k * sign * ln 2. The first part of ln 2 is short enough for its product to be exact. */
static const Expr *add_ln2_times(Context *ctx, const Expr *x, const Expr *k, double sign)
{
    const double parts[] = {0x1.62ep-1, 0x1.0bfbe8p-15};
    /* The part that comes second must not be lost in a large sum. */
    const int first = sign > 0;
    x = mac(ctx, x, k, real(ctx, sign * parts[first]));
    return mac(ctx, x, k, real(ctx, sign * parts[!first]));
}

/* 2^k * exp(r), where x = k ln 2 + r. At k = -127 the power is 0. Since k stops at 127, a larger x
 * makes r grow until the product overflows. */
static const Expr *expand_exp(Context *ctx, const Expr *x)
{
    static const double series[] = {
        1, 1, 0.49999994, 0.166665211, 0.041668389, 0.00836873613, 0.0013814558};
    /* Adding this rounds to an integer, and leaves the biased exponent in the low bits. */
    const float anchor = 0x1.8p23F + EXPONENT_BIAS;
    x = with_real(ctx, PRIM_AT_LEAST, x, -88);
    const Expr *sum = mac(ctx, real(ctx, anchor), x, real(ctx, M_LOG2E));
    const Expr *bits =
        expr_unary(ctx, PRIM_TO_BITS, with_real(ctx, PRIM_AT_MOST, sum, anchor + EXPONENT_BIAS));
    const Expr *k =
        expr_convert(ctx, expr_with_int(ctx, PRIM_SUB, bits, tosa_to_bits_f32(anchor)), ELEM_F32);
    const Expr *power =
        expr_unary(ctx, PRIM_FROM_BITS, expr_with_int(ctx, PRIM_SHL, bits, FRACTION_BITS));
    const Expr *r = add_ln2_times(ctx, x, k, -1);
    return expr_binary(ctx, PRIM_MUL, polynomial(ctx, r, series, COUNT_OF(series)), power);
}

/* The bits that a positive subnormal would have if exponents went on below 0. Its own bits count
 * its steps of 2^-149, so no arithmetic reads it, which Helium would take for zero. */
static const Expr *normalized_bits(Context *ctx, const Expr *x)
{
    const Expr *steps = expr_convert(ctx, expr_unary(ctx, PRIM_TO_BITS, x), ELEM_F32);
    return expr_with_int(ctx, PRIM_SUB, expr_unary(ctx, PRIM_TO_BITS, steps),
                         (EXPONENT_BIAS - 1 + FRACTION_BITS) << FRACTION_BITS);
}

/* k ln 2 + log(1 + f), where x = 2^k (1 + f) and 1 + f lies within a factor of sqrt(2) of 1. */
static const Expr *expand_log(Context *ctx, const Expr *x)
{
    static const double series[] = {-0.499999911, 0.333339512, -0.250017524, 0.199620426,
                                    -0.165706083, 0.149184391, -0.143068761, 0.0873249471};
    const int32_t lowest = tosa_to_bits_f32((float)M_SQRT1_2);
    const Expr *bits = choose(ctx, with_real(ctx, PRIM_LT, x, FLT_MIN), normalized_bits(ctx, x),
                              expr_unary(ctx, PRIM_TO_BITS, x));
    bits = expr_with_int(ctx, PRIM_SUB, bits, lowest);
    const Expr *k = expr_convert(ctx, expr_with_int(ctx, PRIM_SHR, bits, FRACTION_BITS), ELEM_F32);
    bits = expr_with_int(ctx, PRIM_AND, bits, (1 << FRACTION_BITS) - 1);
    const Expr *f =
        with_real(ctx, PRIM_SUB,
                  expr_unary(ctx, PRIM_FROM_BITS, expr_with_int(ctx, PRIM_ADD, bits, lowest)), 1);
    const Expr *value = mac(ctx, f, square(ctx, f), polynomial(ctx, f, series, COUNT_OF(series)));
    value = add_ln2_times(ctx, value, k, 1);

    value = choose(ctx, with_real(ctx, PRIM_LE, x, FLT_MAX), value, x);
    value = choose(ctx, with_real(ctx, PRIM_EQ, x, 0), real(ctx, -INFINITY), value);
    return choose(ctx, with_real(ctx, PRIM_LT, x, 0), real(ctx, NAN), value);
}

/* x P(x^2) / Q(x^2), which passes 1 soon after x = 9. */
static const Expr *expand_tanh(Context *ctx, const Expr *x)
{
    static const double p[] = {1, 0.133839816, 0.00349899707, 2.06612785e-05, 1.3419843e-08};
    static const double q[] = {1, 0.46717304, 0.0258902106, 0.00032910399, 7.8047384e-07};
    x = limited(ctx, x, 10);
    const Expr *x2 = square(ctx, x);
    const Expr *numerator = expr_binary(ctx, PRIM_MUL, x, polynomial(ctx, x2, p, COUNT_OF(p)));
    return limited(ctx, expr_binary(ctx, PRIM_DIV, numerator, polynomial(ctx, x2, q, COUNT_OF(q))),
                   1);
}

/* a P(a^2) below a = |x| = 1, and 1 - Q(a - 1)^4 from there on. */
static const Expr *expand_erf(Context *ctx, const Expr *x)
{
    static const double p[] = {1.128379121,  -0.376123279, 0.11280182,
                               -0.026711354, 0.0049175946, -0.000563157781};
    static const double q[] = {0.629769564,    -0.415487975,  0.00436128071, 0.0506081283,
                               -0.00320773991, -0.0061931191, 0.00182923884, -0.000157278831};
    const Expr *a = with_real(ctx, PRIM_AT_MOST, expr_unary(ctx, PRIM_ABS, x), 4.125);
    const Expr *near =
        expr_binary(ctx, PRIM_MUL, a, polynomial(ctx, square(ctx, a), p, COUNT_OF(p)));
    const Expr *root = polynomial(ctx, with_real(ctx, PRIM_SUB, a, 1), q, COUNT_OF(q));
    const Expr *far = expr_binary(ctx, PRIM_SUB, real(ctx, 1), square(ctx, square(ctx, root)));
    const Expr *magnitude = choose(ctx, with_real(ctx, PRIM_LT, a, 1), near, far);
    const Expr *sign = expr_with_int(ctx, PRIM_AND, expr_unary(ctx, PRIM_TO_BITS, x), INT32_MIN);
    return expr_unary(ctx, PRIM_FROM_BITS,
                      expr_binary(ctx, PRIM_OR, expr_unary(ctx, PRIM_TO_BITS, magnitude), sign));
}

const Expr *expand_function(Context *ctx, Prim function, const Expr *x)
{
    if (x->type != ELEM_F32)
        return expr_unary(ctx, function, x);
    switch (function) {
    case PRIM_EXP: return expand_exp(ctx, x);
    case PRIM_LOG: return expand_log(ctx, x);
    case PRIM_TANH: return expand_tanh(ctx, x);
    default: return expand_erf(ctx, x);
    }
}

const Expr *expand_sigmoid(Context *ctx, const Expr *x)
{
    const Expr *exponential = expand_function(ctx, PRIM_EXP, expr_unary(ctx, PRIM_NEG, x));
    return expr_binary(ctx, PRIM_DIV, expr_float(ctx, x->type, 1),
                       with_real(ctx, PRIM_ADD, exponential, 1));
}
