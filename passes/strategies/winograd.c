/* Winograd's F(2,3) and F(4,3), and what they cost. */
#include <math.h>

#include "passes/contraction/methods.h"
#include "passes/strategies/strategy.h"
#include "passes/strategies/winograd_layer.h"
#include "support/integer.h"

/* A vector that is partly filled takes longer to load and store than a full one. */
static double transformed_lanes(int64_t channels, int lanes)
{
    return (double)(round_up(channels, lanes) + (channels % lanes ? lanes : 0));
}

static double estimate_size(const Generic *g, const Setting *setting, int size)
{
    const Target *target = setting->target;
    WinogradLayer layer;
    if (!winograd_match(g, target, size, &layer))
        return INFINITY;
    const double points = winograd_area(layer.form, layer.form->span);
    const double tiles = (double)layer.tile_count;
    const int64_t ic = g->axes.items[layer.ic].extent;
    const int64_t oc = g->axes.items[layer.oc].extent;
    const double weights = points * (double)(ic * oc);
    const bool is_integer = layer.form->type == ELEM_I32;
    const Elem stored = find_decoding(g, layer.c.b).storage;
    const double direct_bytes =
        (double)generic_points(g, layer.c.b->axes) * stored_weight_bytes(stored);
    /* In f32 the direct weights stay too, for the tiles that need them. */
    const Product product = {.is_integer = is_integer,
                             .products = tiles * weights,
                             .weights = weights,
                             .run = ic,
                             .least_bytes = is_integer ? direct_bytes : 0,
                             .is_compressed = !is_integer && stored != ELEM_F32};
    /* To copy, load, transform and store one value of a tile, in multiply-accumulates. */
    const double transform_cost = layer.form->type == ELEM_F32 ? 3.5 : 2 + size / 2.0;
    const double values =
        tiles * points *
        (transformed_lanes(ic, target->lanes) + transformed_lanes(oc, target->lanes));
    return cheapest_product_cycles(setting, product, layer.inputs, layer.filters) +
           op_cycles(target, values * transform_cost / target->lanes);
}

static bool rewrite_size(Context *ctx, Op *op, const CodegenOptions *options, int size)
{
    const Generic g = generic_of(ctx, op);
    WinogradLayer layer;
    const bool matches = winograd_match(&g, options->target, size, &layer);
    if (matches)
        winograd_replace(op, &layer);
    return matches;
}

static double estimate_2(const Generic *g, const Setting *setting)
{
    return estimate_size(g, setting, 2);
}

static double estimate_4(const Generic *g, const Setting *setting)
{
    return estimate_size(g, setting, 4);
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
    /* The method is asked for, so its bytes have no price. */
    Target target = *options->target;
    Costs costs = *target.costs;
    costs.weight_byte = 0;
    target.costs = &costs;
    const Setting alone = {.target = &target};
    return rewrite_size(ctx, op, options, estimate_4(&g, &alone) < estimate_2(&g, &alone) ? 4 : 2);
}

const Strategy winograd_strategy = {
    .name = "winograd",
    .summary = "F(2,3) or F(4,3) for windows of 3 or 3x3, whichever is cheaper",
    .rewrite = rewrite_either,
};

const Strategy winograd2_strategy = {
    .name = "winograd-2",
    .summary = "F(2,3) for windows of 3 or 3x3",
    .rewrite = rewrite_2,
    .estimate = estimate_2,
};

const Strategy winograd4_strategy = {
    .name = "winograd-4",
    .summary = "F(4,3) for windows of 3 or 3x3",
    .rewrite = rewrite_4,
    .estimate = estimate_4,
};
