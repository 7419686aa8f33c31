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
    MacRow row;
} TileBody;

TileBody body_of(const Generic *g, const CodegenOptions *options);

/* NO_AXIS if scalar code is cheaper. */
int choose_lane_axis(const TileBody *body, int64_t lanes);
bool axis_takes_lanes(const Generic *g, int axis, const CodegenOptions *options);

/* The axis along which a load reads neighbours, if a tile may unroll it; else NO_AXIS. */
int column_axis(const Generic *g, const Expr *load);

/* A load whose lanes lie far apart, and that has such an axis; or NULL. */
const Expr *transposed_load(const Generic *g, int lane_axis, const CodegenOptions *options);

/* The first axis of a group's member is its band. */
static inline bool may_tile(const Generic *g, int axis)
{
    return !g->axes.items[axis].is_reduction && !(g->group.rate && axis == 0);
}

static inline int64_t extent_of(const Generic *g, int axis)
{
    return axis == NO_AXIS ? 1 : g->axes.items[axis].extent;
}

static inline int last_axis(AxisSet axes)
{
    return 31 - __builtin_clz(axes);
}

static inline bool varies_along(const Expr *node, int axis)
{
    return axis != NO_AXIS && node->axes & AXIS_BIT(axis);
}

#endif
