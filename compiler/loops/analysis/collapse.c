#include "loops/analysis/collapse.h"

#include "loops/substitute.h"

typedef struct {
    const Generic *g;
    int outer, inner;
} Pair;

static bool is_contiguous(const Pair *pair, const Affine *affine)
{
    const int64_t extent = pair->g->axes.items[pair->inner].extent;
    return affine->scale[pair->outer] == affine->scale[pair->inner] * extent;
}

/* A guard on the outer axis can be restated over the merged one: 0 <= x + c < n is the same as 0 <=
 * (x + c) * extent + inner < n * extent. That is not done in a reduction, where the guard would cut
 * through every register tile. Nor is it done for a long store of words, which would test it for
 * each element of a word. */
static bool can_refine_guard(const Pair *pair, const Expr *node)
{
    enum { LONG_AXIS = 48 };
    const bool has_long_words = pair->g->stores.count && pair->g->stores.items[0].depth &&
                                pair->g->axes.items[pair->inner].extent >= LONG_AXIS;
    return node->kind == EXPR_WITHIN && !pair->g->accumulators.count && !has_long_words &&
           affine_axes(node->affine) == AXIS_BIT(pair->outer) &&
           node->affine->scale[pair->outer] == 1;
}

static bool can_merge(const Pair *pair, const ExprList *nodes)
{
    const Generic *g = pair->g;
    if (g->axes.items[pair->outer].is_reduction != g->axes.items[pair->inner].is_reduction ||
        generic_points(g, AXIS_BIT(pair->outer) | AXIS_BIT(pair->inner)) > INT32_MAX)
        return false;
    for (int i = 0; i < g->stores.count; i++)
        if (!is_contiguous(pair, g->stores.items[i].offset))
            return false;
    for (int i = 0; i < nodes->count; i++) {
        const Expr *node = nodes->items[i];
        if (node->affine && !is_contiguous(pair, node->affine) && !can_refine_guard(pair, node))
            return false;
    }
    return true;
}

static const Expr *refine_guard(Rewriter *rewriter, const Expr *node)
{
    const Pair *pair = rewriter->user;
    if (!can_refine_guard(pair, node))
        return NULL;
    const int64_t extent = pair->g->axes.items[pair->inner].extent;
    const Expr *inside = rewrite(rewriter, node->args[0]);
    return expr_within(pair->g, affine_add_scaled(affine_axis(pair->inner), *node->affine, extent),
                       node->extent * extent, inside, rewrite(rewriter, node->args[1]));
}

static const char *merged_name(const Generic *g, const Axis *outer, const Axis *inner)
{
    if (inner->is_reduction)
        return "k";
    return outer == g->axes.items ? "i" : "j";
}

/* Every affine function now depends on outer * extent + inner alone, so the merged axis can stand
 * for `inner` and 0 for `outer`. */
static Generic merge(const Pair *pair)
{
    Generic refined = generic_unshared(pair->g);
    generic_rewrite(&refined, &(Rewriter){refined.ctx, refine_guard, (void *)pair, 0});
    Generic merged = generic_shell(&refined);
    Substitution s = {.from = &refined, .to = &merged};
    const Axis *outer = &refined.axes.items[pair->outer];
    for (int a = 0; a < refined.axes.count; a++) {
        Axis axis = refined.axes.items[a];
        if (a == pair->inner) {
            axis.name = merged_name(&refined, outer, &axis);
            axis.extent *= outer->extent;
            axis.mark = axis.mark ? axis.mark : outer->mark;
        }
        if (a != pair->outer)
            s.axes[a] = generic_add_axis(&merged, axis);
    }
    substitute_body(&s);
    return merged;
}

/* Reductions keep their order, so only neighbours merge. */
Generic generic_collapse(const Generic *g, AxisSet keep)
{
    Generic collapsed = *g;
    ExprList nodes = {0};
    for (int inner = g->axes.count - 1; inner > 0; inner--) {
        const Pair pair = {&collapsed, inner - 1, inner};
        const Mark mark = g->axes.items[pair.outer].mark;
        if (keep & (AXIS_BIT(pair.outer) | AXIS_BIT(inner)) || mark == MARK_SHARED ||
            mark == MARK_BAND)
            continue;
        if (!nodes.count)
            nodes = generic_nodes(&collapsed);
        if (can_merge(&pair, &nodes)) {
            collapsed = merge(&pair);
            nodes.count = 0;
        }
    }
    return collapsed;
}
