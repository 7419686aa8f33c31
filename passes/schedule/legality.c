#include "passes/schedule/legality.h"

#include <inttypes.h>

#include "loops/analysis/contraction.h"
#include "loops/analysis/matrix.h"
#include "loops/group.h"
#include "passes/schedule/lane_choice.h"
#include "support/integer.h"
#include "support/text.h"

enum { MAX_TILE_POINTS = 64, MAX_UNROLLED_POINTS = 512 };

static const char *step_fault(const Generic *g, const Schedule *schedule)
{
    int64_t steps[MAX_AXES] = {0};
    int running = 0;
    for (int i = 0; i < schedule->count; i++) {
        const Loop *loop = &schedule->loops[i];
        if (steps[loop->axis] % loop->step)
            return format_string(
                g->ctx, "the step %" PRId64 " of '%s' does not divide %" PRId64 ", the one before",
                loop->step, g->axes.items[loop->axis].name, steps[loop->axis]);
        steps[loop->axis] = loop->step;
        running += schedule_trips(g, schedule, i) > 1;
    }
    for (int a = 0; a < g->axes.count; a++)
        if (steps[a] != 1)
            return format_string(g->ctx, "'%s' needs a last loop of step 1", g->axes.items[a].name);
    return running > MAX_AXES ? format_string(g->ctx, "more than %d loops repeat", MAX_AXES) : NULL;
}

/* Outer loops, then reductions, then unrolled loops, then lanes. */
static const char *order_fault(const Generic *g, const Schedule *schedule)
{
    enum { OUTER, REDUCTION, UNROLLED_REDUCTION, UNROLLED, LANES } last = OUTER;
    int last_reduction = NO_AXIS;
    for (int i = 0; i < schedule->count; i++) {
        const Loop *loop = &schedule->loops[i];
        const bool sums = g->axes.items[loop->axis].is_reduction;
        if (sums && (loop->axis < last_reduction || loop->mark == MARK_LANE))
            return "the loops of reductions keep the order of their axes, and are not in lanes";
        const unsigned place = loop->mark == MARK_LANE ? LANES
                               : mark_word(loop->mark) ? (sums ? UNROLLED_REDUCTION : UNROLLED)
                                                       : (sums ? REDUCTION : OUTER);
        if (place < last || last == LANES)
            return "the order must be outer loops, reductions, unrolled reductions, other unrolled "
                   "loops, and one loop in lanes";
        last = place;
        last_reduction = sums ? loop->axis : last_reduction;
    }
    return NULL;
}

const char *group_fault(const Generic *g, const Schedule *schedule)
{
    for (int a = 0; g->pace.rate && a <= shared_axis_count(g); a++) {
        const Loop *loop = &schedule->loops[a];
        if (loop->axis != a || loop->step != 1 || loop->mark != g->axes.items[a].mark)
            return format_string(g->ctx,
                                 "this nest runs row by row with others, so it %s a plain '%s'",
                                 a ? "goes on with" : "starts with", g->axes.items[a].name);
    }
    return NULL;
}

/* How many points of the lane loop's axis the loop around it hands over. */
static int64_t lane_span(const Generic *g, const Schedule *schedule)
{
    const int axis = schedule->loops[schedule->count - 1].axis;
    for (int i = schedule->count - 2; i >= 0; i--)
        if (schedule->loops[i].axis == axis)
            return schedule->loops[i].step;
    return g->axes.items[axis].extent;
}

/* A vector may be short only where its axis is. */
static bool spans_a_vector(const Target *target, int64_t span, int64_t extent)
{
    return span == target->lanes ||
           (target_has(target, RUNS_IN_PARTS) && span == target->lanes / 2) ||
           (span == extent && extent < target->lanes);
}

static const char *dot_fault(const Generic *g, int axis, int64_t span, const Target *target)
{
    const int planned = g->plan.is_scalar ? NO_AXIS : generic_marked_axis(g, MARK_LANE);
    if (g->plan.is_scalar && span > 1)
        return "this nest's operands are packed for scalar instructions";
    if (planned != NO_AXIS &&
        (axis != planned || min64(span, g->axes.items[axis].extent) !=
                                min64(target->lanes, g->axes.items[axis].extent)))
        return format_string(g->ctx, "this nest's operands are packed for %d lanes of '%s'",
                             target->lanes, g->axes.items[planned].name);
    return NULL;
}

static const char *lane_fault(const Generic *g, const Schedule *schedule,
                              const CodegenOptions *options)
{
    const Target *target = options->target;
    const Loop *last = &schedule->loops[schedule->count - 1];
    const int64_t span = last->mark == MARK_LANE ? lane_span(g, schedule) : 1;
    const int64_t extent = g->axes.items[last->axis].extent;
    const char *fault =
        is_dot(step_instruction(g, target)) ? dot_fault(g, last->axis, span, target) : NULL;
    if (fault || span == 1 || (span == extent && is_block_copy(g, last->axis)))
        return fault;
    if (!spans_a_vector(target, span, extent))
        return format_string(g->ctx, "a vector of %s has %d lanes, not %" PRId64, target->name,
                             target->lanes, span);
    if (options->no_vectors || !axis_takes_lanes(g, last->axis, options))
        return format_string(g->ctx, "'%s' cannot run in lanes", g->axes.items[last->axis].name);
    return NULL;
}

static const char *size_fault(const Generic *g, const Schedule *schedule)
{
    int64_t tile = 1;
    int64_t unrolled = 1;
    for (int i = 0; i < schedule->count; i++) {
        const Loop *loop = &schedule->loops[i];
        const int64_t copies = loop->mark == MARK_UNROLL ? schedule_trips(g, schedule, i) : 1;
        unrolled = saturating_mul(unrolled, copies);
        tile = saturating_mul(tile, g->axes.items[loop->axis].is_reduction ? 1 : copies);
    }
    if (tile <= MAX_TILE_POINTS && unrolled <= MAX_UNROLLED_POINTS)
        return NULL;
    return format_string(g->ctx, "unrolling may make %d copies of the body, and %d with reductions",
                         MAX_TILE_POINTS, MAX_UNROLLED_POINTS);
}

static const char *matrix_fault(const Generic *g, const Schedule *schedule, const Target *target)
{
    if (!schedule_has_matrix(schedule))
        return NULL;
    const Generic tiled = schedule_apply(g, schedule);
    return matrix_tile_fault(&tiled, target, &(MatrixTile){0});
}

const char *schedule_fault(const Generic *g, const Schedule *schedule,
                           const CodegenOptions *options)
{
    const char *fault = step_fault(g, schedule);
    if (fault || !schedule->count)
        return fault;
    fault = order_fault(g, schedule);
    fault = fault ? fault : group_fault(g, schedule);
    fault = fault ? fault : lane_fault(g, schedule, options);
    fault = fault ? fault : matrix_fault(g, schedule, options->target);
    return fault ? fault : size_fault(g, schedule);
}
