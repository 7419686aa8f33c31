/* Finds the axes of a convolution that Winograd's method suits, and checks that it stays exact. */
#include "loops/analysis/window.h"
#include "passes/contraction/operands.h"
#include "passes/strategies/winograd_layer.h"

/* How many steps of the output axis take the input as far as one tap does; 0 if they do not slide
 * together. */
static int64_t dilation_of(const Generic *g, const Contraction *c, int output, int tap)
{
    const bool may_slide = !g->axes.items[output].is_reduction && !(c->b->axes & AXIS_BIT(output));
    return may_slide ? window_stride(g->ctx, c->a, tap, output) : 0;
}

static bool find_side(WinogradLayer *layer, int d)
{
    layer->taps[d] = layer->ic - 1 - d;
    for (int a = 0; a < layer->g->axes.count && !layer->dilations[d]; a++) {
        layer->outputs[d] = a;
        layer->dilations[d] =
            layer->batch & AXIS_BIT(a) ? dilation_of(layer->g, &layer->c, a, layer->taps[d]) : 0;
    }
    layer->batch &= ~AXIS_BIT(layer->outputs[d]);
    return layer->dilations[d] && layer->dilations[d] < winograd_extent(layer, layer->outputs[d]) &&
           winograd_extent(layer, layer->taps[d]) == WINOGRAD_TAPS;
}

static bool find_axes(WinogradLayer *layer, int size)
{
    const Generic *g = layer->g;
    const Contraction *c = &layer->c;
    const AxisSet reductions = generic_reduction_axes(g);
    const int sides = count_axes(reductions) - 1;
    if (sides < 1 || sides > 2 || c->a_varies_by_lane || c->lane_axis == NO_AXIS ||
        g->axes.count + sides > MAX_AXES || c->b->axes != (reductions | AXIS_BIT(c->lane_axis)) ||
        (reductions & ~c->a->axes))
        return false;
    layer->form = winograd_form(g->ctx, c->accumulator->type, size, sides);
    layer->oc = c->lane_axis;
    layer->ic = first_axis(reductions) + sides;
    layer->batch = generic_all_axes(g) & ~c->b->axes;
    return find_side(layer, 0) && (sides == 1 || find_side(layer, 1));
}

static Range grown(Range range, int growth)
{
    return range_mul(range, (Range){-growth, growth});
}

/* Transformed integers are kept in 16 bits. */
static bool stays_exact(WinogradLayer *layer)
{
    if (layer->form->type == ELEM_F32)
        return !layer->g->needs_direct_sum;
    layer->inputs = grown(layer->c.a->range, layer->form->input_growth);
    layer->filters = grown(layer->c.b->range, layer->form->filter_growth);
    if (!range_contains(elem_range(ELEM_I16), range_union(layer->inputs, layer->filters)))
        return false;
    layer->sums = products_range(layer->g, &layer->c);
    return range_contains(winograd_exact_sums(layer->form), layer->sums);
}

static bool has_pairs_of_i16(const Target *target)
{
    for (const Instruction *const *instruction = target->instructions; *instruction; instruction++)
        if ((*instruction)->a == ELEM_I16 && (*instruction)->k == 2)
            return true;
    return false;
}

bool winograd_match(const Generic *g, const Target *target, int size, WinogradLayer *layer)
{
    *layer = (WinogradLayer){.g = g};
    if (g->stores.count != 1 || g->stores.items[0].scatter || (generic_flags(g) & EXPR_HAS_CHECK) ||
        !match_contraction(g, target->lanes, &layer->c) || !layer->c.b_is_static ||
        elem_bits(layer->c.accumulator->type) != 32 || !find_axes(layer, size))
        return false;
    layer->tile_count = generic_points(g, layer->batch);
    for (int d = 0; d < layer->form->sides; d++)
        layer->tile_count = saturating_mul(layer->tile_count, winograd_tiles_along(layer, d));
    const int64_t channels[] = {winograd_extent(layer, layer->ic),
                                winograd_extent(layer, layer->oc)};
    layer->pairs_inputs = layer->form->type == ELEM_I32 && has_pairs_of_i16(target) &&
                          channels[0] % 2 == 0 && channels[0] > target->lanes;
    const int64_t rows = max64(layer->tile_count, min64(channels[0], channels[1]));
    return saturating_mul(saturating_mul(rows, winograd_points(layer)),
                          max64(channels[0], channels[1])) <= INT32_MAX / 2 &&
           stays_exact(layer);
}
