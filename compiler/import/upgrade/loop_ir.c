#include "import/upgrade/loop_ir.h"

#include <stddef.h>

#include "loops/group.h"
#include "support/text.h"

const Field read_generic_fields[] = {
    {"last", FIELD_BOOL, .offset = offsetof(ReadGeneric, ends_group)},
    {.more = generic_fields},
};

static bool is_loose_member(const Op *op)
{
    return generic_properties(op) && generic_properties(op)->pace.rate && !group_of(op);
}

static bool writes(const Op *member, const Value *tensor)
{
    const Generic *g = generic_properties(member);
    for (int slot = 0; slot < member->operand_count; slot++)
        if (op_operand(member, slot) == tensor && generic_updates(g, slot))
            return true;
    return tensor->op == member;
}

typedef struct {
    const Op *op;
    Generic g;
} Member;

/* For a ring that holds one row, version 1 did not say which row a load reads. It is the one
 * that the producer wrote last. */
static const Expr *name_row(Rewriter *rewriter, const Expr *load)
{
    Member *consumer = rewriter->user;
    if (load->kind != EXPR_LOAD || load->arg_count)
        return NULL;
    Generic *g = &consumer->g;
    Value *ring = g->inputs.items[load->slot];
    const Op *producer = consumer->op->previous;
    while (producer && !writes(producer, ring))
        producer = producer->previous;
    const int64_t ahead = producer ? generic_properties(producer)->pace.lead - g->pace.lead : 0;
    if (!ahead || ring->type->rank != 2 || !g->axes.count)
        return NULL;
    const Expr *row = expr_index(g, affine_plus(affine_axis(0), ahead));
    const Expr *position = expr_with_int(g->ctx, PRIM_MUL, expr_with_int(g->ctx, PRIM_REM, row, 1),
                                         ring->type->dims[1]);
    return expr_load_like(g, ring, *load->affine, position, load);
}

static void name_rows(Op *member, void *ctx)
{
    if (!generic_properties(member))
        return;
    Member consumer = {member, generic_of(ctx, member)};
    generic_rewrite(&consumer.g, &(Rewriter){ctx, name_row, &consumer, 0});
    generic_replace(member, &consumer.g);
}

static void gather_group(Context *ctx, Op *last)
{
    Op *first = last;
    while (is_loose_member(first->previous))
        first = first->previous;
    const Builder b = builder_before(ctx, last);
    Op *group = build_group(&b, last->result_count, op_result_types(ctx, last));
    for (int i = 0; i < last->result_count; i++)
        value_replace_uses(&last->results[i], &group->results[i]);
    const Builder inside = builder_at_end(ctx, &group->regions[0], last->loc);
    for (Op *member = first == last ? group : first, *next; member != group; member = next) {
        next = member->next;
        op_move(&inside, member);
    }
    op_move(&inside, last);
    group_close(ctx, group);
    op_walk(group, name_rows, ctx);
}

static const char *type_in_name(Context *ctx, Elem elem)
{
    return format_string(ctx, "%c%d", elem_is_unsigned(elem) ? 'u' : 'i', elem_bits(elem));
}

static void upgrade_generic(Op *op, void *ctx)
{
    if (!generic_properties(op))
        return;
    ReadGeneric *read = (ReadGeneric *)op->properties;
    Generic *g = &read->generic;
    const Expr *step = g->accumulators.count ? g->accumulators.items[0].step : NULL;
    if (step && expr_is_prim(step, PRIM_DOT) && !g->plan.instruction)
        g->plan.instruction =
            format_string(ctx, "%s_%sx%d", type_in_name(ctx, step->args[1]->storage),
                          type_in_name(ctx, step->args[2]->storage), step->args[2]->depth);
    if (!is_loose_member(op))
        return;
    if (g->axes.count)
        g->axes.items[0].mark = MARK_BAND;
    if (read->ends_group)
        gather_group(ctx, op);
}

void upgrade_loop_ir(Context *ctx, Op *module)
{
    op_walk(module, upgrade_generic, ctx);
}
