/* Has an elementwise generic write over the tensor that it alone reads.
 *
 *     y[i] = f(t[i])      ->      t[i] = f(t[i])
 *
 * That halves what it keeps in the caches. It leaves out the members of groups, which use rings. */
#include "loops/analysis/access.h"
#include "loops/group.h"
#include "passes/registry.h"

static bool is_spare(const Op *reader, const Value *tensor)
{
    return (loop_code(tensor->op) == LOOP_GENERIC || loop_code(tensor->op) == LOOP_GROUP) &&
           tensor->op->parent == reader->parent && value_has_one_use(tensor) &&
           tensor->type == op_result(reader)->type;
}

static void visit(Op *op, void *ctx)
{
    if (!generic_only_store(generic_properties(op)))
        return;
    Generic g = generic_of(ctx, op);
    for (int slot = 0; slot < g.inputs.count; slot++) {
        if (is_spare(op, g.inputs.items[slot]) && reads_only_what_it_stores(&g, slot)) {
            g.results.items[0].destination = slot;
            generic_replace(op, &g);
            return;
        }
    }
}

static void run(const PassRun *run)
{
    if (may_reshape_results(run->codegen))
        op_walk(run->root, visit, run->ctx);
}

const Pass compute_in_place_pass = {
    .name = "compute-in-place",
    .summary = "Let an elementwise generic write over the tensor that it alone reads",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_PADDED,
    .run = run,
};
