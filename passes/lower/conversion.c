/* Type conversion: cast, rescale and apply_scale. */
#include "passes/lower/lowering.h"

static const Expr *is_not_equal(Context *ctx, const Expr *a, const Expr *b)
{
    return expr_with_int(ctx, PRIM_XOR, expr_binary(ctx, PRIM_EQ, a, b), 1);
}

/* Collapses the low bits that a float of the same width cannot hold into one sticky bit. The
 * result converts to that float exactly, and rounds to any narrower float as `value` does. */
static const Expr *with_sticky_bit(Context *ctx, const Expr *value)
{
    const int precision = value->type == ELEM_I32 ? 24 : 53;
    const int64_t exact = (int64_t)1 << precision;
    const int64_t low_bits = ((int64_t)1 << (elem_bits(value->type) - precision)) - 1;
    if (range_contains((Range){-exact, exact}, value->range))
        return value;
    const Expr *carry =
        expr_with_int(ctx, PRIM_ADD, expr_with_int(ctx, PRIM_AND, value, low_bits), low_bits);
    const Expr *sticky =
        expr_with_int(ctx, PRIM_AND, expr_binary(ctx, PRIM_OR, value, carry), ~low_bits);
    const Expr *fits =
        expr_binary(ctx, PRIM_EQ, value, clamp_between(ctx, value, (Range){-exact, exact}));
    return expr_ternary(ctx, PRIM_SELECT, fits, value, sticky);
}

/* Converts f64 to f32 with such a sticky bit, which is rounding to odd. */
static const Expr *round_to_odd(Context *ctx, const Expr *value)
{
    const Expr *nearest = expr_convert(ctx, value, ELEM_F32);
    const Expr *back = expr_convert(ctx, nearest, ELEM_F64);
    const Expr *overshot = expr_binary(ctx, PRIM_LT, expr_unary(ctx, PRIM_ABS, value),
                                       expr_unary(ctx, PRIM_ABS, back));
    const Expr *bits = expr_binary(ctx, PRIM_SUB, expr_unary(ctx, PRIM_TO_BITS, nearest), overshot);
    return expr_unary(ctx, PRIM_FROM_BITS,
                      expr_binary(ctx, PRIM_OR, bits, is_not_equal(ctx, back, value)));
}

/* The way to a float narrower than f32 leads through f32, and must not round twice. */
static const Expr *before_narrow_float(Context *ctx, const Expr *value)
{
    if (!elem_is_float(value->type))
        value = expr_convert(ctx, with_sticky_bit(ctx, value),
                             value->type == ELEM_I32 ? ELEM_F32 : ELEM_F64);
    return value->type == ELEM_F64 ? round_to_odd(ctx, value) : value;
}

const Expr *lower_cast(Lowering *l, const Expr *const *x)
{
    Context *ctx = l->ctx;
    const Elem to = l->type->elem;
    if (to == ELEM_I1)
        return is_not_equal(ctx, x[0], expr_int(ctx, x[0]->type, 0));
    if (elem_is_float(to))
        return elem_bits(to) < 32 ? before_narrow_float(ctx, x[0]) : x[0];
    if (elem_is_float(x[0]->type))
        return clamp_to_type(ctx, expr_convert(ctx, x[0], compute_type(to)), to);
    return x[0];
}

/* INEXACT_ROUND allows either rounding, and is lowered as SINGLE_ROUND. */
static const Expr *apply_scale(const Lowering *l, bool is_32, const Expr *value,
                               const Expr *multiplier, const Expr *shift)
{
    Context *ctx = l->ctx;
    const bool rounds_twice = is_32 && op_string_is(l->op, "rounding_mode", "DOUBLE_ROUND");
    multiplier = expr_convert(ctx, multiplier, ELEM_I32);
    shift = expr_convert(ctx, shift, ELEM_I32);
    if (value->type == ELEM_I32)
        return expr_ternary(ctx, rounds_twice ? PRIM_SCALE_DOUBLE : PRIM_SCALE, value, multiplier,
                            shift);
    if (!rounds_twice)
        return expr_ternary(ctx, PRIM_SCALE_16, value, multiplier, shift);

    const Expr *nudge =
        expr_ternary(ctx, PRIM_SELECT, expr_with_int(ctx, PRIM_LT, value, 0),
                     expr_int(ctx, ELEM_I64, -(1 << 30)), expr_int(ctx, ELEM_I64, 1 << 30));
    nudge = expr_ternary(ctx, PRIM_SELECT, expr_with_int(ctx, PRIM_LE, shift, 31),
                         expr_int(ctx, ELEM_I64, 0), nudge);
    const Expr *product =
        expr_ternary(ctx, PRIM_MAC, nudge, value, expr_convert(ctx, multiplier, ELEM_I64));
    return expr_convert(ctx, round_shift(ctx, product, shift), ELEM_I32);
}

const Expr *lower_apply_scale(Lowering *l, const Expr *const *x)
{
    return apply_scale(l, true, x[0], x[1], x[2]);
}

static const Expr *extend(Context *ctx, const Expr *value, Elem storage, bool is_unsigned)
{
    if (!is_unsigned)
        return expr_convert(ctx, value, compute_type(storage));
    value = expr_convert(ctx, value, elem_bits(storage) < 32 ? ELEM_I32 : ELEM_I64);
    return as_unsigned(ctx, value, storage);
}

const Expr *lower_rescale(Lowering *l, const Expr *const *x)
{
    Context *ctx = l->ctx;
    const Elem from = input_elem(l);
    const Elem to = l->type->elem;
    const bool from_unsigned = op_int(l->op, "input_unsigned") || elem_is_unsigned(from);
    const bool to_unsigned = op_int(l->op, "output_unsigned") || elem_is_unsigned(to);

    const Expr *value = expr_binary(ctx, PRIM_SUB, extend(ctx, x[0], from, from_unsigned),
                                    extend(ctx, x[3], from, from_unsigned));
    value = apply_scale(l, op_int(l->op, "scale32"), value, x[1], x[2]);
    value = expr_binary(ctx, PRIM_ADD, value,
                        expr_convert(ctx, extend(ctx, x[4], to, to_unsigned), ELEM_I32));
    if (!to_unsigned)
        return clamp_to_type(ctx, value, to);
    const int64_t highest = elem_bits(to) < 32 ? ((int64_t)1 << elem_bits(to)) - 1 : INT32_MAX;
    return clamp_between(ctx, value, (Range){0, highest});
}
