/* Groups: generics that run together, a few rows at a time, through rings of rows.
 *
 * A generic's rows are the iterations of its first axis. */
#ifndef TOSA2C_PASSES_SCHEDULE_GROUPING_H
#define TOSA2C_PASSES_SCHEDULE_GROUPING_H

#include "loops/generic.h"

typedef struct {
    Op *op;
    Membership place;
    int64_t ring_rows; /* 0 for the last member */
} Member;

/* In reverse: the op whose result leaves the group comes first. */
typedef VEC(Member) Group;

/* False if the op has no rows. */
bool group_start(Context *ctx, Op *last, Group *group);

/* Whether a producer, all of whose readers are members, can make its rows as they need them. */
bool group_admits(Context *ctx, const Group *group, Op *producer, Member *member);

/* Has the last member make this many rows in each step; the rings grow to suit. */
void group_set_step(Context *ctx, Group *group, int64_t rows);

/* Steps that a thread spends filling the rings before the last member starts. */
int64_t warm_up_steps(const Membership *place);

/* Rewrites the members so that they pass their rows through rings, and puts them side by side. */
void group_commit(Context *ctx, const Group *group);

#endif
