/* How a generic runs: its loops, outermost first. A heuristic, a search and a user all say it so.
 *
 * An axis may have several loops, each with a step that divides the one before; its last has
 * step 1. From the first loop that is a reduction, unrolled or in lanes, every parallel loop must
 * be unrolled or in lanes: together those are the register tile. */
#ifndef TOSA2C_LOOPS_SCHEDULE_H
#define TOSA2C_LOOPS_SCHEDULE_H

#include "loops/generic.h"
#include "loops/options.h"

typedef struct {
    int axis;
    int64_t step;
    Mark mark;
} Loop;

typedef struct {
    Loop loops[2 * MAX_AXES];
    int count;
} Schedule;

void schedule_add(Schedule *schedule, int axis, int64_t step, Mark mark);

bool schedule_has_matrix(const Schedule *schedule);

/* How often a loop runs in a full tile of the loops around it. */
int64_t schedule_trips(const Generic *g, const Schedule *schedule, int loop);

/* The generic whose axes are the schedule's loops. */
Generic schedule_apply(const Generic *g, const Schedule *schedule);

/* "unroll", "lanes" or "matrix" for a loop that is no loop in the code; else NULL. */
const char *mark_word(Mark mark);

/* "oh, oc by 32, k, ow unroll 6, oc unroll 2, oc lanes 16", of a scheduled generic. */
const char *schedule_summary(const Generic *g);

/* Whether a constant load is laid out anew for the loops, whatever its strides are now. */
bool load_is_packed(const Generic *g, const Expr *load, const CodegenOptions *options);

/* Whether the axis, whole, is a plain copy or fill of neighbouring bytes. */
bool is_block_copy(const Generic *g, int axis);

#endif
