#include "passes/entry/cut.h"

#include <string.h>

#include "ir/builtin.h"
#include "support/spelling.h"
#include "support/text.h"
#include "support/words.h"

typedef struct {
    Suggestion suggestion;
    Value *found;
} Search;

static void offer(Search *search, const char *name, Value *value)
{
    if (!name)
        return;
    suggestion_offer(&search->suggestion, name);
    if (strcmp(name, search->suggestion.typed) == 0)
        search->found = value;
}

/* A layer may be several ops, of which the last gives its result. */
static Value *tensor_named(Context *ctx, const Op *func, const char *name)
{
    const Block *body = &func->regions[0];
    Search search = {.suggestion = {.typed = name}};
    FOR_EACH_OP (op, body)
        if (op->result_count && op->loc.origin)
            offer(&search, op->loc.origin->layer, op_result(op));
    FOR_EACH_OP (op, body)
        for (int i = 0; i < op->result_count; i++)
            offer(&search, value_name(&op->results[i]), &op->results[i]);
    for (int i = 0; i < body->last->operand_count; i++)
        offer(&search, func_result_name(func, i), op_operand(body->last, i));
    for (int i = 0; i < body->arguments.count; i++)
        offer(&search, func_argument_name(func, i), body->arguments.items[i]);
    const char *nearest = search.suggestion.nearest;
    if (!search.found)
        diag_fatal(ctx, func->loc, "--stop-at: the model has no tensor %s outside its subgraphs%s",
                   quoted_name(ctx, name),
                   nearest ? format_string(ctx, "; did you mean %s?", quoted_name(ctx, nearest))
                           : "");
    return search.found;
}

/* Whether an op can go. One without results is there for its effect, and one with a subgraph may
 * hold such ops, so both stay unless they are known to be pure. */
static bool is_needless(const Op *op)
{
    bool has_subgraph = op->region_count;
    for (int i = 0; i < op->attrs.count; i++)
        has_subgraph |= op->attrs.items[i].value->kind == ATTR_SYMBOL;
    for (int i = 0; i < op->result_count; i++)
        if (op->results[i].uses)
            return false;
    return op_is_pure(op) || (op->result_count && !has_subgraph);
}

void cut_at(Context *ctx, Op *func, const char *names)
{
    VEC(Value *) results = {0};
    VEC(const Attr *) ports = {0};
    const Words wanted = split_at_commas(ctx, names);
    for (int i = 0; i < wanted.count; i++) {
        const NamedAttr name = {PORT_NAME_ATTR, attr_string(ctx, wanted.items[i])};
        VEC_PUSH(ctx, &results, tensor_named(ctx, func, wanted.items[i]));
        VEC_PUSH(ctx, &ports, attr_dict(ctx, NULL, 1, &name));
    }
    Op *last = func->regions[0].last;
    op_set_operands(ctx, last, results.count, results.items);
    op_set_attr(ctx, func, "res_attrs", attr_array(ctx, ports.count, ports.items));
    func_update_type(ctx, func);
    for (Op *op = last->previous, *previous; op; op = previous) {
        previous = op->previous;
        if (is_needless(op))
            op_erase(op);
    }
}
