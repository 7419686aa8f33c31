#include "loops/analysis/contraction.h"

#include "loops/analysis/access.h"
#include "support/integer.h"

bool is_contraction(const Generic *g)
{
    if (g->accumulators.count != 1)
        return false;
    const Expr *step = g->accumulators.items[0].step;
    return (expr_is_prim(step, PRIM_MAC) || expr_is_prim(step, PRIM_DOT)) &&
           step->args[0]->kind == EXPR_ACCUMULATOR &&
           !((step->args[1]->flags | step->args[2]->flags) & EXPR_HAS_ACCUMULATOR);
}

static const Expr *operand_only_load(Context *ctx, const Expr *operand)
{
    const ExprList nodes = expr_nodes(ctx, operand);
    const Expr *load = NULL;
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->kind != EXPR_LOAD || !nodes.items[i]->axes)
            continue;
        if (load)
            return NULL;
        load = nodes.items[i];
    }
    return load;
}

/* Prefers an axis that fills its vectors, and then one along which the stores are contiguous. */
static int column_axis(const Generic *g, int lanes, AxisSet candidates)
{
    int best = NO_AXIS;
    double best_score = 0;
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (axis->is_reduction || !(candidates & AXIS_BIT(a)))
            continue;
        const double filled = (double)axis->extent / (double)round_up(axis->extent, lanes);
        const double score = filled * (g->stores.items[0].offset->scale[a] == 1 ? 2.5 : 1);
        if (score >= best_score) {
            best = a;
            best_score = score;
        }
    }
    return best;
}

bool match_contraction(const Generic *g, int lanes, Contraction *contraction)
{
    if (!is_contraction(g) || !generic_reduction_axes(g))
        return false;
    const Expr *step = g->accumulators.items[0].step;
    const Expr *x = step->args[1];
    const Expr *y = step->args[2];
    const bool x_is_static = expr_is_static(g, x);
    const bool y_is_static = expr_is_static(g, y);
    const AxisSet candidates = y_is_static ? y->axes : x_is_static ? x->axes : x->axes ^ y->axes;
    const int columns = column_axis(g, lanes, candidates);
    const int lane_axis = g->plan.instruction ? generic_marked_axis(g, MARK_LANE) : columns;
    const bool swap =
        !y_is_static && (x_is_static || (columns != NO_AXIS && (x->axes & AXIS_BIT(columns))));
    *contraction = (Contraction){.a = swap ? y : x,
                                 .b = swap ? x : y,
                                 .accumulator = step->args[0],
                                 .lane_axis = lane_axis,
                                 .b_is_static = x_is_static || y_is_static};
    contraction->a_varies_by_lane =
        lane_axis != NO_AXIS && (contraction->a->axes & AXIS_BIT(lane_axis));
    return true;
}

const Instruction *step_instruction(const Generic *g, const Target *target)
{
    if (!is_contraction(g) || g->accumulators.items[0].step->prim != PRIM_DOT)
        return &plain_mac;
    const Instruction *dot =
        g->plan.instruction ? instruction_named(target, g->plan.instruction) : NULL;
    if (!dot || !is_dot(dot))
        diag_fatal(g->ctx, NO_LOC,
                   "%s has a dot that %s lacks; give each command the same --target", g->sources,
                   target->name);
    return dot;
}

int contiguous_reduction_axis(const Generic *g, const Expr *operand)
{
    const Expr *load = operand_only_load(g->ctx, operand);
    for (int a = g->axes.count - 1; load && !load->arg_count && a >= 0; a--)
        if (g->axes.items[a].is_reduction && load->affine->scale[a] == 1)
            return a;
    return NO_AXIS;
}

int64_t contiguous_reduction_run(const Generic *g, const Expr *operand)
{
    const Expr *load = operand_only_load(g->ctx, operand);
    int64_t run = 1;
    for (int a = g->axes.count - 1; load && a >= 0; a--)
        if (g->axes.items[a].is_reduction && load->affine->scale[a] == run)
            run *= g->axes.items[a].extent;
    return run;
}
