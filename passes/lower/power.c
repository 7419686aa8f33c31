#include "passes/lower/power.h"

#include <float.h>
#include <math.h>

#include "passes/lower/functions.h"
#include "passes/lower/real_math.h"

/* Each factor adds half a unit in the last place to the error, and each inverted factor a whole
 * one. */
enum { MOST_FACTORS = 6, MOST_INVERTED_FACTORS = 3 };

static const Expr *reciprocal(Context *ctx, const Expr *x)
{
    return expr_binary(ctx, PRIM_DIV, expr_float(ctx, x->type, 1), x);
}

static const Expr *product_of(Context *ctx, const Expr *x, int factors)
{
    if (factors <= 1)
        return factors ? x : expr_float(ctx, x->type, 1);
    const Expr *even = square(ctx, product_of(ctx, x, factors / 2));
    return factors % 2 ? expr_binary(ctx, PRIM_MUL, even, x) : even;
}

/* Unlike sqrt, pow takes the sign off a negative zero and off a negative infinity. */
static const Expr *root_as_pow(Context *ctx, const Expr *x)
{
    const Expr *is_lowest = with_real(ctx, PRIM_EQ, x, -INFINITY);
    const Expr *base = choose(ctx, is_lowest, expr_float(ctx, x->type, INFINITY), x);
    return expr_unary(ctx, PRIM_ABS, expr_unary(ctx, PRIM_SQRT, base));
}

/* Cheap forms for the exponents that norms, GELU and PyTorch's roots use. NULL for any other. */
static const Expr *constant_power(Context *ctx, const Expr *x, double y)
{
    if (y == trunc(y) && y >= 0 && y <= MOST_FACTORS)
        return product_of(ctx, x, (int)y);
    /* The reciprocal comes first, since a product could overflow where the result does not. */
    if (y == trunc(y) && y < 0 && -y <= MOST_INVERTED_FACTORS)
        return product_of(ctx, reciprocal(ctx, x), (int)-y);
    if (y == 0.5)
        return root_as_pow(ctx, x);
    if (y == -0.5)
        return reciprocal(ctx, root_as_pow(ctx, x));
    if (y == 1.5)
        return expr_binary(ctx, PRIM_MUL, expr_unary(ctx, PRIM_ABS, x), root_as_pow(ctx, x));
    return NULL;
}

/* What is true of an exponent, as 0 or 1. An infinity counts as whole and even. */
typedef struct {
    const Expr *is_whole;
    const Expr *is_odd;
} Parity;

static Parity parity_of(Context *ctx, const Expr *y)
{
    /* Floats from this anchor to twice it are the whole numbers, and all larger ones are even. */
    const float anchor = 0x1p23F;
    const Expr *size = with_real(ctx, PRIM_AT_MOST, expr_unary(ctx, PRIM_ABS, y), 2 * anchor);
    const Expr *offset =
        choose(ctx, with_real(ctx, PRIM_LT, size, anchor), real(ctx, anchor), real(ctx, 0));
    const Expr *rounded = expr_binary(ctx, PRIM_ADD, size, offset);
    const Expr *is_whole =
        expr_binary(ctx, PRIM_EQ, expr_binary(ctx, PRIM_SUB, rounded, offset), size);
    return (Parity){is_whole, expr_binary(ctx, PRIM_AND, to_bits(ctx, rounded), is_whole)};
}

static const Expr *general_power(Context *ctx, const Expr *x, const Expr *y)
{
    const Parity parity = parity_of(ctx, y);
    const Expr *magnitude = expand_power_of_magnitude(ctx, expr_unary(ctx, PRIM_ABS, x), y);
    const Expr *sign = expr_binary(ctx, PRIM_AND, to_bits(ctx, x),
                                   expr_with_int(ctx, PRIM_SHL, parity.is_odd, SIGN_BIT));
    const Expr *value = from_bits(ctx, expr_binary(ctx, PRIM_OR, to_bits(ctx, magnitude), sign));

    const Expr *is_negative_number = expr_binary(ctx, PRIM_AND, with_real(ctx, PRIM_LT, x, 0),
                                                 expr_binary(ctx, PRIM_LE, real(ctx, -FLT_MAX), x));
    const Expr *is_complex = expr_binary(ctx, PRIM_AND, is_negative_number,
                                         expr_with_int(ctx, PRIM_XOR, parity.is_whole, 1));
    const Expr *is_one =
        expr_binary(ctx, PRIM_OR, with_real(ctx, PRIM_EQ, x, 1), with_real(ctx, PRIM_EQ, y, 0));
    return choose(ctx, is_one, real(ctx, 1), choose(ctx, is_complex, real(ctx, NAN), value));
}

const Expr *expand_power(Context *ctx, const Expr *x, const Expr *y)
{
    const Expr *cheap = y->kind == EXPR_CONSTANT ? constant_power(ctx, x, y->value.f) : NULL;
    if (cheap)
        return cheap;
    return x->type == ELEM_F32 ? general_power(ctx, x, y) : expr_binary(ctx, PRIM_POW, x, y);
}
