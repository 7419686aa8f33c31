#include "loops/substitute.h"

static const Expr *substitute_inside(Substitution *s, const Expr *within)
{
    if (!s->replace_load)
        return substitute(s, within->args[0]);
    /* What a load becomes may depend on its guards, so earlier answers do not hold here. */
    Substitution inner = *s;
    inner.guards = &(Border){within, s->guards};
    inner.rewriter.stamp = 0;
    return substitute(&inner, within->args[0]);
}

static const Expr *substitute_node(Rewriter *rewriter, const Expr *expr)
{
    Substitution *s = rewriter->user;
    if (!expr->affine)
        return NULL;
    const Affine affine = affine_compose(expr->affine, s->axes);
    if (expr->kind == EXPR_INDEX)
        return expr_index(s->to, affine);
    if (expr->kind == EXPR_WITHIN) {
        const Expr *inside = substitute_inside(s, expr);
        return expr_within(s->to, affine, expr->extent, inside, rewrite(rewriter, expr->args[1]));
    }
    const Expr *replacement = s->replace_load ? s->replace_load(s, expr) : NULL;
    if (replacement)
        return replacement;
    const Expr *more = rewrite(rewriter, expr->args[0]);
    return expr_load_like(s->to, s->from->inputs.items[expr->slot], affine, more, expr);
}

void substitution_keep_axes(Substitution *s)
{
    s->to->axes = s->from->axes;
    s->to->axes.capacity = s->to->axes.count;
    for (int a = 0; a < s->from->axes.count; a++)
        s->axes[a] = affine_axis(a);
}

const Expr *substitute(Substitution *s, const Expr *expr)
{
    s->rewriter = (Rewriter){s->to->ctx, substitute_node, s, s->rewriter.stamp};
    return rewrite(&s->rewriter, expr);
}

Generic generic_shell(const Generic *g)
{
    Generic shell = generic_start(g->ctx, g->name, g->sources);
    shell.layer = g->layer;
    shell.is_scheduled = g->is_scheduled;
    shell.is_threaded = g->is_threaded;
    shell.needs_direct_sum = g->needs_direct_sum;
    shell.plan = g->plan;
    shell.pace = g->pace;
    return shell;
}

void substitute_accumulators(Substitution *s)
{
    for (int i = 0; i < s->from->accumulators.count; i++) {
        Accumulator accumulator = s->from->accumulators.items[i];
        accumulator.init = substitute(s, accumulator.init);
        accumulator.step = substitute(s, accumulator.step);
        accumulator.shortcut = substitute(s, accumulator.shortcut);
        VEC_PUSH(s->to->ctx, &s->to->accumulators, accumulator);
    }
}

void substitute_body(Substitution *s)
{
    const Generic *from = s->from;
    Generic *to = s->to;
    substitute_accumulators(s);
    for (int i = 0; i < from->stores.count; i++) {
        Store store = from->stores.items[i];
        const Affine offset = affine_compose(store.offset, s->axes);
        store.offset = affine_intern(to->ctx, &offset);
        store.scatter = substitute(s, store.scatter);
        store.value = substitute(s, store.value);
        VEC_PUSH(to->ctx, &to->stores, store);
    }
    for (int i = 0; i < from->results.count; i++) {
        Result result = from->results.items[i];
        if (result.destination != NO_DESTINATION)
            result.destination = generic_input(to, from->inputs.items[result.destination]);
        VEC_PUSH(to->ctx, &to->results, result);
    }
}

Generic generic_split_axis(const Generic *g, int axis, int64_t inner)
{
    Generic split = generic_shell(g);
    Substitution s = {.from = g, .to = &split};
    for (int a = 0; a < g->axes.count; a++) {
        Axis part = g->axes.items[a];
        if (a == axis) {
            part.extent /= inner;
            part.mark = inner > 1 ? MARK_SERIAL : part.mark;
            s.axes[a] = affine_times(generic_add_axis(&split, part), inner);
            part = g->axes.items[a];
            part.extent = inner;
        }
        s.axes[a] = affine_add(s.axes[a], generic_add_axis(&split, part));
    }
    substitute_body(&s);
    return split;
}

Generic generic_rebuilt(const Generic *g)
{
    Generic tidy = generic_shell(g);
    tidy.checksum = g->checksum;
    Substitution s = {.from = g, .to = &tidy};
    substitution_keep_axes(&s);
    substitute_body(&s);
    return tidy;
}

Generic generic_with_mark(const Generic *g, int axis, Mark mark)
{
    Generic marked = generic_unshared(g);
    marked.axes.items = COPY_ARRAY(g->ctx, Axis, g->axes.items, g->axes.count);
    for (int a = 0; a < g->axes.count; a++)
        if (a == axis || g->axes.items[a].mark == mark)
            marked.axes.items[a].mark = a == axis ? mark : MARK_SERIAL;
    return marked;
}
