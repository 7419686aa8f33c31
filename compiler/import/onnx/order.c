#include "import/onnx/order.h"

/* The states of an op, kept in its `number`. */
enum { UNSEEN, WAITING, PLACED };

/* A depth-first search. It has its own stack, since a chain of ops may be as long as the model. */
typedef struct {
    Context *ctx;
    Block *block;
    VEC(Op *) stack;
} Search;

static void push_sources(Op *user, void *state)
{
    Search *s = state;
    for (int i = user->operand_count - 1; i >= 0; i--) {
        Op *source = op_operand(user, i)->op;
        if (!source || source->parent != s->block || source->number == PLACED)
            continue;
        if (source->number == WAITING)
            op_fatal(s->ctx, source, "depends on its own result: the graph has a cycle");
        VEC_PUSH(s->ctx, &s->stack, source);
    }
}

static void place(Search *s, Op *first)
{
    VEC_PUSH(s->ctx, &s->stack, first);
    while (s->stack.count) {
        Op *op = VEC_LAST(&s->stack);
        if (op->number == UNSEEN) {
            op->number = WAITING;
            push_sources(op, s);
            op_walk(op, push_sources, s);
            continue;
        }
        if (op->number == WAITING)
            op_move(&(Builder){.ctx = s->ctx, .block = s->block}, op);
        op->number = PLACED;
        s->stack.count--;
    }
}

void put_in_order(Context *ctx, Block *block)
{
    Search search = {.ctx = ctx, .block = block};
    FOR_EACH_OP (op, block)
        op->number = UNSEEN;
    while (block->first && block->first->number == UNSEEN)
        place(&search, block->first);
}
