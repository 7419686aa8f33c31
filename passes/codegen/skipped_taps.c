#include "passes/codegen/skipped_taps.h"

static bool changes_nothing(const Accumulator *sum, const Expr *fill)
{
    const Prim prim = sum->step->prim;
    if (fill->kind != EXPR_CONSTANT)
        return false;
    if (prim == PRIM_MAC || prim == PRIM_ADD)
        return elem_is_float(fill->type) ? fill->value.f == 0 : fill->value.i == 0;
    return prim != PRIM_MUL && fill == sum->init;
}

/* Whether the guard runs through no register tile, and depends on one loop around it and one
 * inside. */
static bool guards_whole_steps(const Generic *g, const Expr *guard)
{
    const AxisSet axes = affine_axes(guard->affine);
    const AxisSet reductions = generic_reduction_axes(g);
    for (int a = 0; a < g->axes.count; a++)
        if ((axes & ~reductions & AXIS_BIT(a)) &&
            (g->axes.items[a].mark == MARK_UNROLL || g->axes.items[a].mark == MARK_LANE))
            return false;
    return reductions && (axes & ~reductions) && (axes & reductions) == (reductions & -reductions);
}

/* Whether the guard runs along adjacent elements. Those may be loaded as one vector, which would
 * reach into the padding if the body lost its guard. */
static bool guards_neighbours(Context *ctx, const Expr *guard)
{
    const ExprList nodes = expr_nodes(ctx, guard);
    for (int i = 0; i < nodes.count; i++)
        for (int a = 0; nodes.items[i]->kind == EXPR_LOAD && a < MAX_AXES; a++)
            if (guard->affine->scale[a] && nodes.items[i]->affine->scale[a] == 1)
                return true;
    return false;
}

const Expr *take_row_guard(Generic *body)
{
    if (body->accumulators.count != 1 || generic_has_shortcuts(body))
        return NULL;
    const Accumulator *sum = &body->accumulators.items[0];
    const Expr *step = sum->step;
    const bool is_product = expr_is_prim(step, PRIM_MAC) && step->args[0]->kind == EXPR_ACCUMULATOR;
    if (!is_product && !is_reorderable_step(step))
        return NULL;
    for (const Expr *guard = step->args[1];
         guard->kind == EXPR_WITHIN && changes_nothing(sum, guard->args[1]);
         guard = guard->args[0]) {
        if (guards_whole_steps(body, guard) && !guards_neighbours(body->ctx, guard)) {
            Rewriter unguarded = rewriter_replacing(body->ctx, guard, guard->args[0]);
            *body = generic_unshared(body);
            body->accumulators.items[0].step = rewrite(&unguarded, step);
            return guard;
        }
    }
    return NULL;
}
