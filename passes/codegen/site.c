#include "passes/codegen/site.h"

#include <stdlib.h>

#include "support/integer.h"

Affine site_affine(const Site *site, const Affine *affine)
{
    Affine placed = *affine;
    for (int a = 0; a < MAX_AXES; a++) {
        if (placed.scale[a] && !(site->open & AXIS_BIT(a)) &&
            site->axes[a].low == site->axes[a].high) {
            placed.constant += placed.scale[a] * site->axes[a].low;
            placed.scale[a] = 0;
        }
    }
    return placed;
}

static const Expr *site_node(Rewriter *rewriter, const Expr *expr)
{
    const Site *site = rewriter->user;
    if (!expr->axes)
        return expr;
    if (!expr->affine)
        return NULL;
    const Affine affine = site_affine(site, expr->affine);
    const Range range = affine_range(&affine, site->axes);
    if (expr->kind == EXPR_WITHIN && range_contains((Range){0, expr->extent - 1}, range))
        return rewrite(rewriter, expr->args[0]);
    if (expr->kind == EXPR_WITHIN && (range.high < 0 || range.low >= expr->extent))
        return rewrite(rewriter, expr->args[1]);
    if (expr->kind == EXPR_INDEX && range.low == range.high)
        return expr_int(rewriter->ctx, ELEM_I32, range.low);

    Expr node = *expr;
    for (int i = 0; i < expr->arg_count; i++)
        node.args[i] = rewrite(rewriter, expr->args[i]);
    if (expr->kind == EXPR_WITHIN && node.args[0] == node.args[1])
        return node.args[0];
    if (expr->kind == EXPR_INDEX)
        node.range = range;
    node.affine = affine_intern(rewriter->ctx, &affine);
    return expr_node(rewriter->ctx, node);
}

const Expr *site_expr(Context *ctx, const Site *site, const Expr *expr)
{
    return rewrite(&(Rewriter){ctx, site_node, (void *)site, 0}, expr);
}

Generic site_body(const Site *site, const Generic *g)
{
    Generic body = generic_unshared(g);
    generic_rewrite(&body, &(Rewriter){g->ctx, site_node, (void *)site, 0});
    return body;
}

const Expr *site_truth(Context *ctx, const Site *site, const Expr *within)
{
    const Expr *index =
        site_expr(ctx, site,
                  expr_node(ctx, (Expr){.kind = EXPR_INDEX,
                                        .type = ELEM_I32,
                                        .affine = within->affine,
                                        .range = affine_range(within->affine, site->axes)}));
    const Expr *has_begun = expr_binary(ctx, PRIM_LE, expr_int(ctx, ELEM_I32, 0), index);
    const Expr *goes_on = expr_with_int(ctx, PRIM_LT, index, within->extent);
    if (has_begun->kind == EXPR_CONSTANT)
        return has_begun->value.i ? goes_on : has_begun;
    if (goes_on->kind == EXPR_CONSTANT)
        return goes_on->value.i ? has_begun : goes_on;
    return expr_binary(ctx, PRIM_AND, has_begun, goes_on);
}

static int compare_cuts(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a;
    const int64_t y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* The first position on the far side of scale * position + rest == 0. */
static int64_t crossing(int64_t scale, int64_t rest)
{
    return scale > 0 ? ceil_div(-rest, scale) : floor_div(rest, -scale) + 1;
}

Segments site_segments(const Site *site, const Generic *body, int axis)
{
    Context *ctx = body->ctx;
    const Range whole = site->axes[axis];
    const ExprList nodes =
        generic_flags(body) & EXPR_HAS_WITHIN ? generic_nodes(body) : (ExprList){0};
    VEC(int64_t) cuts = {0};
    VEC_PUSH(ctx, &cuts, whole.high + 1);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *guard = nodes.items[i];
        if (guard->kind != EXPR_WITHIN || !guard->affine->scale[axis])
            continue;
        Affine others = *guard->affine;
        others.scale[axis] = 0;
        const Range rest = affine_range(&others, site->axes);
        const int64_t edges[] = {rest.low, rest.high, rest.low - guard->extent,
                                 rest.high - guard->extent};
        for (int e = 0; e < COUNT_OF(edges); e++)
            VEC_PUSH(ctx, &cuts, crossing(guard->affine->scale[axis], edges[e]));
    }
    qsort(cuts.items, (size_t)cuts.count, sizeof(int64_t), compare_cuts);
    Segments segments = {0};
    int64_t start = whole.low;
    for (int i = 0; i < cuts.count && start <= whole.high; i++) {
        if (cuts.items[i] > start) {
            VEC_PUSH(ctx, &segments, (Range){start, cuts.items[i] - 1});
            start = cuts.items[i];
        }
    }
    return segments;
}

bool is_guarded_along(const Generic *body, int axis)
{
    const ExprList nodes =
        generic_flags(body) & EXPR_HAS_WITHIN ? generic_nodes(body) : (ExprList){0};
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->kind == EXPR_WITHIN && nodes.items[i]->affine->scale[axis])
            return true;
    return false;
}
