/* Finds generics that can run as a group (loops/group.h), and makes one of them. */
#ifndef TOSA2C_PASSES_SCHEDULE_GROUPING_H
#define TOSA2C_PASSES_SCHEDULE_GROUPING_H

#include "loops/group.h"
#include "passes/schedule/row_window.h"

typedef struct {
    Op *op;
    Generic g; /* with its shared axes and its band marked */
    Pace pace;
    int64_t ring_rows; /* 0 for the last member */
    int64_t row_parts; /* the readers' rows in one of its own, as in a row of Winograd's tiles */
} Member;

typedef struct {
    VEC(Member) members;   /* in reverse: the op whose result leaves the group comes first */
    int64_t shared_points; /* 1 without shared axes */
    /* If above 1, no member has a window, and each step is a block of this many rows, which a
     * register tile may span. Rows that fill no block get a second group. */
    int64_t block;
} Group;

/* Shares the op's first `depth` axes. False if no rows follow them. */
bool group_start(Context *ctx, Op *last, int depth, Group *group);

/* Whether a producer, all of whose readers are members, can make its rows as they need them. */
bool group_admits(Context *ctx, const Group *group, Op *producer, Member *member);

/* The same for a producer whose rows each hold several of its readers'. This lengthens the group's
 * step until it takes whole rows. */
bool group_admits_coarse(Context *ctx, Group *group, Op *producer, Member *member);

static inline int64_t member_rows(const Member *member)
{
    return band_extent(&member->g);
}

Rows member_result_rows(const Member *member);

/* Whether some row is needed in more than one step. */
bool group_has_windows(const Group *group);

/* For one thread. */
int64_t member_ring_bytes(const Group *group, const Member *member);

/* Has the last member make this many rows in each step; the rings grow to suit. */
void group_set_step(Context *ctx, Group *group, int64_t rows);

/* Puts a loop.group in the place of the members, and gives the first op that it made. */
Op *group_commit(Context *ctx, const Group *group);

#endif
