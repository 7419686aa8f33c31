/* Puts neighbouring pixels of an integer convolution side by side in one vector, where its channels
 * alone would fill at most half of the lanes.
 *
 *     y[x, c] = sum_k a[s x + k] * w[c, k]
 * ->  y[x', (j, c)] = sum_k' a[s f x' + k'] * w[c, k' - s j]       with x = f x' + j, and 0 outside
 * w
 *
 * A depthwise operand is contiguous over (j, c) as it is. Per-channel constants repeat f times.
 * Floats are left alone: a weight of zero would not hide a neighbour's infinity. */
#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/analysis/contraction.h"
#include "loops/analysis/table.h"
#include "loops/analysis/window.h"
#include "passes/contraction/forms.h"
#include "passes/registry.h"

typedef struct {
    Builder b;
    Generic g;
    int pixel, channel; /* the axes j and c */
} Filling;

/* The reduction axis that slides over the same elements as the pixel does, `stride` times finer. */
static int sliding_tap(const Filling *f, const Expr *operand, int64_t *stride)
{
    for (int tap = 0; tap < f->g.axes.count; tap++) {
        *stride = window_stride(f->g.ctx, operand, f->pixel, tap);
        if (f->g.axes.items[tap].is_reduction && *stride && *stride < f->g.axes.items[tap].extent)
            return tap;
    }
    return NO_AXIS;
}

static bool widen_window(Filling *f, const Contraction *c)
{
    Context *ctx = f->g.ctx;
    int64_t stride;
    const int tap = sliding_tap(f, c->a, &stride);
    if (tap == NO_AXIS)
        return false;
    const int64_t taps = f->g.axes.items[tap].extent;
    Generic wide = generic_shell(&f->g);
    Substitution s = {.from = &f->g, .to = &wide};
    substitution_keep_axes(&s);
    wide.axes.items = COPY_ARRAY(ctx, Axis, wide.axes.items, wide.axes.count);
    wide.axes.items[tap].extent += stride * (wide.axes.items[f->pixel].extent - 1);
    s.axes[tap].scale[f->pixel] = -stride;
    substitute_body(&s);
    const Expr *a = substitute(&s, c->a);
    const Expr *b =
        expr_within(&wide, s.axes[tap], taps, substitute(&s, c->b), expr_int(ctx, c->b->type, 0));
    wide.accumulators.items[0].step = expr_ternary(ctx, PRIM_MAC, c->accumulator, a, b);
    f->g = wide;
    return true;
}

/* Makes every affine function see j and c only as j * channels + c. */
static const Expr *join_lanes(Rewriter *rewriter, const Expr *expr)
{
    Filling *f = rewriter->user;
    Generic *g = &f->g;
    const AxisSet lanes = AXIS_BIT(f->pixel) | AXIS_BIT(f->channel);
    if (!(expr->axes & lanes))
        return expr;
    if (expr_is_static(g, expr)) {
        const AxisSet axes = expr->axes | lanes;
        Value *table = table_of(&f->b, g, "table", expr, axes, expr->type);
        return expr_load(g, table, table_offset(g, axes));
    }
    if (expr->kind != EXPR_WITHIN || expr->affine->scale[f->pixel] != 1 ||
        expr->affine->scale[f->channel])
        return NULL;
    const int64_t channels = g->axes.items[f->channel].extent;
    const Expr *inside = rewrite(rewriter, expr->args[0]);
    return expr_within(g, affine_add_scaled(affine_axis(f->channel), *expr->affine, channels),
                       expr->extent * channels, inside, rewrite(rewriter, expr->args[1]));
}

static bool match_narrow_layer(const Generic *g, Contraction *c)
{
    return g->axes.count < MAX_AXES / 2 && g->inputs.count <= MAX_INPUTS / 4 &&
           match_contraction(g, 1, c) && c->accumulator->type == ELEM_I32 && c->b_is_static &&
           c->lane_axis >= 1 && !(c->b->axes & AXIS_BIT(c->lane_axis - 1)) &&
           expr_is_prim(g->accumulators.items[0].step, PRIM_MAC);
}

int64_t pixels_worth_joining(const Generic *g, const Target *target)
{
    Contraction c;
    if (!target_has(target, HAS_AMPLE_MEMORY) || !match_narrow_layer(g, &c))
        return 0;
    /* Joining pixels widens the window, which costs products. Where vectors run in parts, an empty
     * half costs nothing, so only one half is filled. */
    const bool fills_half = target_has(target, RUNS_IN_PARTS) && !c.a_varies_by_lane;
    const int64_t pixels = target->lanes / (fills_half ? 2 : 1) / g->axes.items[c.lane_axis].extent;
    return pixels < 2 ? 0 : pixels;
}

bool form_joined_pixels(const Builder *b, const Generic *g, int64_t pixels, Generic *form)
{
    Contraction c;
    if (pixels < 2 || !match_narrow_layer(g, &c))
        return false;
    const int64_t row = g->axes.items[c.lane_axis - 1].extent;
    if (row <= pixels || row % pixels)
        return false;
    Filling f = {*b, generic_split_axis(g, c.lane_axis - 1, pixels), c.lane_axis, c.lane_axis + 1};
    const Expr *step = f.g.accumulators.items[0].step;
    const bool b_is_second = g->accumulators.items[0].step->args[2] == c.b;
    c.a = step->args[b_is_second ? 1 : 2];
    c.b = step->args[b_is_second ? 2 : 1];
    if (!c.a_varies_by_lane && !widen_window(&f, &c))
        return false;
    generic_rewrite(&f.g, &(Rewriter){g->ctx, join_lanes, &f, 0});
    *form = generic_collapse(&f.g, ~(AXIS_BIT(f.pixel) | AXIS_BIT(f.channel)));
    form->plan.pixels = 0;
    return form->axes.count < f.g.axes.count;
}

static void fill(Op *op, void *ctx)
{
    if (!generic_is_open(generic_properties(op)) || !generic_properties(op)->plan.pixels)
        return;
    const Generic g = generic_of(ctx, op);
    const Builder b = builder_before(ctx, op);
    Generic form;
    if (!form_joined_pixels(&b, &g, g.plan.pixels, &form))
        op_fatal(ctx, op, "cannot join %lld pixels, as its plan says", (long long)g.plan.pixels);
    generic_replace(op, &form);
}

static void run(const PassRun *run)
{
    op_walk(run->root, fill, run->ctx);
    erase_dead_ops(run->root);
}

const Pass fill_lanes_pass = {
    .name = "fill-lanes",
    .summary = "Put several pixels in a vector where an integer convolution has few channels",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_FILLED,
    .after = &split_reductions_pass,
    .run = run,
};
