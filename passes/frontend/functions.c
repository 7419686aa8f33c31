#include "passes/frontend/functions.h"

#include <math.h>

#include "passes/frontend/division.h"

Value *make_square(const Builder *b, Value *x)
{
    return make_binary(b, TOSA_MUL, x, x);
}

Value *make_sign(const Builder *b, Value *x)
{
    const Elem elem = x->type->elem;
    Value *above = make_cast(b, make_with(b, TOSA_GREATER, x, 0), elem);
    Value *below = make_cast(b, make_is_negative(b, x), elem);
    return make_binary(b, TOSA_SUB, above, below);
}

Value *make_with_sign_of(const Builder *b, Value *x, Value *y)
{
    Value *is_negative = make_is_negative(b, y);
    return make_select(b, is_negative, make_unary(b, TOSA_NEGATE, x), x);
}

Value *make_if_negative(const Builder *b, Value *x, Value *then)
{
    return make_select(b, make_is_negative(b, x), then, x);
}

Value *make_scaled_by(const Builder *b, Value *x, double factor)
{
    return factor == 1 ? x : make_with(b, TOSA_MUL, x, factor);
}

Value *make_is_nan(const Builder *b, Value *x)
{
    return make_unary(b, TOSA_LOGICAL_NOT, make_binary(b, TOSA_EQUAL, x, x));
}

Value *make_is_finite(const Builder *b, Value *x)
{
    return make_from(b, TOSA_GREATER, INFINITY, make_unary(b, TOSA_ABS, x));
}

static Value *is_below(const Builder *b, Value *x, double magnitude)
{
    return make_from(b, TOSA_GREATER, magnitude, make_unary(b, TOSA_ABS, x));
}

/* Near 0, exp(x) - 1 would cancel, so it is 2t / (1 - t) with t = tanh(x / 2). A tiny x is its own
 * result. */
Value *make_expm1(const Builder *b, Value *x)
{
    Value *t = make_unary(b, TOSA_TANH, make_with(b, TOSA_MUL, x, 0.5));
    Value *small = make_divide(b, make_with(b, TOSA_MUL, t, 2), make_from(b, TOSA_SUB, 1, t));
    small = make_select(b, is_below(b, x, 0x1p-54), x, small);
    Value *large = make_with(b, TOSA_SUB, make_unary(b, TOSA_EXP, x), 1);
    return make_select(b, is_below(b, x, 0.5), small, large);
}

/* The second term puts back what the sum 1 + x has rounded away. */
Value *make_log1p(const Builder *b, Value *x)
{
    Value *sum = make_with(b, TOSA_ADD, x, 1);
    Value *rough = make_unary(b, TOSA_LOG, sum);
    Value *lost = make_binary(b, TOSA_SUB, x, make_with(b, TOSA_SUB, sum, 1));
    Value *small = make_binary(b, TOSA_ADD, rough, make_divide(b, lost, sum));
    small = make_select(b, make_with(b, TOSA_EQUAL, sum, 1), x, small);
    return make_select(b, is_below(b, x, 1), small, rough);
}

/* Two equal infinities would give NaN as their difference, so equal operands get a gap of 0. */
Value *make_log_add_exp(const Builder *b, Value *x, Value *y)
{
    Value *gap = make_unary(b, TOSA_ABS, make_binary(b, TOSA_SUB, x, y));
    Value *are_equal = make_binary(b, TOSA_EQUAL, x, y);
    gap = make_select(b, are_equal, make_scalar(b, x->type->elem, 0), gap);
    Value *rest = make_log1p(b, make_unary(b, TOSA_EXP, make_unary(b, TOSA_NEGATE, gap)));
    return make_binary(b, TOSA_ADD, make_binary(b, TOSA_MAXIMUM, x, y), rest);
}

Value *make_tan(const Builder *b, Value *x)
{
    Value *sine = make_unary(b, TOSA_SIN, x);
    return make_divide_by_normal(b, sine, make_unary(b, TOSA_COS, x));
}

/* Takes t in [0, 1]. Newton's method solves sin(a) = t cos(a), and each step triples the number of
 * correct digits. */
static Value *arctangent(const Builder *b, Value *t)
{
    Value *angle = make_with(b, TOSA_MUL, t, M_PI_4);
    for (int step = 0; step < (t->type->elem == ELEM_F64 ? 3 : 2); step++) {
        Value *sine = make_unary(b, TOSA_SIN, angle);
        Value *cosine = make_unary(b, TOSA_COS, angle);
        Value *error = make_binary(b, TOSA_SUB, sine, make_binary(b, TOSA_MUL, t, cosine));
        Value *slope = make_binary(b, TOSA_ADD, cosine, make_binary(b, TOSA_MUL, t, sine));
        angle = make_binary(b, TOSA_SUB, angle, make_divide_by_normal(b, error, slope));
    }
    return angle;
}

static Value *reflected_if(const Builder *b, Value *condition, double sum, Value *angle)
{
    return make_select(b, condition, make_from(b, TOSA_SUB, sum, angle), angle);
}

/* This is also true of -0, whose reciprocal is negative. */
static Value *has_minus_sign(const Builder *b, Value *x)
{
    Value *reciprocal = make_unary(b, TOSA_RECIPROCAL, x);
    return make_is_negative(b, make_binary(b, TOSA_ADD, x, reciprocal));
}

Value *make_atan2(const Builder *b, Value *y, Value *x)
{
    Value *rise = make_unary(b, TOSA_ABS, y);
    Value *run = make_unary(b, TOSA_ABS, x);
    Value *least = make_binary(b, TOSA_MINIMUM, rise, run);
    Value *ratio = make_divide(b, least, make_binary(b, TOSA_MAXIMUM, rise, run));
    Value *is_diagonal = make_binary(b, TOSA_EQUAL, rise, run); /* also of two infinities */
    ratio = make_select(b, is_diagonal, make_scalar(b, x->type->elem, 1), ratio);
    Value *angle = arctangent(b, make_select(b, make_with(b, TOSA_EQUAL, least, 0), least, ratio));
    angle = reflected_if(b, make_binary(b, TOSA_GREATER, rise, run), M_PI_2, angle);
    angle = reflected_if(b, has_minus_sign(b, x), M_PI, angle);
    return reflected_if(b, has_minus_sign(b, y), 0, angle);
}

Value *make_atan(const Builder *b, Value *x)
{
    return make_atan2(b, x, make_scalar(b, x->type->elem, 1));
}

/* The other side of a right triangle whose hypotenuse is 1. It is NaN for |x| > 1. */
static Value *other_side(const Builder *b, Value *x)
{
    Value *below = make_from(b, TOSA_SUB, 1, x);
    Value *square = make_binary(b, TOSA_MUL, below, make_with(b, TOSA_ADD, x, 1));
    return make_sqrt(b, square);
}

Value *make_asin(const Builder *b, Value *x)
{
    return make_atan2(b, x, other_side(b, x));
}

Value *make_acos(const Builder *b, Value *x)
{
    return make_atan2(b, other_side(b, x), x);
}

/* Squares exp(|x| / 2), since exp(x) overflows sooner than the result does. */
Value *make_cosh(const Builder *b, Value *x)
{
    Value *root = make_unary(b, TOSA_EXP, make_with(b, TOSA_MUL, make_unary(b, TOSA_ABS, x), 0.5));
    Value *rising = make_binary(b, TOSA_MUL, make_with(b, TOSA_MUL, root, 0.5), root);
    return make_binary(b, TOSA_ADD, rising,
                       make_with(b, TOSA_MUL, make_unary(b, TOSA_RECIPROCAL, rising), 0.25));
}

Value *make_sinh(const Builder *b, Value *x)
{
    Value *ratio = make_unary(b, TOSA_TANH, x);
    return make_binary(b, TOSA_MUL, ratio, make_cosh(b, x));
}

/* log1p(excess), or log(2x) where the squares in that would overflow. */
static Value *inverse_hyperbolic(const Builder *b, Value *x, Value *excess)
{
    Value *large = make_with(b, TOSA_ADD, make_unary(b, TOSA_LOG, x), M_LN2);
    Value *is_large = make_with(b, TOSA_GREATER, x, 0x1p28);
    return make_select(b, is_large, large, make_log1p(b, excess));
}

Value *make_asinh(const Builder *b, Value *x)
{
    Value *magnitude = make_unary(b, TOSA_ABS, x);
    Value *square = make_square(b, x);
    Value *below = make_with(b, TOSA_ADD, make_sqrt(b, make_with(b, TOSA_ADD, square, 1)), 1);
    Value *excess = make_binary(b, TOSA_ADD, magnitude, make_divide(b, square, below));
    Value *area = inverse_hyperbolic(b, magnitude, excess);
    return reflected_if(b, make_is_negative(b, x), 0, area);
}

Value *make_acosh(const Builder *b, Value *x)
{
    Value *above = make_with(b, TOSA_SUB, x, 1);
    Value *root = make_sqrt(b, above);
    root = make_binary(b, TOSA_MUL, root, make_sqrt(b, make_with(b, TOSA_ADD, x, 1)));
    return inverse_hyperbolic(b, x, make_binary(b, TOSA_ADD, above, root));
}

Value *make_atanh(const Builder *b, Value *x)
{
    Value *rising = make_log1p(b, x);
    Value *falling = make_log1p(b, make_unary(b, TOSA_NEGATE, x));
    return make_with(b, TOSA_MUL, make_binary(b, TOSA_SUB, rising, falling), 0.5);
}
