#include "passes/quantized/q31_scale.h"

#include "loops/analysis/contraction.h"
#include "loops/analysis/table.h"

typedef struct {
    const Builder *b;
    Generic *g;
    const Target *target;
} Scaler;

static const Expr *tabled(const Scaler *s, const char *role, const Expr *expr)
{
    return table_load(s->b, s->g, role, expr, ELEM_I32);
}

static const Expr *if_negative(const Scaler *s, const Expr *value, const Expr *term)
{
    Context *ctx = s->g->ctx;
    return expr_is_int(term, 0)
               ? term
               : expr_binary(ctx, PRIM_AND, expr_with_int(ctx, PRIM_SHR, value, 31),
                             tabled(s, "twice", term));
}

/* The sum that holds the value some bits up, with zeros below it; or NULL. */
static const Expr *raised_sum(const Scaler *s, const Expr *value)
{
    const bool is_lowered_sum =
        expr_is_prim(value, PRIM_SHR) && value->args[0]->kind == EXPR_ACCUMULATOR &&
        step_instruction(s->g, s->target)->overlays_weights &&
        expr_is_int(value->args[1], excess_bits(step_instruction(s->g, s->target)));
    return is_lowered_sum ? value->args[0] : NULL;
}

/* With the value e + 1 bits up, the upper half of the product has e bits below those of mul_q31.
 * Both roundings are then one addition. NULL if something would not fit. */
static const Expr *by_high_product(const Scaler *s, const Q31Scale *scale, const Expr *raised,
                                   int e)
{
    Context *ctx = s->g->ctx;
    const Range limit = {1 - ((int64_t)1 << 29), ((int64_t)1 << 29) - 1};
    if (!raised ||
        !range_contains(limit, range_mul(scale->rounding->range, (Range){1 << e, 1 << e})) ||
        scale->right->range.high + e > 31)
        return NULL;
    const Expr *rounding = expr_with_int(
        ctx, PRIM_ADD, expr_with_int(ctx, PRIM_SHL, scale->rounding, e), 1 << (e - 1));
    const Expr *start =
        expr_binary(ctx, PRIM_ADD, tabled(s, "rounding", rounding),
                    if_negative(s, raised, expr_with_int(ctx, PRIM_SHL, scale->twice, e)));
    return expr_binary(ctx, PRIM_SHR,
                       expr_ternary(ctx, PRIM_MAC_HIGH, start, raised, scale->multiplier),
                       tabled(s, "right", expr_with_int(ctx, PRIM_ADD, scale->right, e)));
}

static const Expr *high_product_form(const Scaler *s, const Q31Scale *scale)
{
    const int excess = excess_bits(step_instruction(s->g, s->target));
    const Expr *scaled =
        by_high_product(s, scale, raised_sum(s, scale->value), excess ? excess - 1 : 1);
    if (scaled ||
        !range_contains(elem_range(ELEM_I32), range_mul(scale->value->range, (Range){4, 4})))
        return scaled;
    return by_high_product(s, scale, expr_with_int(s->g->ctx, PRIM_SHL, scale->value, 2), 1);
}

/* A byte that saturates at the top of its word needs no clamp. */
static const Expr *shifted_down(const Scaler *s, const Q31Scale *scale, const Expr *sum)
{
    Context *ctx = s->g->ctx;
    const int below_byte = 24;
    if (!target_has(s->target, SHIFTS_SATURATE) || !expr_is_int(scale->zero_point, 0) ||
        !range_contains(elem_range(ELEM_I8), scale->clamp) || scale->right->range.high > below_byte)
        return expr_binary(ctx, PRIM_SHR, sum, tabled(s, "right", scale->right));
    const Expr *left =
        expr_binary(ctx, PRIM_SUB, expr_int(ctx, ELEM_I32, below_byte), scale->right);
    return expr_with_int(ctx, PRIM_SHR, expr_binary(ctx, PRIM_SHL_SAT, sum, tabled(s, "up", left)),
                         below_byte);
}

static const Expr *plain_form(const Scaler *s, const Q31Scale *scale)
{
    Context *ctx = s->g->ctx;
    const Expr *sum = expr_binary(ctx, PRIM_MUL_Q31, scale->value, scale->multiplier);
    sum = expr_binary(ctx, PRIM_ADD, sum, if_negative(s, scale->value, scale->twice));
    sum = expr_binary(ctx, PRIM_ADD, sum, tabled(s, "rounding", scale->rounding));
    return shifted_down(s, scale, sum);
}

const Expr *build_q31_scale(const Builder *b, Generic *g, const Target *target, Q31Scale scale)
{
    const Scaler s = {b, g, target};
    const Expr *scaled = target_has(target, MACS_HIGH) ? high_product_form(&s, &scale) : NULL;
    return expr_binary(g->ctx, PRIM_ADD, scaled ? scaled : plain_form(&s, &scale),
                       scale.zero_point);
}
