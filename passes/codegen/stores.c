#include "passes/codegen/stores.h"

#include "passes/codegen/strided.h"
#include "support/integer.h"

/* Whether a store would write back what is there, as where a border is filled around what a
 * producer has stored. */
static bool is_in_place(const Expr *address, const Expr *value)
{
    return value->kind == EXPR_LOAD && value->slot == address->slot &&
           value->affine == address->affine && value->args[0] == address->args[0] &&
           value->lanes == address->lanes && value->stride == address->stride;
}

static void add_block(Context *ctx, const Expr *address, const Expr *value, int64_t count,
                      StmtList *out)
{
    if (is_in_place(address, value))
        return;
    if (value->kind != EXPR_WHEN) {
        const StmtKind kind = value->kind == EXPR_LOAD && value->lanes ? STMT_COPY : STMT_FILL;
        stmt_add(ctx, out, (Stmt){kind, .count = count, .address = address},
                 value->kind == EXPR_SPLAT ? value->args[0] : value, NULL);
        return;
    }
    const Expr *truths[] = {value->args[0], expr_with_int(ctx, PRIM_EQ, value->args[0], 0)};
    for (int side = 0; side < 2; side++) {
        Stmt *branch = stmt_add(ctx, out, (Stmt){.kind = STMT_BLOCK}, truths[side], NULL);
        add_block(ctx, address, value->args[side + 1], count, &branch->body);
        out->count -= !branch->body.count;
    }
}

static bool narrows_by_saturation(const Target *target, const Expr *address)
{
    const Elem storage = address->storage;
    return target_has(target, STORES_SATURATE) && address->lanes && address->stride == 1 &&
           !address->depth && (storage == ELEM_I8 || storage == ELEM_U8 || storage == ELEM_I16);
}

/* Leaves out the rounding that a store does anyway, and the clamp where the target's stores
 * saturate. */
static const Expr *without_narrowing(Context *ctx, const Target *target, const Expr *address,
                                     const Expr *value)
{
    const Elem storage = address->storage;
    if (elem_is_float(storage) && value->arg_count == 1 &&
        value == expr_narrow(ctx, value->args[0], storage) && value->args[0]->type == value->type)
        return value->args[0];
    if (!narrows_by_saturation(target, address))
        return value;
    if (expr_is_prim(value, PRIM_MAX) && expr_is_int(value->args[1], elem_min(storage)))
        return value->args[0];
    if (!expr_is_prim(value, PRIM_MIN) || value->args[1]->kind != EXPR_CONSTANT)
        return value;
    const Expr *inner = without_narrowing(ctx, target, address, value->args[0]);
    return expr_is_int(value->args[1], elem_max(storage))
               ? inner
               : expr_binary(ctx, PRIM_MIN, inner, value->args[1]);
}

static bool continues(const Stmt *store, const Expr *address, int lanes)
{
    const Expr *start = store->address;
    const Affine expected = affine_plus(*start->affine, (int64_t)store->values.count * lanes);
    return start->slot == address->slot && start->args[0] == address->args[0] &&
           start->lanes == lanes && address->lanes == lanes &&
           affine_equal(address->affine, &expected);
}

/* The store from `start` on whose lanes lie `distance` after those of `first`; or NULL. */
static Stmt *neighbour_of(const StmtList *list, int start, const Expr *first, int distance)
{
    const Affine expected = affine_plus(*first->affine, distance);
    for (int i = start; i < list->count; i++) {
        const Expr *address = list->items[i]->address;
        if (address && address->slot == first->slot && address->args[0] == first->args[0] &&
            address->lanes == first->lanes && address->stride == first->stride &&
            affine_equal(address->affine, &expected))
            return list->items[i];
    }
    return NULL;
}

/* Turns the stores that fill each other's gaps into stores of whole vectors, in `whole`. */
static bool interleave_from(Context *ctx, const Target *target, const StmtList *list, int start,
                            StmtList *whole)
{
    const Expr *first = list->items[start]->address;
    Stmt *stores[MAX_SHORT_STRIDE];
    const Expr *values[MAX_SHORT_STRIDE];
    const int count = (int)first->stride;
    if (first->lanes < 2 || first->depth || first->stride < 2 || first->stride > MAX_SHORT_STRIDE ||
        elem_bits(first->type) != 32)
        return false;
    for (int i = 0; i < count; i++) {
        stores[i] = neighbour_of(list, start, first, i);
        if (!stores[i])
            return false;
        values[i] = stores[i]->values.items[0];
    }
    for (int n = 0; n * target->lanes < count * first->lanes; n++) {
        Expr address = *first;
        const Affine offset = affine_plus(*first->affine, (int64_t)n * target->lanes);
        address.affine = affine_intern(ctx, &offset);
        address.stride = 1;
        address.lanes = (int)min64(count * first->lanes - n * target->lanes, target->lanes);
        stmt_add(ctx, whole, (Stmt){STMT_STORE, .address = expr_node(ctx, address)},
                 interleaved(ctx, values, count, n), NULL);
    }
    for (int i = 0; i < count; i++)
        stores[i]->address = NULL;
    return true;
}

static void interleave_stores(Context *ctx, const Target *target, StmtList *out, int start)
{
    StmtList stores = {0};
    for (int i = start; i < out->count; i++)
        if (out->items[i]->address && !interleave_from(ctx, target, out, i, &stores))
            VEC_PUSH(ctx, &stores, out->items[i]);
    out->count = start;
    for (int i = 0; i < stores.count; i++)
        VEC_PUSH(ctx, out, stores.items[i]);
}

void merge_stores(Context *ctx, const Target *target, StmtList *out, int start)
{
    if (target_has(target, SHUFFLES_LANES))
        interleave_stores(ctx, target, out, start);
    for (int width = 1; width < target->store_width; width *= 2) {
        int kept = start;
        for (int i = start; i < out->count; i++) {
            Stmt *store = out->items[i];
            Stmt *previous = kept > start ? out->items[kept - 1] : NULL;
            if (previous && previous->values.count == width && store->values.count == width &&
                narrows_by_saturation(target, store->address) &&
                width * elem_bytes(store->address->storage) < 4 &&
                continues(previous, store->address, target->lanes)) {
                for (int v = 0; v < width; v++)
                    VEC_PUSH(ctx, &previous->values, store->values.items[v]);
            } else {
                out->items[kept++] = store;
            }
        }
        out->count = kept;
    }
}

void add_stores(const Widening *w, bool is_block, StmtList *out)
{
    Context *ctx = w->g->ctx;
    for (int i = 0; i < w->g->stores.count; i++) {
        const Store *store = &w->g->stores.items[i];
        const Expr *address = widen_address(w, store);
        if (is_block && address->lanes)
            add_block(ctx, address, widen(w, store->value), address->lanes, out);
        else if (!(store->value->inputs >> address->slot & 1) ||
                 !is_in_place(address, widen(w, store->value)))
            stmt_add(ctx, out, (Stmt){STMT_STORE, .address = address},
                     widen_fully(w, without_narrowing(ctx, w->target, address, store->value)),
                     NULL);
    }
}
