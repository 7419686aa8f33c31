/* The rules that run as expressions are built. None uses an identity of the real numbers. */
#include "loops/simplify.h"

#include <math.h>

#include "runtime/tosa2c_integer.h"
#include "support/integer.h"

static bool is_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT;
}

static bool has_constant(const Expr *expr, Prim prim)
{
    return expr_is_prim(expr, prim) && is_constant(expr->args[1]);
}

static const Expr *fold(Context *ctx, Prim prim, const Expr *const *args)
{
    Scalar values[MAX_ARGS] = {{0}};
    if (prim == PRIM_CHECK_INDEX || prim == PRIM_DOT)
        return NULL;
    for (int i = 0; i < prims[prim].arity; i++) {
        if (!is_constant(args[i]))
            return NULL;
        values[i] = args[i]->value;
    }
    const Elem type = args[prim_subject(prim)]->type;
    return expr_constant(ctx, prims[prim].result ? prims[prim].result : type,
                         prim_evaluate(prim, type, values));
}

static const Expr *simplify_add(Context *ctx, const Expr *a, const Expr *b)
{
    if (expr_is_int(b, 0))
        return a;
    if (is_constant(b) && has_constant(a, PRIM_ADD))
        return expr_binary(ctx, PRIM_ADD, a->args[0], expr_binary(ctx, PRIM_ADD, a->args[1], b));
    /* min(x, c) + b is min(x + b, c + b): constants then meet, and clamps stay outermost. */
    if (is_constant(b) && (has_constant(a, PRIM_MIN) || has_constant(a, PRIM_MAX))) {
        const Range moved = range_add(range_union(a->args[0]->range, a->args[1]->range), b->range);
        if (range_contains(elem_range(ELEM_I32), moved))
            return expr_binary(ctx, a->prim, expr_binary(ctx, PRIM_ADD, a->args[0], b),
                               expr_binary(ctx, PRIM_ADD, a->args[1], b));
    }
    return NULL;
}

/* Clamps by constants end up as min(max(x, low), high). */
static const Expr *simplify_extreme(Context *ctx, Prim prim, const Expr *a, const Expr *b)
{
    if (a->range.high <= b->range.low)
        return prim == PRIM_MIN ? a : b;
    if (b->range.high <= a->range.low)
        return prim == PRIM_MIN ? b : a;
    if (is_constant(a))
        return expr_binary(ctx, prim, b, a);
    if (is_constant(b) && has_constant(a, prim))
        return expr_binary(ctx, prim, a->args[0], b);
    if (is_constant(b) && prim == PRIM_MAX && has_constant(a, PRIM_MIN))
        return expr_binary(ctx, PRIM_MIN, expr_binary(ctx, PRIM_MAX, a->args[0], b), a->args[1]);
    return NULL;
}

static const Expr *simplify_comparison(Context *ctx, Prim prim, Range a, Range b)
{
    if (prim == PRIM_EQ)
        return a.high < b.low || b.high < a.low ? expr_int(ctx, ELEM_I32, 0) : NULL;
    const bool strict = prim == PRIM_LT;
    if (strict ? a.high < b.low : a.high <= b.low)
        return expr_int(ctx, ELEM_I32, 1);
    if (strict ? a.low >= b.high : a.low > b.high)
        return expr_int(ctx, ELEM_I32, 0);
    return NULL;
}

/* A multiplier that is a power of two and loses no bit is a left shift. */
static const Expr *simplify_scale(Context *ctx, const Expr *const *args)
{
    if (!is_constant(args[1]) || !is_constant(args[2]))
        return NULL;
    const Expr *value = args[0];
    const int64_t multiplier = args[1]->value.i;
    const int64_t shift = args[2]->value.i;
    if (multiplier <= 0 || (multiplier & (multiplier - 1)) || shift < 0 || shift > 62)
        return NULL;
    int64_t left = 63 - tosa_clz_i64(multiplier) - shift;
    if (has_constant(value, PRIM_SHL) && !(value->flags & EXPR_WRAPS)) {
        left += value->args[1]->value.i;
        value = value->args[0];
    }
    return left >= 0 && left < 32 ? expr_with_int(ctx, PRIM_SHL, value, left) : NULL;
}

static const Expr *simplify_bits(Context *ctx, Prim prim, const Expr *a, const Expr *b)
{
    if (!is_constant(b))
        return NULL;
    const int64_t bits = b->value.i;
    if (prim == PRIM_AND) {
        const bool is_mask = bits >= 0 && ((uint64_t)bits & ((uint64_t)bits + 1)) == 0;
        return bits == -1 || (is_mask && range_contains((Range){0, bits}, a->range)) ? a : NULL;
    }
    if (prim == PRIM_SHR && has_constant(a, PRIM_SHL) && !(a->flags & EXPR_WRAPS) &&
        (a->args[1] == b || a->args[0]->kind == EXPR_LOAD) &&
        range_contains((Range){0, bits}, a->args[1]->range) && bits < elem_bits(a->type))
        return expr_with_int(ctx, PRIM_SHR, a->args[0], bits - a->args[1]->value.i);
    return bits == 0 ? a : NULL;
}

static const Expr *simplify_integer(Context *ctx, Prim prim, const Expr *const *args)
{
    const Expr *a = args[0];
    const Expr *b = prims[prim].arity > 1 ? args[1] : a;
    switch (prim) {
    case PRIM_ADD: return simplify_add(ctx, a, b);
    case PRIM_SUB:
        return is_constant(b) ? expr_with_int(ctx, PRIM_ADD, a, tosa_sub_i64(0, b->value.i)) : NULL;
    case PRIM_MUL:
    case PRIM_DIV: return expr_is_int(b, 1) ? a : NULL;
    case PRIM_MAC: return expr_is_int(a, 0) ? expr_binary(ctx, PRIM_MUL, b, args[2]) : NULL;
    case PRIM_ABS: return a->range.low >= 0 ? a : NULL;
    case PRIM_MIN:
    case PRIM_MAX: return simplify_extreme(ctx, prim, a, b);
    case PRIM_EQ:
    case PRIM_LT:
    case PRIM_LE:
        if (a == b)
            return expr_int(ctx, ELEM_I32, prim != PRIM_LT);
        return (a->flags | b->flags) & EXPR_HAS_CHECK
                   ? NULL
                   : simplify_comparison(ctx, prim, a->range, b->range);
    case PRIM_AND:
    case PRIM_OR:
    case PRIM_XOR:
    case PRIM_SHL:
    case PRIM_SHR:
    case PRIM_USHR: return simplify_bits(ctx, prim, a, b);
    case PRIM_SCALE: return simplify_scale(ctx, args);
    case PRIM_SCALE_DOUBLE:
        return range_contains((Range){0, 31}, args[2]->range) ? expr_prim(ctx, PRIM_SCALE, args)
                                                              : NULL;
    case PRIM_SCALE_16:
        return expr_is_prim(a, PRIM_TO_I64) && a->args[0]->type == ELEM_I32
                   ? expr_ternary(ctx, PRIM_SCALE, a->args[0], b, args[2])
                   : NULL;
    case PRIM_CHECK_INDEX: return a->range.low >= 0 && a->range.high < b->range.low ? a : NULL;
    case PRIM_TO_I32:
        return expr_is_prim(a, PRIM_TO_I64) && a->args[0]->type == ELEM_I32 ? a->args[0] : NULL;
    default: return NULL;
    }
}

static bool is_narrow_float(const Expr *expr, Prim rounding, Elem storage)
{
    return expr_is_prim(expr, rounding) || (expr->kind == EXPR_LOAD && expr->storage == storage);
}

/* Whether `a` is clamped to lie above the constant `b`. */
static bool stays_above(const Expr *a, const Expr *b)
{
    return expr_is_prim(a, PRIM_AT_LEAST) && is_constant(a->args[1]) && is_constant(b) &&
           a->args[1]->value.f > b->value.f;
}

static const Expr *simplify_float(Context *ctx, Prim prim, const Expr *a, const Expr *b)
{
    const bool has_bound = a->type == ELEM_F32 && is_constant(b) && !isnan(b->value.f);
    switch (prim) {
    case PRIM_MAX: return has_bound ? expr_binary(ctx, PRIM_AT_LEAST, a, b) : NULL;
    case PRIM_MIN: return has_bound ? expr_binary(ctx, PRIM_AT_MOST, a, b) : NULL;
    case PRIM_AT_LEAST: return is_constant(b) && b->value.f == -INFINITY ? a : NULL;
    case PRIM_AT_MOST: return is_constant(b) && b->value.f == INFINITY ? a : NULL;
    case PRIM_EQ: return stays_above(a, b) ? expr_int(ctx, ELEM_I32, 0) : NULL;
    case PRIM_MUL:
    case PRIM_DIV: return is_constant(b) && b->value.f == 1 ? a : NULL;
    case PRIM_ROUND_F16: return is_narrow_float(a, prim, ELEM_F16) ? a : NULL;
    case PRIM_ROUND_BF16: return is_narrow_float(a, prim, ELEM_BF16) ? a : NULL;
    case PRIM_ROUND_F8E4M3: return is_narrow_float(a, prim, ELEM_F8E4M3) ? a : NULL;
    case PRIM_ROUND_F8E5M2: return is_narrow_float(a, prim, ELEM_F8E5M2) ? a : NULL;
    default: return NULL;
    }
}

const Expr *simplify_prim(Context *ctx, Prim prim, const Expr *const *args)
{
    const Expr *folded = fold(ctx, prim, args);
    if (folded)
        return folded;
    if (prim == PRIM_SELECT) {
        if (is_constant(args[0]))
            return args[0]->value.i ? args[1] : args[2];
        return args[1] == args[2] ? args[1] : NULL;
    }
    if ((prims[prim].flags & PRIM_COMMUTES) && is_constant(args[0]))
        return expr_binary(ctx, prim, args[1], args[0]);
    if (elem_is_float(args[0]->type))
        return simplify_float(ctx, prim, args[0], args[prims[prim].arity > 1]);
    return simplify_integer(ctx, prim, args);
}
