#include "passes/codegen/vectorize.h"

#include "loops/analysis/table.h"
#include "passes/codegen/strided.h"
#include "support/integer.h"

typedef struct {
    const Widening *w;
    const Expr *guard; /* that must hold for a load to happen; or NULL */
} Scope;

static const Expr *widen_under(const Widening *w, const Expr *guard, const Expr *expr);

bool has_vector_form(const Expr *node)
{
    if (node->kind != EXPR_PRIM)
        return node->type != ELEM_I64;
    const Elem subject = node->args[prim_subject(node->prim)]->type;
    if (node->type != ELEM_F64 && subject != ELEM_F64)
        return node->type != ELEM_I64 && subject != ELEM_I64 && node->prim != PRIM_CHECK_INDEX;
    switch (node->prim) {
    case PRIM_ADD:
    case PRIM_SUB:
    case PRIM_MUL:
    case PRIM_MAC:
    case PRIM_TO_F32: return true;
    default: return node->prim == PRIM_TO_F64 && subject == ELEM_F32;
    }
}

static const Expr *splat(const Widening *w, const Expr *scalar)
{
    Context *ctx = w->g->ctx;
    if (scalar->lanes)
        return scalar;
    if (scalar->kind == EXPR_LOAD && scalar->depth && !is_byte_lookup(scalar)) {
        Expr load = *scalar;
        load.lanes = w->target->lanes;
        return expr_node(ctx, load);
    }
    return expr_node(ctx, (Expr){.kind = EXPR_SPLAT,
                                 .type = scalar->type,
                                 .lanes = 1,
                                 .range = scalar->range,
                                 .arg_count = 1,
                                 .args = {scalar}});
}

static int active_lanes(const Widening *w)
{
    const Range lanes = w->site->axes[w->lane_axis];
    return (int)(lanes.high - lanes.low + 1);
}

/* Moves the lane axis out of a node's affine function, into its `lanes` and `extent`. */
static Expr across_lanes(const Widening *w, Expr node)
{
    Affine affine = site_affine(w->site, node.affine);
    if (node.arg_count && node.args[0]->kind == EXPR_CONSTANT && !is_byte_lookup(&node)) {
        affine.constant += node.args[0]->value.i;
        node.arg_count = 0;
    }
    if (w->lane_axis != NO_AXIS) {
        node.stride = affine.scale[w->lane_axis];
        affine.constant += node.stride * w->site->axes[w->lane_axis].low;
        affine.scale[w->lane_axis] = 0;
        node.lanes = node.stride || (node.arg_count && node.args[0]->lanes) ? active_lanes(w) : 0;
    }
    node.affine = affine_intern(w->g->ctx, &affine);
    return node;
}

/* The spare lanes of a vector may read further elements of a constant, which is cheaper than a
 * partial load. */
static bool may_fill_vector(const Widening *w, const Expr *load)
{
    const Attr *constant = value_static(w->g->inputs.items[load->slot]);
    return constant && !load->arg_count && load->stride == load_width(load) &&
           affine_range(load->affine, w->site->axes).high + load->stride * w->target->lanes <=
               constant->count;
}

/* A vector reads a table of 256 bytes by the low byte of each lane, faster than it gathers. */
static Expr as_lookup(const Widening *w, Expr load)
{
    const Value *table = w->g->inputs.items[load.slot];
    const Expr *index = load.args[0];
    if (!load.arg_count || !index->lanes || load.stride || load.depth ||
        !is_byte_table(table, &load))
        return load;
    if (expr_is_prim(index, PRIM_AND) && index->args[1]->kind == EXPR_SPLAT &&
        expr_is_int(index->args[1]->args[0], BYTE_VALUES - 1))
        load.args[0] = index->args[0];
    load.flags |= EXPR_WRAPS;
    return load;
}

static const Expr *when(const Widening *w, const Expr *truth, const Expr *inside,
                        const Expr *outside)
{
    if (inside->lanes || outside->lanes) {
        outside = splat(w, outside);
        inside = splat(w, inside);
    }
    return expr_node(w->g->ctx, (Expr){.kind = EXPR_WHEN,
                                       .type = inside->type,
                                       .lanes = inside->lanes != 0,
                                       .range = range_union(inside->range, outside->range),
                                       .arg_count = 3,
                                       .args = {truth, inside, outside}});
}

/* `offset` still has the unrolled axes along which neighbouring elements are loaded too. */
static const Expr *without_gather(const Widening *w, const Expr *load, const Affine *offset)
{
    Context *ctx = w->g->ctx;
    const bool has_words_apart =
        load->depth && !w->g->accumulators.count && load->stride && load->stride != load->depth;
    if (load->lanes < 2 || !(has_words_apart || may_shuffle_load(w->target, load, load->stride)))
        return load;
    if (load->stride <= MAX_SHORT_STRIDE && !has_words_apart)
        return load_by_picking(ctx, w->target, load);
    for (int a = 0; a < MAX_AXES; a++)
        if (offset->scale[a] == load_width(load) && w->site->copies[a] >= MIN_SHARED_COLUMNS)
            return load_by_transposing(ctx, w->target, load, w->site->axes[a].low,
                                       w->site->copies[a]);
    /* No runtime function gathers words. */
    return has_words_apart ? load_by_transposing(ctx, w->target, load, 0, 1) : load;
}

static const Expr *widen_load(Rewriter *rewriter, const Scope *scope, const Expr *expr)
{
    const Widening *w = scope->w;
    Context *ctx = w->g->ctx;
    Expr node = *expr;
    node.args[0] = rewrite(rewriter, expr->args[0]);
    node = as_lookup(w, across_lanes(w, node));
    node.version = node.depth ? w->version : 0;
    if (node.lanes && may_fill_vector(w, &node))
        node.lanes = w->target->lanes;
    const Expr *load = expr_node(ctx, node);
    if (!scope->guard && !load->stride && load->arg_count && load->args[0]->lanes &&
        may_permute_load(w->target, w->g->inputs.items[load->slot], load))
        return load_by_permuting(ctx, w->target, load);
    if (!scope->guard)
        return without_gather(w, load, expr->affine);
    const int64_t harmless = min64(max64(load->range.low, 0), load->range.high);
    return when(w, scope->guard, load, expr_int(ctx, load->type, harmless));
}

static const Expr *both(Context *ctx, const Expr *a, const Expr *b)
{
    if (!a || expr_is_int(a, 1))
        return b;
    return expr_is_int(b, 1) ? a : expr_binary(ctx, PRIM_AND, a, b);
}

static const Expr *widen_within(Rewriter *rewriter, const Scope *scope, const Expr *expr)
{
    const Widening *w = scope->w;
    const Expr *fill = expr->args[1];
    const Expr *truth = scope->guard;
    for (; expr->kind == EXPR_WITHIN && expr->args[1] == fill; expr = expr->args[0])
        truth = both(w->g->ctx, truth, site_truth(w->g->ctx, w->site, expr));
    const Expr *inside = widen_under(w, truth, expr);
    const Expr *outside = rewrite(rewriter, fill);
    if (expr->kind == EXPR_LOAD && (inside->lanes || !outside->lanes))
        inside = inside->args[1];
    return when(w, truth, inside, outside);
}

/* Some processors saturate a scalar in one instruction, which C compilers seldom find. */
static Expr as_clamp(Expr node)
{
    const Expr *inner = node.args[0];
    if (node.lanes || node.type != ELEM_I32 || node.prim != PRIM_MIN ||
        node.args[1]->kind != EXPR_CONSTANT || !expr_is_prim(inner, PRIM_MAX) ||
        inner->args[1]->kind != EXPR_CONSTANT)
        return node;
    return (Expr){.kind = EXPR_PRIM,
                  .prim = PRIM_CLAMP,
                  .type = node.type,
                  .range = node.range,
                  .arg_count = 3,
                  .args = {inner->args[0], inner->args[1], node.args[1]}};
}

static const Expr *widen_prim(Rewriter *rewriter, const Widening *w, const Expr *expr)
{
    Expr node = *expr;
    for (int i = 0; i < node.arg_count; i++) {
        node.args[i] = rewrite(rewriter, expr->args[i]);
        node.lanes |= node.args[i]->lanes != 0;
    }
    for (int i = 0; node.lanes && i < node.arg_count; i++)
        node.args[i] = splat(w, node.args[i]);
    return expr_node(w->g->ctx, as_clamp(node));
}

static const Expr *widen_node(Rewriter *rewriter, const Expr *expr)
{
    const Scope *scope = rewriter->user;
    switch (expr->kind) {
    case EXPR_ACCUMULATOR: return scope->w->accumulators[expr->slot];
    case EXPR_INDEX: return expr_node(rewriter->ctx, across_lanes(scope->w, *expr));
    case EXPR_LOAD: return widen_load(rewriter, scope, expr);
    case EXPR_WITHIN: return widen_within(rewriter, scope, expr);
    case EXPR_PRIM: return widen_prim(rewriter, scope->w, expr);
    default: return expr;
    }
}

static const Expr *widen_under(const Widening *w, const Expr *guard, const Expr *expr)
{
    return rewrite(&(Rewriter){w->g->ctx, widen_node, &(Scope){w, guard}, 0}, expr);
}

const Expr *widen(const Widening *w, const Expr *expr)
{
    /* Without a guard, a load may also fetch what the tile's other copies need, so their axes stay
     * open. */
    Site site = *w->site;
    for (int a = 0; w->lane_axis != NO_AXIS && expr && a < w->g->axes.count; a++)
        if (site.copies[a] >= MIN_SHARED_COLUMNS && !(expr->flags & EXPR_HAS_WITHIN))
            site.open |= AXIS_BIT(a);
    return widen_under(w, NULL, site_expr(w->g->ctx, &site, expr));
}

/* The unrolled reduction axis along which a step's term reads one whole vector in each lane; or
 * NO_AXIS. */
static int axis_of_whole_rows(const Widening *w, const Expr *step)
{
    const Expr *load = step->args[1];
    if (w->lane_axis == NO_AXIS || active_lanes(w) < 2 || !is_reorderable_step(step) ||
        load->kind != EXPR_LOAD ||
        !may_shuffle_load(w->target, load, load->affine->scale[w->lane_axis]))
        return NO_AXIS;
    for (int a = 0; a < w->g->axes.count; a++)
        if (w->g->axes.items[a].is_reduction && load->affine->scale[a] == 1 &&
            w->site->copies[a] == w->target->lanes)
            return load->arg_count && load->args[0]->axes & (AXIS_BIT(a) | AXIS_BIT(w->lane_axis))
                       ? NO_AXIS
                       : a;
    return NO_AXIS;
}

/* Whether a scalar's steps along the last axis are unrolled, and read whole vectors. */
static bool folds_vectors(const Widening *w, const Expr *step)
{
    const int last = w->g->axes.count - 1;
    return w->lane_axis == NO_AXIS && last >= 0 && w->g->axes.items[last].is_reduction &&
           is_reorderable_step(step) &&
           may_fold_vectors(w->target, step->args[1], last, w->site->copies[last]);
}

static const Expr *folded_step(const Widening *w, const Expr *step)
{
    const int last = w->g->axes.count - 1;
    const Expr *sum = widen(w, step->args[0]);
    if (w->site->axes[last].low > 0)
        return sum;
    const Expr *terms = fold_vectors(w->g->ctx, w->target, step->prim, widen(w, step->args[1]),
                                     w->site->copies[last]);
    return expr_binary(w->g->ctx, step->prim, sum, terms);
}

const Expr *widen_step(const Widening *w, const Expr *step)
{
    Context *ctx = w->g->ctx;
    if (folds_vectors(w, step))
        return folded_step(w, step);
    const int axis = axis_of_whole_rows(w, step);
    if (axis == NO_AXIS)
        return widen_fully(w, step);
    const Expr *sum = widen_fully(w, step->args[0]);
    if (w->site->axes[axis].low > 0)
        return sum;
    Expr load = *step->args[1];
    load.args[0] = widen(w, load.args[0]);
    const Expr *rows =
        combine_rows(ctx, w->target, step->prim, expr_node(ctx, across_lanes(w, load)));
    return expr_node(ctx, prim_node(step->prim, (const Expr *[]){sum, rows}));
}

const Expr *widen_fully(const Widening *w, const Expr *expr)
{
    return w->lane_axis == NO_AXIS ? widen(w, expr) : splat(w, widen(w, expr));
}

const Expr *widen_address(const Widening *w, const Store *store)
{
    const Result *result = &w->g->results.items[store->result];
    const Affine offset = site_affine(w->site, store->offset);
    const Expr node = {.kind = EXPR_LOAD,
                       .type = store->value->type,
                       .storage = result->type->elem,
                       .slot = result->destination,
                       .depth = store->depth,
                       .affine = &offset,
                       .arg_count = store->scatter != NULL,
                       .args = {widen(w, store->scatter)}};
    return expr_node(w->g->ctx, across_lanes(w, node));
}
