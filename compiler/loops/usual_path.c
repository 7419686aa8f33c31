#include "loops/usual_path.h"

static const Expr *take_shortcut(Rewriter *rewriter, const Expr *expr)
{
    const Generic *g = rewriter->user;
    return expr->kind == EXPR_ACCUMULATOR ? g->accumulators.items[expr->slot].shortcut : NULL;
}

static bool selects_by_word(const Expr *expr)
{
    if (!expr_is_prim(expr, PRIM_SELECT))
        return false;
    const Expr *word = expr->args[0];
    return word->kind == EXPR_LOAD && word->storage == ELEM_I32 && !word->axes && !word->arg_count;
}

bool generic_is_forked(const Generic *g)
{
    return g->stores.count == 1 && selects_by_word(g->stores.items[0].value);
}

const Expr *generic_word_of_sums(const Generic *g)
{
    const Expr *init = g->accumulators.count == 1 ? g->accumulators.items[0].init : NULL;
    return init && selects_by_word(init) ? init->args[0] : NULL;
}

Generic generic_with_word(const Generic *g, const Expr *value)
{
    Generic copy = generic_unshared(g);
    Rewriter rewriter = rewriter_replacing(g->ctx, generic_word_of_sums(g), value);
    generic_rewrite(&copy, &rewriter);
    return copy;
}

Generic generic_branch(const Generic *g, bool is_usual)
{
    Generic branch = generic_unshared(g);
    branch.stores.items[0].value = g->stores.items[0].value->args[is_usual ? 1 : 2];
    return branch;
}

Generic generic_usual_path(const Generic *g)
{
    if (generic_word_of_sums(g)) {
        const Generic usual = generic_with_word(g, expr_int(g->ctx, ELEM_I32, 1));
        return generic_usual_path(&usual);
    }
    if (generic_is_forked(g))
        return generic_branch(g, true);
    if (!generic_has_shortcuts(g))
        return *g;
    Generic usual = generic_unshared(g);
    generic_rewrite_finish(&usual, &(Rewriter){g->ctx, take_shortcut, (void *)g, 0});
    usual.accumulators.count = 0;
    while (usual.axes.count && VEC_LAST(&usual.axes).is_reduction)
        usual.axes.count--;
    return usual;
}
