/* Carries the ranges of integers across tensors and accumulators, which bodies alone forget.
 *
 *     t[i] = min(max(x[i], -114), 141);    m = max over i of t[i];    u[i] = min(t[i] - m, 32767)
 * ->                                                                  u[i] = t[i] - m
 *
 * Clamps and wraps then fall away, and later passes find cheaper forms. */
#include "loops/layers.h"
#include "passes/registry.h"

typedef struct {
    Context *ctx;
    Map stored; /* from a tensor to the Range of its elements */
} Sweep;

typedef struct {
    const Sweep *sweep;
    Generic g;
    const Range *finished; /* of each accumulator, while the stores are rewritten */
    bool changed;
} Narrowing;

static const Expr *narrow_node(Rewriter *rewriter, const Expr *expr)
{
    Narrowing *n = rewriter->user;
    const Range *range = NULL;
    if (expr->kind == EXPR_LOAD && !expr->depth)
        range = map_get(&n->sweep->stored, n->g.inputs.items[expr->slot]);
    else if (expr->kind == EXPR_ACCUMULATOR && n->finished)
        range = &n->finished[expr->slot];
    if (!range || elem_is_float(expr->type) || range_contains(*range, expr->range))
        return NULL;
    n->changed = true;
    return expr_assume(rewriter->ctx, rewrite_args(rewriter, expr), *range);
}

static Range finished_range(const Generic *g, int slot)
{
    const Accumulator *accumulator = &g->accumulators.items[slot];
    const Expr *step = accumulator->step;
    const Range any = elem_is_float(step->type) ? (Range){0} : elem_range(step->type);
    if (elem_is_float(step->type) || step->kind != EXPR_PRIM || step->arg_count != 2 ||
        step->args[0]->kind != EXPR_ACCUMULATOR || step->args[0]->slot != slot)
        return any;
    const Range init = accumulator->init->range;
    const Range term = step->args[1]->range;
    if (step->prim == PRIM_MIN || step->prim == PRIM_MAX)
        return prim_range(step->prim, step->type, (Range[]){init, term});
    const int64_t steps = generic_points(g, generic_reduction_axes(g));
    const Range sum = range_add(init, range_mul(term, (Range){steps, steps}));
    const bool fits = sum.low > any.low && sum.high < any.high;
    return step->prim == PRIM_ADD && fits ? sum : any;
}

static void note_stored_range(Sweep *sweep, const Op *op)
{
    const Generic *g = generic_properties(op);
    const Store *store = &g->stores.items[0];
    if (op->result_count == 1 && g->stores.count == 1 && !store->depth && !store->scatter &&
        g->results.items[0].destination == NO_DESTINATION)
        map_put(sweep->ctx, &sweep->stored, op_result(op),
                COPY_ARRAY(sweep->ctx, Range, &store->value->range, 1));
}

static void visit(Op *op, void *user)
{
    Sweep *sweep = user;
    Context *ctx = sweep->ctx;
    if (!generic_is_open(generic_properties(op)))
        return;
    Narrowing n = {sweep, .g = generic_of(ctx, op)};
    generic_rewrite(&n.g, &(Rewriter){ctx, narrow_node, &n, 0});
    Range *finished = NEW_ARRAY(ctx, Range, n.g.accumulators.count);
    for (int i = 0; i < n.g.accumulators.count; i++)
        finished[i] = finished_range(&n.g, i);
    n.finished = finished;
    if (n.g.accumulators.count)
        generic_rewrite_finish(&n.g, &(Rewriter){ctx, narrow_node, &n, 0});
    note_stored_range(sweep, n.changed ? generic_replace(op, &n.g) : op);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit, &(Sweep){.ctx = run->ctx});
    erase_dead_ops(run->root);
    number_layers(run->ctx, run->root);
}

const Pass narrow_ranges_pass = {
    .name = "narrow-ranges",
    .summary = "Carry the ranges of integers from the generics that store them to those that load",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_FUSED,
    .run = run,
};
