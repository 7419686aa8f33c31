/* An example strategy: a contraction stores its raw sums, and a second nest finishes them. Racing
 * it against `direct` shows what fusing the bias, rescale and clamp into the tile is worth.
 *
 *     y[i] = finish(sum over k)      ->      sums[i] = sum over k;  y[i] = finish(sums[i])
 */
#include "loops/analysis/contraction.h"
#include "loops/substitute.h"
#include "passes/strategies/strategy.h"

static const Expr *replace_sum(Rewriter *rewriter, const Expr *expr)
{
    return expr->kind == EXPR_ACCUMULATOR ? rewriter->user : NULL;
}

static bool finish_late(Context *ctx, Op *op, const CodegenOptions *options)
{
    Generic g = generic_of(ctx, op);
    Contraction c;
    if (!match_contraction(&g, options->target->lanes, &c))
        return false;

    /* The sums lie in the order of the parallel axes. */
    const AxisSet parallel = generic_all_axes(&g) & ~generic_reduction_axes(&g);
    Affine place = {0};
    for (int a = 0; a < g.axes.count; a++)
        if (parallel & AXIS_BIT(a))
            place = affine_add_scaled(affine_axis(a), place, g.axes.items[a].extent);

    /* The first nest is the layer with another result. */
    Generic first = generic_unshared(&g);
    first.results.count = first.stores.count = 0;
    const Type *type = type_tensor_1d(ctx, c.accumulator->type, generic_points(&g, parallel));
    generic_store(&first, generic_result(&first, type), place, c.accumulator);
    first = generic_rebuilt(&first);
    const Builder b = builder_before(ctx, op);
    Value *sums = op_result(generic_emit(&b, &first));

    /* The second reads the sums where the layer read its accumulator, and has no reductions. */
    Rewriter rewriter = {ctx, replace_sum, (void *)expr_load(&g, sums, place), 0};
    g.accumulators.count = 0;
    generic_rewrite(&g, &rewriter);
    Generic second = generic_shell(&g);
    Substitution s = {.from = &g, .to = &second};
    for (int a = 0; a < g.axes.count; a++)
        if (parallel & AXIS_BIT(a))
            s.axes[a] = generic_add_axis(&second, g.axes.items[a]);
    substitute_body(&s);
    generic_replace(op, &second);
    return true;
}

const Strategy late_finish_strategy = {
    .name = "late-finish",
    .summary = "Raw sums first, and their finish in a nest of its own",
    .rewrite = finish_late,
};
