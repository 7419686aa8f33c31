#include "passes/contraction/retype.h"

#include "loops/analysis/access.h"

enum { MAX_READERS = 8 };

typedef struct {
    Generic *g;
    int slot;
    Value *retyped;
    int64_t shift;
} Reading;

static bool makes_one_fresh_result(const Generic *g)
{
    return generic_is_open(g) && g->results.count == 1 &&
           g->results.items[0].destination == NO_DESTINATION && !g->stores.items[0].depth;
}

static bool loads_single_elements(const Generic *g, int slot)
{
    if (!generic_is_open(g) || generic_updates(g, slot))
        return false;
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (node->kind == EXPR_LOAD && node->slot == slot && (node->depth || node->arg_count))
            return false;
    }
    return true;
}

static bool costs_no_more(const Value *tensor, Elem storage)
{
    return !elem_is_float(storage) && elem_bytes(storage) == elem_bytes(tensor->type->elem);
}

static bool suits_other_readers(const Value *tensor, const Op *reader, Elem storage)
{
    int count = 0;
    FOR_EACH_USE (use, tensor) {
        if (use->user != reader &&
            (++count > MAX_READERS || !costs_no_more(tensor, storage) ||
             !loads_single_elements(generic_properties(use->user), operand_index(use))))
            return false;
    }
    return true;
}

static const Expr *retyped_load(Generic *g, Value *retyped, const Expr *load, int64_t shift)
{
    return expr_load_like(g, retyped, *load->affine, NULL,
                          &(Expr){.range = range_add(load->range, (Range){shift, shift})});
}

static const Expr *undo_shift(Rewriter *rewriter, const Expr *expr)
{
    const Reading *r = rewriter->user;
    if (expr->kind != EXPR_LOAD || expr->slot != r->slot)
        return NULL;
    const Expr *load = retyped_load(r->g, r->retyped, expr, r->shift);
    return expr_with_int(rewriter->ctx, PRIM_SUB, load, r->shift);
}

/* Changes the op in place, since a running walk may visit it next. */
static void read_retyped(Context *ctx, Op *op, int slot, Value *retyped, int64_t shift)
{
    op_set_operand(op, slot, retyped);
    Generic g = generic_of(ctx, op);
    generic_rewrite(&g, &(Rewriter){ctx, undo_shift, &(Reading){&g, slot, retyped, shift}, 0});
    g.inputs.count = 0;
    op->properties = COPY_ARRAY(ctx, Generic, &g, 1);
}

static Value *emit_retyped(Context *ctx, Value *tensor, int64_t shift, Elem storage)
{
    Generic producer = generic_of(ctx, tensor->op);
    for (int i = 0; i < producer.stores.count; i++) {
        const Expr **value = &producer.stores.items[i].value;
        *value =
            expr_convert(ctx, expr_with_int(ctx, PRIM_ADD, *value, shift), compute_type(storage));
    }
    producer.results.items[0].type = type_with_elem(ctx, tensor->type, storage);
    const Builder b = builder_before(ctx, tensor->op);
    return op_result(generic_emit(&b, &producer));
}

static Value *retype_tensor(Context *ctx, Value *tensor, const Op *reader, int64_t shift,
                            Elem storage)
{
    if (!makes_one_fresh_result(generic_properties(tensor->op)) ||
        !suits_other_readers(tensor, reader, storage))
        return NULL;
    Value *retyped = emit_retyped(ctx, tensor, shift, storage);
    VEC(const Use *) others = {0};
    FOR_EACH_USE (use, tensor)
        if (use->user != reader)
            VEC_PUSH(ctx, &others, use);
    for (int i = 0; i < others.count; i++) {
        Op *op = others.items[i]->user;
        read_retyped(ctx, op, (int)(others.items[i] - op->operands), retyped, shift);
    }
    return retyped;
}

const Expr *load_retyped(Generic *g, const Op *op, const Expr *load, int64_t shift, Elem storage)
{
    Value *tensor = g->inputs.items[load->slot];
    bool is_read_again = false;
    for (int i = 0; i < g->stores.count; i++)
        is_read_again |= g->stores.items[i].value->inputs >> load->slot & 1;
    if (g->inputs.count == MAX_INPUTS || !loads_single_elements(g, load->slot) ||
        (is_read_again && !costs_no_more(tensor, storage)))
        return NULL;
    Value *retyped = retype_tensor(g->ctx, tensor, op, shift, storage);
    if (!retyped)
        return NULL;
    Reading reading = {g, load->slot, retyped, shift};
    generic_rewrite_finish(g, &(Rewriter){g->ctx, undo_shift, &reading, 0});
    return retyped_load(g, retyped, load, shift);
}
