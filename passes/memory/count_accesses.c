/* Notes how many elements of each buffer a call reads and writes, so that plan-memory can give the
 * busiest the fastest pool. What a register tile loads once counts once, and so does the body of a
 * loop whose trips depend on data. */
#include "loops/buffer.h"
#include "loops/generic.h"
#include "loops/schedule.h"
#include "passes/registry.h"
#include "support/integer.h"

typedef struct {
    Context *ctx;
    int64_t *arguments;
} Counts;

static void add_accesses(const Counts *counts, const Value *buffer, int64_t accesses)
{
    if (!buffer->op)
        counts->arguments[buffer->index] =
            saturating_add(counts->arguments[buffer->index], accesses);
    else if (loop_code(buffer->op) == LOOP_BUFFER)
        op_set_attr(counts->ctx, buffer->op, "accesses",
                    attr_int(counts->ctx, ELEM_I64,
                             saturating_add(op_int(buffer->op, "accesses"), accesses)));
}

/* The axes that a load follows, and the loops outside the innermost of those. */
static AxisSet repeating_axes(const Generic *g, const Expr *load)
{
    AxisSet axes = load->axes;
    for (int a = 0; a < g->axes.count; a++) {
        const Mark mark = g->axes.items[a].mark;
        if (!mark_word(mark) && load->axes >> a)
            axes |= AXIS_BIT(a);
    }
    return axes;
}

static void count_in(Op *op, void *user)
{
    const Counts *counts = user;
    if (!generic_properties(op))
        return;
    const Generic g = generic_of(counts->ctx, op);
    const ExprList nodes = generic_nodes(&g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind == EXPR_LOAD)
            add_accesses(
                counts, g.inputs.items[load->slot],
                saturating_mul(generic_points(&g, repeating_axes(&g, load)), load_width(load)));
    }
    const int64_t results = generic_points(&g, generic_parallel_axes(&g));
    for (int i = 0; i < g.stores.count; i++) {
        const Store *store = &g.stores.items[i];
        add_accesses(counts, g.inputs.items[g.results.items[store->result].destination],
                     saturating_mul(results, store_width(store)));
    }
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    if (run->codegen->pools.count < 2)
        return;
    require_bufferized(ctx, run->root);
    const int count = run->root->regions[0].arguments.count;
    Counts counts = {ctx, NEW_ARRAY(ctx, int64_t, count)};
    op_walk(run->root, count_in, &counts);
    op_set_attr(ctx, run->root, "argument_accesses",
                attr_ints(ctx, ELEM_I64, count, counts.arguments));
}

const Pass count_accesses_pass = {
    .name = "count-accesses",
    .summary = "With several pools, note how busy each buffer is",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
