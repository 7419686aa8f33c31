#include "passes/schedule/lane_choice.h"

#include <math.h>

#include "loops/analysis/contraction.h"
#include "passes/codegen/strided.h"
#include "passes/codegen/vectorize.h"
#include "support/integer.h"

TileBody body_of(const Generic *g, const CodegenOptions *options)
{
    TileBody body = {
        .g = g, .options = options, .steps = generic_points(g, generic_reduction_axes(g))};
    body.row = dot_row(g, options->target);
    uint64_t stamp = context_stamp(g->ctx);
    for (int i = 0; i < g->accumulators.count; i++)
        expr_collect(g->ctx, g->accumulators.items[i].step, stamp, &body.step);
    stamp = context_stamp(g->ctx);
    for (int i = 0; i < g->accumulators.count; i++)
        expr_collect(g->ctx, g->accumulators.items[i].init, stamp, &body.finish);
    for (int i = 0; i < g->stores.count; i++)
        expr_collect(g->ctx, g->stores.items[i].value, stamp, &body.finish);
    return body;
}

int column_axis(const Generic *g, const Expr *load)
{
    for (int a = g->axes.count - 1; a >= 0; a--)
        if (load->affine->scale[a] == 1 &&
            (g->accumulators.count ? a == g->axes.count - 1 && g->axes.items[a].is_reduction
                                   : may_tile(g, a)))
            return a;
    return NO_AXIS;
}

/* The instructions that a node takes for one vector; infinite if it cannot be widened. */
static double vector_cost(const TileBody *body, const Expr *node, int axis, int64_t lanes)
{
    const bool varies = (node->axes & AXIS_BIT(axis)) || (node->flags & EXPR_HAS_ACCUMULATOR);
    if (!varies)
        return node->kind == EXPR_LOAD;
    if (node->kind == EXPR_ACCUMULATOR && has_vector_form(node))
        return 0;
    if (!has_vector_form(node))
        return INFINITY;
    if (node->kind == EXPR_WITHIN && node->affine->scale[axis])
        return affine_axes(node->affine) == AXIS_BIT(axis) ? 1 : INFINITY;
    if (node->kind != EXPR_LOAD || load_is_packed(body->g, node, body->options))
        return 1;
    const bool is_gather = node->arg_count && (node->args[0]->axes & AXIS_BIT(axis) ||
                                               node->args[0]->flags & EXPR_HAS_ACCUMULATOR);
    if (node->depth && body->row.scalar_sums)
        return INFINITY;
    if (!is_gather && node->affine->scale[axis] == max64(node->depth, 1))
        return 1;
    if (is_gather && is_byte_table(body->g->inputs.items[node->slot], node))
        return (double)lanes / 2;
    if (!is_gather && may_shuffle_load(body->options->target, node, node->affine->scale[axis]))
        return shuffled_load_cost(body->options->target, node->affine->scale[axis],
                                  extent_of(body->g, column_axis(body->g, node)));
    /* A computed offset must first leave its lane. */
    return node->depth || node->type == ELEM_F64 ? INFINITY : (double)lanes * (is_gather ? 3 : 1);
}

static double cost_per_point(const TileBody *body, int axis, int64_t lanes)
{
    const Generic *g = body->g;
    double cost = 0;
    for (int i = 0; i < body->step.count; i++)
        cost += vector_cost(body, body->step.items[i], axis, lanes) * (double)body->steps;
    for (int i = 0; i < body->finish.count; i++)
        cost += vector_cost(body, body->finish.items[i], axis, lanes);
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        const bool is_contiguous = store->offset->scale[axis] == max64(store->depth, 1);
        if (store->value->type == ELEM_I64 ||
            ((store->depth || store->value->type == ELEM_F64) && !is_contiguous) ||
            (store->scatter && store->scatter->axes & AXIS_BIT(axis)))
            return INFINITY;
        cost += is_contiguous ? 1 : 2 * (double)lanes;
    }
    const int64_t extent = g->axes.items[axis].extent;
    return cost * (double)ceil_div(extent, lanes) / (double)extent;
}

int choose_lane_axis(const TileBody *body, int64_t lanes)
{
    const Generic *g = body->g;
    double best_cost =
        (double)body->step.count * (double)body->steps + body->finish.count + g->stores.count;
    int best = NO_AXIS;
    for (int a = 0; lanes > 1 && a < g->axes.count; a++) {
        const double cost = may_tile(g, a) ? cost_per_point(body, a, lanes) : INFINITY;
        if (cost <= best_cost) {
            best = a;
            best_cost = cost;
        }
    }
    return best;
}

bool axis_takes_lanes(const Generic *g, int axis, const CodegenOptions *options)
{
    const TileBody body = body_of(g, options);
    return may_tile(g, axis) && isfinite(cost_per_point(&body, axis, options->target->lanes));
}

const Expr *transposed_load(const Generic *g, int lane_axis, const CodegenOptions *options)
{
    const ExprList nodes = lane_axis != NO_AXIS ? generic_nodes(g) : (ExprList){0};
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind == EXPR_LOAD && !load->depth && !load_is_packed(g, load, options) &&
            load->affine->scale[lane_axis] > MAX_SHORT_STRIDE && column_axis(g, load) != NO_AXIS)
            return load;
    }
    return NULL;
}
