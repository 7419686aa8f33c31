/* IF and WHILE. */
#include "ir/builtin.h"
#include "passes/frontend/control.h"
#include "passes/tflite/rules.h"

static Value **lower_branch(const Layer *l, const Builder *b, bool is_then)
{
    return lower_subgraph(l, b, is_then ? "then_subgraph" : "else_subgraph",
                          l->op->operand_count - 1, l->in + 1, l->op->result_count);
}

/* A condition on shapes is known by now. Only its branch is lowered, since the other need not fit
 * those shapes. */
Value *tfl_if(const Layer *l)
{
    const Attr *known = value_constant(l->in[0]);
    if (known && known->count == 1)
        return give_layer_results(l, lower_branch(l, l->b, dense_at(known, 0).i));
    Branch *branches = NEW_ARRAY(l->ctx, Branch, 2);
    for (int r = 0; r < 2; r++) {
        const Builder b = builder_at_end(l->ctx, &branches[r].block, l->b->loc);
        branches[r].results = lower_branch(l, &b, r == 0);
    }
    return give_layer_results(
        l, make_branches(l->b, l->in[0], &branches[0], &branches[1], l->op->result_count));
}

/* The places of the operands that the body changes. The others stay outside the loop, so that
 * weights, shapes and handles are still known in it. */
typedef VEC(int) Places;

static Places changing_places(const Layer *l)
{
    const Block *body = &subgraph_of(l, "body_subgraph")->regions[0];
    Places places = {0};
    for (int i = 0; i < l->op->operand_count; i++)
        if (i >= body->arguments.count || i >= body->last->operand_count ||
            op_operand(body->last, i) != body->arguments.items[i])
            VEC_PUSH(l->ctx, &places, i);
    return places;
}

static Value **picked(const Layer *l, const Places *places, Value *const *all)
{
    Value **values = NEW_ARRAY(l->ctx, Value *, places->count);
    for (int i = 0; i < places->count; i++)
        values[i] = all[places->items[i]];
    return values;
}

static Value **operands_with(const Layer *l, const Places *places, Value *const *changed)
{
    Value **values = COPY_ARRAY(l->ctx, Value *, l->in, l->op->operand_count);
    for (int i = 0; i < places->count; i++)
        values[places->items[i]] = changed[i];
    return values;
}

Value *tfl_while(const Layer *l)
{
    const int count = l->op->operand_count;
    if (l->op->result_count != count)
        layer_fail(l, "has %d operands, but %d results", count, l->op->result_count);
    for (int i = 0; i < count; i++)
        if (!l->in[i])
            layer_fail(l, "leaves out its operand #%d", i);
    const Places places = changing_places(l);
    WhileLoop loop = begin_while(l->b, places.count, picked(l, &places, l->in));
    Value **tested = operands_with(l, &places, loop.tested);
    Value *condition = lower_subgraph(l, &loop.test, "cond_subgraph", count, tested, 1)[0];
    Value **carried = operands_with(l, &places, loop.carried);
    loop.carried =
        picked(l, &places, lower_subgraph(l, &loop.body, "body_subgraph", count, carried, count));
    return give_layer_results(l, operands_with(l, &places, end_while(&loop, condition)));
}
