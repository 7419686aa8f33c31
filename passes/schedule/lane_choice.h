/* Which axis of a generic goes into the lanes of vectors. */
#ifndef TOSA2C_PASSES_SCHEDULE_LANE_CHOICE_H
#define TOSA2C_PASSES_SCHEDULE_LANE_CHOICE_H

#include "loops/schedule.h"

/* A generic's body, taken apart for pricing. */
typedef struct {
    const Generic *g;
    const CodegenOptions *options;
    ExprList step, finish;
    int64_t steps;
    const Instruction *instruction;
} TileBody;

TileBody body_of(const Generic *g, const CodegenOptions *options);

/* For each result, with the lanes along `axis` or, for NO_AXIS, in scalar code. Infinite if the
 * vectoriser cannot do that. */
double lane_cycles(const TileBody *body, int axis);

/* The plan's, or else the cheapest; NO_AXIS for scalar code. */
int lane_axis_of(const TileBody *body);

bool axis_takes_lanes(const Generic *g, int axis, const CodegenOptions *options);

/* The axis along which a load reads neighbours, if a tile may unroll it; else NO_AXIS. */
int column_axis(const Generic *g, const Expr *load);

/* The short axis whose results fill the gaps between the lanes' own, if a tile unrolls it; else
 * NO_AXIS. */
int interleaved_axis(const Generic *g, int lane_axis, const Target *target);

/* A load whose lanes lie far apart, and that has such an axis; or NULL. */
const Expr *transposed_load(const Generic *g, int lane_axis, const CodegenOptions *options);

static inline bool may_tile(const Generic *g, int axis)
{
    const Axis *a = &g->axes.items[axis];
    return !a->is_reduction && a->mark != MARK_SHARED && a->mark != MARK_BAND;
}

static inline int64_t extent_of(const Generic *g, int axis)
{
    return axis == NO_AXIS ? 1 : g->axes.items[axis].extent;
}

/* The last reduction axis that no plan has marked, or NO_AXIS. */
static inline int innermost_free_reduction(const Generic *g)
{
    for (int a = g->axes.count - 1; a >= 0; a--)
        if (g->axes.items[a].is_reduction && g->axes.items[a].mark == MARK_SERIAL)
            return a;
    return NO_AXIS;
}

static inline bool varies_along(const Expr *node, int axis)
{
    return axis != NO_AXIS && node->axes & AXIS_BIT(axis);
}

#endif
