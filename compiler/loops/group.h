/* A group is a region of generics that run together, a few rows at a time.
 *
 *     for each point of the shared axes:            MARK_SHARED, such as batch and head
 *         for each step:
 *             each member makes its next rows       MARK_BAND, at its Pace
 *
 * A member's shared axes come first, and have as many points as any other's. Its rows come next.
 * The group yields the results of its last member. Those of the others are rings of rows, which
 * each thread has to itself. */
#ifndef TOSA2C_LOOPS_GROUP_H
#define TOSA2C_LOOPS_GROUP_H

#include "loops/generic.h"

/* With an empty region. */
Op *build_group(const Builder *b, int result_count, const Type *const *result_types);

/* Ends the region with the results of its last member. */
void group_close(Context *ctx, Op *group);

/* The group that the op is a member of, or NULL. */
static inline Op *group_of(const Op *op)
{
    return loop_code(op_parent(op)) == LOOP_GROUP ? op_parent(op) : NULL;
}

static inline Op *group_last_member(const Op *group)
{
    return group->regions[0].last->previous;
}

/* The op's group, or the op itself: what stands among the function's other ops. */
static inline Op *outermost_op(Op *op)
{
    return group_of(op) ? group_of(op) : op;
}

/* The member's result that a group's result stands for; any other tensor as it is. */
Value *through_group(Value *tensor);

int shared_axis_count(const Generic *g);

/* The first gives the extent of the band, or 0. The second gives the steps of a group, from its
 * last member. */
int64_t band_extent(const Generic *g);
int64_t step_count(const Generic *last);

/* Steps that a thread spends filling a member's ring before the last member starts. */
int64_t warm_up_steps(const Pace *pace);

#endif
