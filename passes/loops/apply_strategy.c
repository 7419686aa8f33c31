/* Lets the chosen strategy rewrite each layer before it is scheduled. */
#include "passes/registry.h"
#include "passes/strategies/strategy.h"

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *g = generic_properties(op);
    const Strategy *strategy =
        strategy_named(run->codegen->strategy ? run->codegen->strategy : "auto");
    if (g && !g->is_scheduled && !g->group.rate && strategy && strategy->rewrite)
        strategy->rewrite(run->ctx, op, run->codegen);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit, (void *)run);
    erase_dead_ops(run->root);
}

const Pass apply_strategy_pass = {
    .name = "apply-strategy",
    .summary = "Rewrite each layer by its lowering strategy",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
