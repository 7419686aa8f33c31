#include "loops/group.h"

#include "support/integer.h"

Op *build_group(const Builder *b, int result_count, const Type *const *result_types)
{
    Op *group = op_create(b, &loop_ops[LOOP_GROUP], 0, NULL, result_count, result_types);
    op_add_regions(b->ctx, group, 1);
    return group;
}

void group_close(Context *ctx, Op *group)
{
    const Op *last = group->regions[0].last;
    const Builder end = builder_at_end(ctx, &group->regions[0], group->loc);
    op_create(&end, &loop_ops[LOOP_YIELD], last->result_count, op_result_values(ctx, last), 0,
              NULL);
}

Value *through_group(Value *tensor)
{
    return loop_code(tensor->op) == LOOP_GROUP
               ? op_operand(tensor->op->regions[0].last, tensor->index)
               : tensor;
}

int shared_axis_count(const Generic *g)
{
    int count = 0;
    while (count < g->axes.count && g->axes.items[count].mark == MARK_SHARED)
        count++;
    return count;
}

int64_t band_extent(const Generic *g)
{
    const int band = generic_marked_axis(g, MARK_BAND);
    return band == NO_AXIS ? 0 : g->axes.items[band].extent;
}

int64_t step_count(const Generic *last)
{
    return ceil_div(band_extent(last), max64(last->pace.rate, 1));
}

int64_t warm_up_steps(const Pace *pace)
{
    return max64(ceil_div(pace->lead - pace->trail, pace->rate), 0);
}
