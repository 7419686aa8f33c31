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
