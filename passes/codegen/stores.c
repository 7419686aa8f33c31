#include "passes/codegen/stores.h"

/* As where a border is filled around what a producer has stored. */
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

/* A store itself rounds, or saturates where the target says so. */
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

void merge_stores(Context *ctx, const Target *target, StmtList *out, int start)
{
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
