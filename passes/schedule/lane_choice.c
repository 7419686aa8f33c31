#include "passes/schedule/lane_choice.h"

#include <math.h>

#include "loops/analysis/contraction.h"
#include "loops/analysis/table.h"
#include "passes/codegen/strided.h"
#include "passes/codegen/vectorize.h"
#include "support/integer.h"

TileBody body_of(const Generic *g, const CodegenOptions *options)
{
    TileBody body = {
        .g = g, .options = options, .steps = generic_points(g, generic_reduction_axes(g))};
    body.instruction = step_instruction(g, options->target);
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
        if (load->affine->scale[a] == load_width(load) &&
            (g->accumulators.count ? a == g->axes.count - 1 && g->axes.items[a].is_reduction
                                   : may_tile(g, a)))
            return a;
    return NO_AXIS;
}

static bool may_transpose_words(const Generic *g, const Expr *load, int axis, const Target *target)
{
    return load->depth && load->affine->scale[axis] > load->depth && !g->accumulators.count &&
           !(generic_flags(g) & EXPR_HAS_WITHIN) && target_has(target, SHUFFLES_LANES) &&
           !(load->arg_count && varies_along(load->args[0], axis));
}

static double load_cycles(const TileBody *body, const Expr *load, int axis)
{
    const Target *target = body->options->target;
    const int64_t stride = load->affine->scale[axis];
    const bool is_gather = load->arg_count && (load->args[0]->axes & AXIS_BIT(axis) ||
                                               load->args[0]->flags & EXPR_HAS_ACCUMULATOR);
    if (load_is_packed(body->g, load, body->options))
        return op_cycles(target, 1);
    if (load->depth && body->instruction->n)
        return INFINITY;
    if (load->depth && is_byte_lookup(load))
        return lane_move_cycles(target, LOOK_UP_BYTES);
    if (may_transpose_words(body->g, load, axis, target))
        return shuffled_load_cycles(target, stride, extent_of(body->g, column_axis(body->g, load)));
    if (!is_gather && stride == load_width(load))
        return op_cycles(target, 1);
    if (is_gather && may_permute_load(target, body->g->inputs.items[load->slot], load))
        return op_cycles(target, 1);
    if (is_gather && is_byte_table(body->g->inputs.items[load->slot], load))
        return lane_move_cycles(target, LOOK_UP_BYTES);
    if (!is_gather && may_shuffle_load(target, load, stride))
        return shuffled_load_cycles(target, stride, extent_of(body->g, column_axis(body->g, load)));
    if (load->depth || load->type == ELEM_F64)
        return INFINITY;
    return lane_move_cycles(target, is_gather ? GATHER : LOAD_APART);
}

/* For one vector. */
static double node_cycles(const TileBody *body, const Expr *node, int axis)
{
    const Target *target = body->options->target;
    if (!(node->axes & AXIS_BIT(axis)) && !(node->flags & EXPR_HAS_ACCUMULATOR))
        return op_cycles(target, node->kind == EXPR_LOAD);
    if (!has_vector_form(node) || (node->kind == EXPR_WITHIN && node->affine->scale[axis] &&
                                   affine_axes(node->affine) != AXIS_BIT(axis)))
        return INFINITY;
    if (node->kind == EXPR_LOAD)
        return load_cycles(body, node, axis);
    return op_cycles(target, node->kind != EXPR_ACCUMULATOR);
}

int interleaved_axis(const Generic *g, int lane_axis, const Target *target)
{
    const Store *store = &g->stores.items[0];
    if (lane_axis == NO_AXIS || !target_has(target, SHUFFLES_LANES) || g->stores.count != 1 ||
        store->depth || elem_bits(store->value->type) != 32)
        return NO_AXIS;
    for (int a = 0; a < g->axes.count; a++)
        if (store->offset->scale[a] == 1 && may_tile(g, a) &&
            g->axes.items[a].extent <= MAX_SHORT_STRIDE &&
            g->axes.items[a].extent == store->offset->scale[lane_axis] &&
            !(store->scatter && varies_along(store->scatter, a)))
            return a;
    return NO_AXIS;
}

static double store_cycles(const TileBody *body, const Store *store, int axis)
{
    const Target *target = body->options->target;
    const bool is_contiguous = store->offset->scale[axis] == store_width(store);
    if (store->value->type == ELEM_I64 ||
        ((store->depth || store->value->type == ELEM_F64) && !is_contiguous) ||
        (store->scatter && store->scatter->axes & AXIS_BIT(axis)))
        return INFINITY;
    if (interleaved_axis(body->g, axis, target) != NO_AXIS)
        return op_cycles(target, 3);
    return is_contiguous ? op_cycles(target, 1) : lane_move_cycles(target, STORE_APART);
}

double lane_cycles(const TileBody *body, int axis)
{
    const Generic *g = body->g;
    const Target *target = body->options->target;
    if (axis == NO_AXIS)
        return op_cycles(target, (double)body->step.count * (double)body->steps +
                                     body->finish.count + g->stores.count);
    if (target->lanes == 1 || !may_tile(g, axis))
        return INFINITY;
    double cycles = 0;
    for (int i = 0; i < body->step.count; i++)
        cycles += node_cycles(body, body->step.items[i], axis) * (double)body->steps;
    for (int i = 0; i < body->finish.count; i++)
        cycles += node_cycles(body, body->finish.items[i], axis);
    for (int i = 0; i < g->stores.count; i++)
        cycles += store_cycles(body, &g->stores.items[i], axis);
    const int64_t extent = g->axes.items[axis].extent;
    return cycles * (double)ceil_div(extent, target->lanes) / (double)extent;
}

int lane_axis_of(const TileBody *body)
{
    const Generic *g = body->g;
    const int planned = generic_marked_axis(g, MARK_LANE);
    if (g->plan.is_scalar)
        return NO_AXIS;
    if (planned != NO_AXIS && isfinite(lane_cycles(body, planned)))
        return planned;
    int best = NO_AXIS;
    double least = lane_cycles(body, NO_AXIS);
    for (int a = 0; a < g->axes.count; a++) {
        const double cycles = lane_cycles(body, a);
        if (cycles <= least) {
            best = a;
            least = cycles;
        }
    }
    return best;
}

bool axis_takes_lanes(const Generic *g, int axis, const CodegenOptions *options)
{
    const TileBody body = body_of(g, options);
    return isfinite(lane_cycles(&body, axis));
}

const Expr *transposed_load(const Generic *g, int lane_axis, const CodegenOptions *options)
{
    const ExprList nodes = lane_axis != NO_AXIS ? generic_nodes(g) : (ExprList){0};
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind == EXPR_LOAD && !(load->depth && g->accumulators.count) &&
            !load_is_packed(g, load, options) &&
            load->affine->scale[lane_axis] > MAX_SHORT_STRIDE * load_width(load) &&
            column_axis(g, load) != NO_AXIS)
            return load;
    }
    return NULL;
}
