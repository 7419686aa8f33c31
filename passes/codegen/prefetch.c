#include "passes/codegen/prefetch.h"

#include "loops/analysis/weights.h"
#include "loops/schedule.h"
#include "support/integer.h"

enum { MOST_LINES = 16 }; /* of weights, in one trip */

/* An offset past the end must still fit 32 bits. */
static bool leaves_room(const Type *type)
{
    return type_count(type) < INT32_MAX / 4;
}

static bool spreads_stores(const Generic *g, const Target *target)
{
    enum { FAR_BYTES = 4 * CACHE_LINE_BYTES, FOLLOWED_ROWS = 16 };
    const Type *type = g->results.items[0].type;
    const int64_t first_cache = target->costs->caches[0].bytes;
    if (g->accumulators.count || g->results.count != 1 || !target->costs->overlaps ||
        type_bytes(type) <= first_cache || !leaves_room(type))
        return false;
    int64_t rows = g->stores.count;
    bool is_square = false;
    for (int a = g->axes.count - 1; a >= 0; a--) {
        const int64_t bytes = abs64(g->stores.items[0].offset->scale[a]) * elem_bytes(type->elem);
        const Mark mark = g->axes.items[a].mark;
        if (mark == MARK_LANE ? bytes > (int64_t)sizeof(int32_t)
                              : bytes < FAR_BYTES && mark != MARK_UNROLL)
            return is_square && rows >= FOLLOWED_ROWS;
        is_square |= mark == MARK_UNROLL && bytes >= FAR_BYTES;
        rows *= bytes < FAR_BYTES ? 1 : g->axes.items[a].extent;
    }
    return false;
}

void prefetch_stores(const Generic *g, const Target *target, StmtList *out, int start)
{
    if (!spreads_stores(g, target))
        return;
    const int end = out->count;
    for (int i = start; i < end; i++) {
        Expr address = *out->items[i]->address;
        if (out->items[i]->kind != STMT_STORE || !address.lanes ||
            (address.arg_count && address.args[0]->lanes))
            continue;
        /* The last line that the next vector may touch, whatever its alignment. */
        const Affine next =
            affine_plus(*address.affine, (2 * CACHE_LINE_BYTES - 1) / elem_bytes(address.storage));
        address.affine = affine_intern(g->ctx, &next);
        address.lanes = 0;
        stmt_add(g->ctx, out, (Stmt){STMT_PREFETCH, .address = expr_node(g->ctx, address)}, NULL,
                 NULL);
    }
}

/* The processor keeps up by itself with a single pass over weights in a cache. Weights that stay in
 * the second cache for many sweeps wait only in the first. */
static bool is_worth_fetching(const Generic *g, const Expr *weights, AxisSet inside,
                              AxisSet outside, const Setting *setting)
{
    enum { MANY_SWEEPS = 8 };
    const Cache *caches = setting->target->costs->caches;
    const Type *type = g->inputs.items[weights->slot]->type;
    const bool is_single_pass = generic_points(g, inside & ~weights->axes) == 1;
    return setting->model_weight_bytes > caches[is_single_pass ? CACHE_LEVELS - 1 : 1].bytes &&
           leaves_room(type) &&
           (type_bytes(type) > caches[1].bytes / 2 ||
            generic_points(g, outside & ~weights->axes) < MANY_SWEEPS);
}

Lookahead plan_lookahead(const Generic *g, const Setting *setting)
{
    const Lookahead none = {.axis = NO_AXIS};
    const Expr *weights = largest_weights(g);
    AxisSet loops = 0;
    for (int a = 0; a < g->axes.count; a++)
        loops |= mark_word(g->axes.items[a].mark) ? 0 : AXIS_BIT(a);
    if (!weights || !setting->target->costs->overlaps || !(loops & generic_reduction_axes(g)) ||
        !(loops & generic_parallel_axes(g) & weights->axes))
        return none;
    const int blocks = last_axis(loops & generic_parallel_axes(g) & weights->axes);
    const AxisSet outside = AXIS_BIT(blocks + 1) - 1;
    const AxisSet inside = loops & ~outside;
    const int64_t block = weights->affine->scale[blocks];
    const int64_t bytes = elem_bytes(weights->storage);
    int64_t share = ceil_div(block, generic_points(g, inside));
    Lookahead ahead = {last_axis(inside), weights->slot,
                       affine_constant(weights->affine->constant + block),
                       ceil_div(share * bytes, CACHE_LINE_BYTES)};
    if (!is_worth_fetching(g, weights, inside, outside, setting) || ahead.lines > MOST_LINES ||
        block * bytes > setting->target->costs->caches[1].bytes)
        return none;
    for (int a = ahead.axis; a >= 0; a--) {
        if (outside & AXIS_BIT(a))
            ahead.offset.scale[a] = weights->affine->scale[a];
        if (inside & AXIS_BIT(a)) {
            ahead.offset.scale[a] = share;
            share *= g->axes.items[a].extent;
        }
    }
    return ahead;
}

void prefetch_weights(const Generic *g, const Lookahead *ahead, const Site *site, StmtList *out)
{
    const Elem storage = g->inputs.items[ahead->slot]->type->elem;
    for (int64_t line = 0; line < ahead->lines; line++) {
        const Affine offset = affine_plus(site_affine(site, &ahead->offset),
                                          line * CACHE_LINE_BYTES / elem_bytes(storage));
        const Expr address = {.kind = EXPR_LOAD,
                              .type = compute_type(storage),
                              .storage = storage,
                              .slot = ahead->slot,
                              .affine = affine_intern(g->ctx, &offset)};
        stmt_add(g->ctx, out, (Stmt){STMT_PREFETCH, .address = expr_node(g->ctx, address)}, NULL,
                 NULL);
    }
}
