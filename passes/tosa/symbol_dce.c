/* Removes the private functions that nothing public reaches. */
#include "ir/builtin.h"
#include "passes/registry.h"

typedef struct {
    Context *ctx;
    Map symbols;
    VEC(Op *) unvisited; /* a symbol's `number` says whether it is live */
} Liveness;

static void mark_live(Liveness *liveness, Op *symbol)
{
    if (!symbol || symbol->number)
        return;
    symbol->number = 1;
    VEC_PUSH(liveness->ctx, &liveness->unvisited, symbol);
}

static void mark_in_attr(Liveness *liveness, const Attr *attr)
{
    if (attr->kind == ATTR_SYMBOL)
        mark_live(liveness, map_get(&liveness->symbols, attr->string));
    for (int64_t i = 0; attr->kind == ATTR_ARRAY && i < attr->count; i++)
        mark_in_attr(liveness, attr->items[i]);
    for (int64_t i = 0; attr->kind == ATTR_DICT && i < attr->count; i++)
        mark_in_attr(liveness, attr->entries[i].value);
}

static void mark_references(Op *op, void *liveness)
{
    for (int i = 0; i < op->attrs.count; i++)
        mark_in_attr(liveness, op->attrs.items[i].value);
}

static void run(const PassRun *run)
{
    Block *body = &run->root->regions[0];
    Liveness liveness = {.ctx = run->ctx, .symbols = module_symbols(run->ctx, run->root)};
    FOR_EACH_OP (op, body) {
        op->number = 0;
        if (builtin_code(op) != BUILTIN_FUNC || !op_string_is(op, "sym_visibility", "private"))
            mark_live(&liveness, op);
    }
    mark_references(run->root, &liveness);
    while (liveness.unvisited.count) {
        Op *symbol = VEC_POP(&liveness.unvisited);
        mark_references(symbol, &liveness);
        op_walk(symbol, mark_references, &liveness);
    }
    FOR_EACH_OP (op, body)
        if (!op->number)
            op_erase(op);
    map_clear(run->ctx, &liveness.symbols);
}

const Pass symbol_dce_pass = {
    .name = "symbol-dce",
    .summary = "Remove the private functions that nothing public reaches",
    .anchor = ANCHOR_MODULE,
    .run = run,
};
