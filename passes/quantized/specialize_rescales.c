/* Replaces apply_scale_32 by a cheaper form that gives the same bits over the range of its value.
 *
 *     clamp(apply_scale_32(v, m[c], s[c]) + zp)
 * ->  clamp(nearest(float(v) * scale[c] + offset[c]))        where that is proved for every channel
 * ->  clamp((mul_q31(v, m[c]) + round[c]) >> right[c])       else
 * ->  clamp((mul_high(v, m[c]) + round[c]) >> right[c] + zp) or, rounding once, this */
#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "loops/options.h"
#include "passes/quantized/q31_scale.h"
#include "passes/quantized/rescale_forms.h"
#include "passes/registry.h"
#include "runtime/tosa2c_float.h"

/* A proof takes some microseconds for a channel, and some milliseconds for an addition. */
enum { MAX_PROVED_CHANNELS = 8192, SUMS_WORTH_A_PROOF = 1024 };

static const Expr *peel_constant(const Expr *expr, Prim prim, int64_t *constant)
{
    if (!expr_is_prim(expr, prim) || expr->args[1]->kind != EXPR_CONSTANT)
        return expr;
    *constant = expr->args[1]->value.i;
    return expr->args[0];
}

static bool match(const Generic *g, const Expr *expr, Rescale *rescale)
{
    *rescale = (Rescale){.clamp = elem_range(ELEM_I32)};
    if (expr->type != ELEM_I32)
        return false;
    expr = peel_constant(expr, PRIM_MIN, &rescale->clamp.high);
    expr = peel_constant(expr, PRIM_MAX, &rescale->clamp.low);
    int64_t zero_point = 0;
    expr = peel_constant(expr, PRIM_ADD, &zero_point);
    rescale->zero_point = expr_int(g->ctx, ELEM_I32, zero_point);
    rescale->hides_negatives = rescale->clamp.low >= zero_point;
    rescale->double_round = expr_is_prim(expr, PRIM_SCALE_DOUBLE);
    if (!rescale->double_round && !expr_is_prim(expr, PRIM_SCALE))
        return false;
    rescale->value = expr->args[0];
    rescale->multiplier = expr->args[1];
    rescale->shift = expr->args[2];
    return expr_is_static(g, rescale->multiplier) && expr_is_static(g, rescale->shift) &&
           !reads_sealed(g, rescale->multiplier->inputs | rescale->shift->inputs);
}

bool prove_channels(const Generic *g, const Rescale *rescale, FloatScaleForm form,
                    Channels *channels)
{
    Context *ctx = g->ctx;
    const AxisSet axes = rescale->multiplier->axes | rescale->shift->axes;
    const int64_t count = generic_points(g, axes);
    const int32_t *multipliers = table_evaluate(g, rescale->multiplier, axes, ELEM_I32);
    const int32_t *shifts = table_evaluate(g, rescale->shift, axes, ELEM_I32);
    *channels = (Channels){axes, NEW_ARRAY(ctx, float, count), NEW_ARRAY(ctx, float, count),
                           NEW_ARRAY(ctx, float, count), NEW_ARRAY(ctx, float, count)};
    for (int64_t c = 0; c < count; c++) {
        const IntegerScale exact = {multipliers[c],
                                    shifts[c],
                                    (int32_t)rescale->zero_point->value.i,
                                    rescale->double_round,
                                    rescale->value->range,
                                    rescale->clamp};
        FloatScale found;
        if (!find_float_scale(&exact, form, sign_matters(rescale), &found))
            return false;
        channels->scales[c] = found.scale;
        channels->offsets[c] = found.offsets[0];
        channels->trims[c] = found.trim;
        channels->negative_offsets[c] = found.offsets[1];
    }
    return true;
}

static const Expr *channel_table(Specializer *s, const char *role, Elem storage, AxisSet axes,
                                 const void *data)
{
    Value *table = table_constant(&s->b, role, storage, generic_points(&s->g, axes), data);
    return expr_load(&s->g, table, table_offset(&s->g, axes));
}

static ChannelLoads channel_loads(Specializer *s, const Rescale *rescale, const Channels *channels)
{
    ChannelLoads loads = {
        .offset = channel_table(s, "offset", ELEM_F32, channels->axes, channels->offsets)};
    if (sign_matters(rescale))
        loads.negative_offset =
            channel_table(s, "negative", ELEM_F32, channels->axes, channels->negative_offsets);
    loads.scale = channel_table(s, "scale", ELEM_F32, channels->axes, channels->scales);
    return loads;
}

static const Expr *scaled_value(Context *ctx, const Rescale *rescale, ChannelLoads loads)
{
    const Expr *offset = loads.offset;
    if (loads.negative_offset)
        offset = expr_ternary(ctx, PRIM_IF_NEGATIVE, rescale->value, loads.negative_offset, offset);
    return expr_ternary(ctx, PRIM_MAC, offset, expr_convert(ctx, rescale->value, ELEM_F32),
                        loads.scale);
}

/* Adding this to a small float gives a sum whose last place is 1, so the low bits of the sum are
 * that float, rounded. */
static const float anchor = 0x1.8p23F;

static const Expr *low_bits(Context *ctx, const Expr *anchored, int64_t plus)
{
    return expr_with_int(ctx, PRIM_ADD, expr_unary(ctx, PRIM_TO_BITS, anchored),
                         plus - tosa_to_bits_f32(anchor));
}

/* Portable C has no rounding conversion. */
static const Expr *clamp_and_round(Context *ctx, const Expr *value, int64_t plus, Range results)
{
    value = expr_with_int(ctx, PRIM_AT_LEAST, value, results.low - plus);
    value = expr_with_int(ctx, PRIM_AT_MOST, value, results.high - plus);
    value = expr_binary(ctx, PRIM_ADD, value, expr_float(ctx, ELEM_F32, anchor));
    return expr_assume(ctx, low_bits(ctx, value, plus), results);
}

static const Expr *rounded(const Specializer *s, const Expr *value, Range results)
{
    return target_has(s->target, STORES_SATURATE) ? expr_unary(s->g.ctx, PRIM_NEAREST, value)
                                                  : clamp_and_round(s->g.ctx, value, 0, results);
}

bool suits_float_form(const Specializer *s, const Rescale *rescale)
{
    const Range results = rescale->clamp;
    return target_has(s->target, HAS_FAST_FLOATS) && results.low <= results.high &&
           results.high - results.low <= MAX_FLOAT_SCALE_STEPS &&
           range_contains((Range){INT16_MIN, UINT16_MAX}, results) &&
           generic_points(&s->g, rescale->multiplier->axes | rescale->shift->axes) <=
               MAX_PROVED_CHANNELS;
}

FloatScaleForm trimmed_form_for(const Target *target)
{
    return target_has(target, FUSES_MAC) ? FLOAT_SCALE_TRIMMED : FLOAT_SCALE_TRIMMED_ANYHOW;
}

const Expr *trimmed_form(const Specializer *s, const Rescale *rescale, ChannelLoads loads)
{
    Context *ctx = s->g.ctx;
    const Expr *scaled = scaled_value(ctx, rescale, loads);
    const int64_t middle = range_middle(rescale->clamp);
    if (!target_has(s->target, FUSES_MAC))
        return clamp_and_round(ctx, expr_binary(ctx, PRIM_MUL, scaled, loads.trim), middle,
                               rescale->clamp);
    return low_bits(
        ctx, expr_ternary(ctx, PRIM_MAC, expr_float(ctx, ELEM_F32, anchor), scaled, loads.trim),
        middle);
}

static const Expr *float_form(Specializer *s, const Rescale *rescale)
{
    const FloatScaleForm plain =
        target_has(s->target, FUSES_MAC) ? FLOAT_SCALE_FUSED : FLOAT_SCALE_ANYHOW;
    Channels channels;
    if (!suits_float_form(s, rescale))
        return NULL;
    if (prove_channels(&s->g, rescale, plain, &channels))
        return rounded(s, scaled_value(s->g.ctx, rescale, channel_loads(s, rescale, &channels)),
                       rescale->clamp);
    if (!prove_channels(&s->g, rescale, trimmed_form_for(s->target), &channels))
        return NULL;
    ChannelLoads loads = channel_loads(s, rescale, &channels);
    loads.trim = channel_table(s, "trim", ELEM_F32, channels.axes, channels.trims);
    return trimmed_form(s, rescale, loads);
}

/* Computed from the ranges, since a shift of constants would be folded, and would wrap as it is. */
static Range shifted_left(const Expr *value, const Expr *count)
{
    return prim_range(PRIM_SHL, ELEM_I32, (Range[]){value->range, count->range});
}

/* With q = (v * m + 2^30) >> 31, a doubly rounded scale by a shift of 32 or more is
 * (q - (v < 0) + 2^(shift - 32)) >> (shift - 31), and a smaller shift moves v left instead. */
static const Expr *q31_form(Specializer *s, const Rescale *rescale)
{
    Context *ctx = s->g.ctx;
    const Range limit = {1 - ((int64_t)1 << 30), ((int64_t)1 << 30) - 1};
    if (rescale->multiplier->range.low < 0 ||
        !range_contains((Range){2, rescale->double_round ? 62 : 31}, rescale->shift->range))
        return NULL;
    const Expr *excess = expr_with_int(ctx, PRIM_SUB, rescale->shift, 31);
    const Expr *right = expr_with_int(ctx, PRIM_MAX, excess, 0);
    const Expr *left = expr_with_int(ctx, PRIM_MAX, expr_with_int(ctx, PRIM_MUL, excess, -1), 0);
    if (!range_contains(limit, shifted_left(rescale->value, left)))
        return NULL;
    const Expr *value = expr_binary(ctx, PRIM_SHL, rescale->value,
                                    table_load(&s->b, &s->g, "left", left, ELEM_I32));
    const Expr *twice = expr_with_int(ctx, PRIM_MUL, expr_with_int(ctx, PRIM_MIN, right, 1),
                                      sign_matters(rescale) ? -1 : 0);
    const Expr *one = expr_int(ctx, ELEM_I32, 1);
    const Expr *round = expr_with_int(ctx, PRIM_USHR, expr_binary(ctx, PRIM_SHL, one, right), 1);
    const Expr *zero_point = rescale->zero_point;
    if (range_contains(limit, range_add(round->range, shifted_left(zero_point, right)))) {
        round = expr_binary(ctx, PRIM_ADD, round, expr_binary(ctx, PRIM_SHL, zero_point, right));
        zero_point = expr_int(ctx, ELEM_I32, 0);
    }
    return build_q31_scale(
        &s->b, &s->g, s->target,
        (Q31Scale){value, rescale->multiplier, twice, round, right, zero_point, rescale->clamp});
}

/* With h = (v * m) >> 32, a scale that rounds once by a shift of 33 or more is
 * (h + 2^(shift - 33)) >> (shift - 32). Spare bits of m, then of v, make up for a smaller shift. */
static const Expr *high_form(Specializer *s, const Rescale *rescale)
{
    Context *ctx = s->g.ctx;
    if (rescale->double_round || rescale->multiplier->range.low < 1 ||
        !range_contains((Range){2, 62}, rescale->shift->range))
        return NULL;
    const Expr *lack = expr_with_int(
        ctx, PRIM_MAX, expr_binary(ctx, PRIM_SUB, expr_int(ctx, ELEM_I32, 33), rescale->shift), 0);
    const Expr *spare =
        expr_with_int(ctx, PRIM_SUB, expr_unary(ctx, PRIM_CLZ, rescale->multiplier), 1);
    const Expr *raise = expr_binary(ctx, PRIM_MIN, lack, spare);
    const Expr *left =
        table_load(&s->b, &s->g, "left", expr_binary(ctx, PRIM_SUB, lack, raise), ELEM_I32);
    if (!range_contains(elem_range(ELEM_I32), shifted_left(rescale->value, left)))
        return NULL;
    const Expr *multiplier = expr_binary(ctx, PRIM_SHL, rescale->multiplier, raise);
    const Expr *right =
        expr_with_int(ctx, PRIM_MAX, expr_with_int(ctx, PRIM_SUB, rescale->shift, 32), 1);
    const Expr *round = expr_binary(ctx, PRIM_SHL, expr_int(ctx, ELEM_I32, 1),
                                    expr_with_int(ctx, PRIM_SUB, right, 1));
    const Expr *high =
        expr_binary(ctx, PRIM_MUL_HIGH, expr_binary(ctx, PRIM_SHL, rescale->value, left),
                    table_load(&s->b, &s->g, "multiplier", multiplier, ELEM_I32));
    high = expr_binary(ctx, PRIM_ADD, high, table_load(&s->b, &s->g, "rounding", round, ELEM_I32));
    high = expr_binary(ctx, PRIM_SHR, high, table_load(&s->b, &s->g, "right", right, ELEM_I32));
    return expr_binary(ctx, PRIM_ADD, high, rescale->zero_point);
}

const Expr *integer_form(Specializer *s, const Rescale *rescale)
{
    const Expr *cheap = q31_form(s, rescale);
    return cheap ? cheap : high_form(s, rescale);
}

bool is_worth_a_float_sum(const Specializer *s)
{
    return target_has(s->target, HAS_FAST_FLOATS) &&
           generic_points(&s->g, generic_parallel_axes(&s->g)) >= SUMS_WORTH_A_PROOF;
}

const Expr *float_sum_form(const Specializer *s, const Expr *const *terms,
                           const Expr *const *scales, const Expr *offset, Range results)
{
    Context *ctx = s->g.ctx;
    const Expr *total = offset;
    for (int t = 0; t < 2; t++)
        total =
            expr_ternary(ctx, PRIM_MAC, total, expr_convert(ctx, terms[t], ELEM_F32), scales[t]);
    return rounded(s, total, results);
}

/* A quantized addition rescales both terms and their sum. */
static const Expr *cheap_addition(Rewriter *rewriter, const Expr *expr)
{
    const Specializer *s = rewriter->user;
    Context *ctx = s->g.ctx;
    FloatSum sum;
    if (!is_worth_a_float_sum(s) ||
        !find_float_sum(ctx, expr, target_has(s->target, FUSES_MAC), &sum))
        return NULL;
    const Expr *terms[2];
    const Expr *scales[2];
    for (int t = 0; t < 2; t++) {
        terms[t] = rewrite(rewriter, sum.terms[t]);
        scales[t] = expr_float(ctx, ELEM_F32, sum.scales[t]);
    }
    return float_sum_form(s, terms, scales, expr_float(ctx, ELEM_F32, sum.offset), expr->range);
}

static const Expr *specialize(Rewriter *rewriter, const Expr *expr)
{
    Specializer *s = rewriter->user;
    Context *ctx = s->g.ctx;
    Rescale rescale;
    if (!match(&s->g, expr, &rescale) || s->g.inputs.count > MAX_INPUTS - 8)
        return NULL;
    const Expr *cheap = cheap_addition(rewriter, expr);
    if (!cheap)
        rescale.value = rewrite(rewriter, rescale.value);
    Rescale bounded = rescale;
    bounded.clamp = expr->range;
    bounded.hides_negatives = bounded.clamp.low >= rescale.zero_point->value.i;
    cheap = cheap ? cheap : float_form(s, &bounded);
    if (cheap)
        rescale = bounded;
    else
        cheap = integer_form(s, &rescale);
    if (!cheap)
        return NULL;
    cheap = expr_with_int(ctx, PRIM_MAX, cheap, rescale.clamp.low);
    return expr_assume(ctx, expr_with_int(ctx, PRIM_MIN, cheap, rescale.clamp.high), expr->range);
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *g = generic_properties(op);
    if (!generic_is_open(g) || !(generic_flags(g) & EXPR_HAS_SCALE))
        return;
    Specializer s = {builder_before(run->ctx, op), run->codegen->target, generic_of(run->ctx, op)};
    fork_sealed_rescales(&s);
    generic_rewrite(&s.g, &(Rewriter){run->ctx, specialize, &s, 0});
    generic_replace(op, &s.g);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit, (void *)run);
    erase_dead_ops(run->root);
}

const Pass specialize_rescales_pass = {
    .name = "specialize-rescales",
    .summary = "Give each rescale the cheapest form that is exact over its range",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_RESCALED,
    .run = run,
};
