/* Winograd's F(m, 3) for f32 convolutions with 3x3 windows and unit strides, as three generics:
 *
 *     v[tile, point, ic] = the input tile, transformed
 *     p[tile, point, oc] = sum_ic v[tile, point, ic] * u[point, oc, ic]      u is made at compile
 * time y[tile's outputs, oc] = finish(p, transformed back)
 *
 * A tile of m x m outputs then costs (m + 2)^2 products instead of 9 m^2. TOSA allows this where
 * local_bound is false. */
#include <math.h>

#include "loops/access.h"
#include "loops/contraction.h"
#include "loops/staging.h"
#include "loops/table.h"
#include "passes/strategies/strategy.h"
#include "passes/strategies/winograd_transforms.h"
#include "support/integer.h"
#include "support/text.h"

typedef struct {
    Contraction c;
    int outputs[2], taps[2]; /* axes: oh and ow, kh and kw */
    int ic, oc;
    AxisSet batch;
} Convolution;

typedef struct {
    Builder b;
    const Generic *g;
    Convolution conv;
    int size, span; /* a tile's outputs and inputs along a side */
} Plan;

/* The axes of a generic that runs over tiles. */
typedef struct {
    Affine original[MAX_AXES]; /* the convolution's batch and output axes, at the tile's corner */
    Affine number;
    int64_t count;
} Tiles;

static int sliding_partner(const Generic *g, const Contraction *c, int tap)
{
    const ExprList nodes = expr_nodes(g->ctx, c->a);
    for (int a = 0; a < g->axes.count; a++) {
        bool slides = !g->axes.items[a].is_reduction && (c->a->axes & ~c->b->axes & AXIS_BIT(a));
        for (int i = 0; slides && i < nodes.count; i++)
            slides = !nodes.items[i]->affine ||
                     nodes.items[i]->affine->scale[a] == nodes.items[i]->affine->scale[tap];
        if (slides)
            return a;
    }
    return NO_AXIS;
}

static bool match(const Generic *g, const Target *target, Convolution *conv)
{
    const AxisSet reductions = generic_reduction_axes(g);
    Contraction *c = &conv->c;
    if (g->needs_direct_sum || __builtin_popcount(reductions) != 3 || g->stores.count != 1 ||
        g->stores.items[0].scatter || !match_contraction(g, target->lanes, c) || !c->b_is_static ||
        c->a_varies_by_lane || c->lane_axis == NO_AXIS || c->accumulator->type != ELEM_F32 ||
        (generic_flags(g) & EXPR_HAS_CHECK) || c->b->axes != (reductions | AXIS_BIT(c->lane_axis)))
        return false;
    conv->oc = c->lane_axis;
    conv->ic = __builtin_ctz(reductions) + 2;
    conv->batch = generic_all_axes(g) & ~c->b->axes;
    for (int d = 0; d < 2; d++) {
        conv->taps[d] = conv->ic - 2 + d;
        conv->outputs[d] = sliding_partner(g, c, conv->taps[d]);
        if (g->axes.items[conv->taps[d]].extent != WINOGRAD_TAPS || conv->outputs[d] == NO_AXIS)
            return false;
        conv->batch &= ~AXIS_BIT(conv->outputs[d]);
    }
    return conv->outputs[0] != conv->outputs[1] && !(reductions & ~c->a->axes);
}

static int64_t extent_of(const Plan *plan, int axis)
{
    return plan->g->axes.items[axis].extent;
}

static int64_t tiles_along(const Plan *plan, int d)
{
    return ceil_div(extent_of(plan, plan->conv.outputs[d]), plan->size);
}

static int64_t tile_count(const Plan *plan)
{
    return generic_points(plan->g, plan->conv.batch) * tiles_along(plan, 0) * tiles_along(plan, 1);
}

static Generic start_part(const Plan *plan, const char *name, Tiles *tiles)
{
    static const char *const tile_names[] = {"th", "tw"};
    Generic part = generic_start(plan->g->ctx, name, plan->g->sources);
    part.layer = plan->g->layer;
    *tiles = (Tiles){.count = tile_count(plan)};
    for (int a = 0; a < plan->g->axes.count; a++) {
        if (plan->conv.batch & AXIS_BIT(a)) {
            tiles->original[a] = generic_add_axis(&part, plan->g->axes.items[a]);
            tiles->number =
                affine_add_scaled(tiles->original[a], tiles->number, extent_of(plan, a));
        }
    }
    for (int d = 0; d < 2; d++) {
        const Affine tile = parallel_axis(&part, tile_names[d], tiles_along(plan, d));
        tiles->original[plan->conv.outputs[d]] = affine_times(tile, plan->size);
        tiles->number = affine_add_scaled(tile, tiles->number, tiles_along(plan, d));
    }
    return part;
}

static const Type *transformed_type(const Plan *plan, int channel_axis)
{
    const int64_t dims[] = {tile_count(plan), (int64_t)plan->span * plan->span,
                            extent_of(plan, channel_axis)};
    return type_tensor(plan->g->ctx, ELEM_F32, 3, dims);
}

static Affine transformed_offset(const Type *type, const Tiles *tiles, Affine point, Affine channel)
{
    return affine_offset(type, (Affine[]){tiles->number, point, channel});
}

/* The convolution's axes, with the outputs rounded up to whole tiles. */
static Generic whole_tiles(const Plan *plan)
{
    Generic whole = generic_shell(plan->g);
    for (int a = 0; a < plan->g->axes.count; a++)
        generic_add_axis(&whole, plan->g->axes.items[a]);
    for (int d = 0; d < 2; d++)
        whole.axes.items[plan->conv.outputs[d]].extent = tiles_along(plan, d) * plan->size;
    return whole;
}

static Staged padded_input(const Plan *plan)
{
    const Convolution *conv = &plan->conv;
    Generic whole = whole_tiles(plan);
    whole.inputs = plan->g->inputs;
    const Expr *input = conv->c.a;
    for (int d = 0; d < 2; d++)
        input = expr_within(&whole,
                            affine_add(affine_axis(conv->outputs[d]), affine_axis(conv->taps[d])),
                            extent_of(plan, conv->outputs[d]) + WINOGRAD_TAPS - 1, input,
                            expr_float(whole.ctx, ELEM_F32, 0));
    return stage_operand(&plan->b, &whole, input,
                         (StagingPlan){.storage = ELEM_F32, .inner_axis = conv->ic});
}

static Value *transform_input(const Plan *plan)
{
    const Convolution *conv = &plan->conv;
    const Staged input = padded_input(plan);
    Tiles tiles;
    Generic g = start_part(plan, "winograd_in", &tiles);
    const Affine ic = tiles.original[conv->ic] = parallel_axis(&g, "ic", extent_of(plan, conv->ic));
    const Affine corner = affine_compose(&input.offset, tiles.original);
    WinogradTile tile;
    for (int y = 0; y < plan->span; y++)
        for (int x = 0; x < plan->span; x++)
            tile[y][x] =
                expr_load(&g, input.tensor,
                          affine_plus(corner, y * input.offset.scale[conv->outputs[0]] +
                                                  x * input.offset.scale[conv->outputs[1]]));
    winograd_input(g.ctx, plan->size, tile);
    const Type *type = transformed_type(plan, conv->ic);
    const int result = generic_result(&g, type);
    for (int point = 0; point < plan->span * plan->span; point++)
        generic_store(&g, result, transformed_offset(type, &tiles, affine_constant(point), ic),
                      tile[point / plan->span][point % plan->span]);
    return op_result(generic_emit(&plan->b, &g));
}

/* As [oc][point][ic]; NULL if a weight is not finite, which the transform would spread. */
static Value *transform_weights(const Plan *plan)
{
    Context *ctx = plan->g->ctx;
    const int64_t filters = extent_of(plan, plan->conv.oc);
    const int64_t channels = extent_of(plan, plan->conv.ic);
    const int64_t points = (int64_t)plan->span * plan->span;
    float *weights = table_evaluate(plan->g, plan->conv.c.b, plan->conv.c.b->axes, ELEM_F32);
    bool is_finite = true;
    for (int64_t i = 0; i < generic_points(plan->g, plan->conv.c.b->axes); i++)
        is_finite &= isfinite(weights[i]) != 0;
    float *transformed = is_finite ? NEW_ARRAY(ctx, float, filters *points *channels) : NULL;
    for (int64_t oc = 0; transformed && oc < filters; oc++)
        for (int64_t ic = 0; ic < channels; ic++)
            winograd_filter(plan->size,
                            weights + oc * WINOGRAD_TAPS * WINOGRAD_TAPS * channels + ic,
                            transformed + oc * points * channels + ic, channels);
    heap_free(ctx, weights);
    return transformed ? table_constant(&plan->b, "weights", ELEM_F32, filters * points * channels,
                                        transformed)
                       : NULL;
}

static Value *multiply(const Plan *plan, Value *input, Value *weights)
{
    Context *ctx = plan->g->ctx;
    Tiles tiles;
    Generic g = start_part(plan, "winograd", &tiles);
    const Affine point = parallel_axis(&g, "point", (int64_t)plan->span * plan->span);
    const Affine oc = parallel_axis(&g, "oc", extent_of(plan, plan->conv.oc));
    const Affine ic = reduction_axis(&g, "ic", extent_of(plan, plan->conv.ic));
    const Expr *v = expr_load(&g, input, transformed_offset(input->type, &tiles, point, ic));
    const Expr *u = expr_load(&g, weights, affine_offset(input->type, (Affine[]){oc, point, ic}));
    const Expr *sum = generic_accumulator(&g, expr_float(ctx, ELEM_F32, 0));
    generic_step(&g, sum, expr_ternary(ctx, PRIM_MAC, sum, v, u));
    const Type *type = transformed_type(plan, plan->conv.oc);
    generic_store(&g, generic_result(&g, type), transformed_offset(type, &tiles, point, oc), sum);
    return op_result(generic_emit(&plan->b, &g));
}

static const Expr *replace_sum(Rewriter *rewriter, const Expr *expr)
{
    return expr->kind == EXPR_ACCUMULATOR ? rewriter->user : NULL;
}

/* Has `s->to` do what the convolution did with a finished sum of products. */
static void finish(Substitution *s, const Expr *sum)
{
    Context *ctx = s->to->ctx;
    const Store *store = &s->from->stores.items[0];
    const Expr *init = substitute(s, s->from->accumulators.items[0].init);
    if (init != expr_float(ctx, ELEM_F32, 0))
        sum = expr_binary(ctx, PRIM_ADD, sum, init);
    if (!s->to->results.count) {
        const Result *result = &s->from->results.items[0];
        if (result->destination == NO_DESTINATION)
            generic_result(s->to, result->type);
        else
            generic_update(s->to, s->from->inputs.items[result->destination]);
    }
    const Expr *value = substitute(s, store->value);
    generic_store(s->to, 0, affine_compose(store->offset, s->axes),
                  rewrite(&(Rewriter){ctx, replace_sum, (void *)sum, 0}, value));
}

/* Tiles that overhang the result go to a larger tensor, from which a fourth generic finishes. */
static Generic finish_cropped(const Plan *plan, const Generic *transform, const Affine *offset)
{
    Value *sums = op_result(generic_emit(&plan->b, transform));
    Generic g = generic_shell(plan->g);
    Substitution s = {.from = plan->g, .to = &g};
    for (int a = 0; a < plan->conv.taps[0]; a++)
        s.axes[a] = generic_add_axis(&g, plan->g->axes.items[a]);
    finish(&s, expr_load(&g, sums, affine_compose(offset, s.axes)));
    return g;
}

static Generic transform_output(const Plan *plan, Value *products)
{
    const Convolution *conv = &plan->conv;
    Tiles tiles;
    Generic g = start_part(plan, "winograd_out", &tiles);
    const Affine oc = tiles.original[conv->oc] = parallel_axis(&g, "oc", extent_of(plan, conv->oc));
    WinogradTile tile;
    for (int point = 0; point < plan->span * plan->span; point++)
        tile[point / plan->span][point % plan->span] = expr_load(
            &g, products, transformed_offset(products->type, &tiles, affine_constant(point), oc));
    winograd_output(g.ctx, plan->size, tile);

    const Generic whole = whole_tiles(plan);
    const AxisSet parallel = AXIS_BIT(conv->taps[0]) - 1;
    const Affine padded_offset = table_offset(&whole, parallel);
    const bool overhangs = generic_points(&whole, parallel) > generic_points(plan->g, parallel);
    if (overhangs)
        generic_result(&g, type_tensor_1d(g.ctx, ELEM_F32, generic_points(&whole, parallel)));
    for (int output = 0; output < plan->size * plan->size; output++) {
        const int at[] = {output / plan->size, output % plan->size};
        Substitution s = {.from = plan->g, .to = &g};
        memcpy(s.axes, tiles.original, sizeof s.axes);
        for (int d = 0; d < 2; d++)
            s.axes[conv->outputs[d]].constant += at[d];
        if (overhangs)
            generic_store(&g, 0, affine_compose(&padded_offset, s.axes), tile[at[0]][at[1]]);
        else
            finish(&s, tile[at[0]][at[1]]);
    }
    return overhangs ? finish_cropped(plan, &g, &padded_offset) : g;
}

static bool plan_for(const Generic *g, const Target *target, int size, Plan *plan)
{
    *plan = (Plan){.g = g, .size = size, .span = size + WINOGRAD_TAPS - 1};
    if (!match(g, target, &plan->conv))
        return false;
    const int64_t channels[] = {extent_of(plan, plan->conv.ic), extent_of(plan, plan->conv.oc)};
    const int64_t rows = max64(tile_count(plan), min64(channels[0], channels[1]));
    return saturating_mul(rows * plan->span * plan->span, max64(channels[0], channels[1])) <=
           INT32_MAX / 2;
}

static double estimate_size(const Generic *g, const Target *target, int size)
{
    /* To copy, load, transform and store one value of a tile, in vectors. */
    const double transform_cycles = 2.5 + size;
    Plan plan;
    if (!plan_for(g, target, size, &plan))
        return INFINITY;
    const double points = plan.span * plan.span;
    const double tiles = (double)tile_count(&plan);
    const int64_t ic = extent_of(&plan, plan.conv.ic);
    const int64_t oc = extent_of(&plan, plan.conv.oc);
    const double weights = points * (double)(ic * oc);
    const double values =
        tiles * points * (double)(round_up(ic, target->lanes) + round_up(oc, target->lanes));
    return contraction_cycles(tiles * weights, weights * sizeof(float), target) +
           contraction_cycles(values * transform_cycles, 0, target);
}

static bool rewrite_size(Context *ctx, Op *op, const CodegenOptions *options, int size)
{
    const Generic g = generic_of(ctx, op);
    Plan plan;
    if (!plan_for(&g, options->target, size, &plan))
        return false;
    plan.b = builder_before(ctx, op);
    Value *weights = transform_weights(&plan);
    if (!weights)
        return false;
    Value *input = transform_input(&plan);
    const Generic output = transform_output(&plan, multiply(&plan, input, weights));
    generic_replace(op, &output);
    return true;
}

static double estimate_2(const Generic *g, const Target *target)
{
    return estimate_size(g, target, 2);
}

static double estimate_4(const Generic *g, const Target *target)
{
    return estimate_size(g, target, 4);
}

static bool rewrite_2(Context *ctx, Op *op, const CodegenOptions *options)
{
    return rewrite_size(ctx, op, options, 2);
}

static bool rewrite_4(Context *ctx, Op *op, const CodegenOptions *options)
{
    return rewrite_size(ctx, op, options, 4);
}

static bool rewrite_either(Context *ctx, Op *op, const CodegenOptions *options)
{
    const Generic g = generic_of(ctx, op);
    return rewrite_size(ctx, op, options,
                        estimate_4(&g, options->target) < estimate_2(&g, options->target) ? 4 : 2);
}

const Strategy winograd_strategy = {
    .name = "winograd",
    .summary = "F(2,3) or F(4,3) for 3x3 convolutions in f32, whichever is cheaper",
    .rewrite = rewrite_either,
};

const Strategy winograd2_strategy = {
    .name = "winograd-2",
    .summary = "F(2,3) for 3x3 convolutions in f32",
    .rewrite = rewrite_2,
    .estimate = estimate_2,
};

const Strategy winograd4_strategy = {
    .name = "winograd-4",
    .summary = "F(4,3) for 3x3 convolutions in f32",
    .rewrite = rewrite_4,
    .estimate = estimate_4,
};
