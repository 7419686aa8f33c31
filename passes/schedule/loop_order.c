#include "passes/schedule/loop_order.h"

#include "loops/analysis/contraction.h"
#include "loops/usual_path.h"
#include "passes/schedule/lane_choice.h"
#include "support/integer.h"

enum { TRANSPOSED_SPAN = 64 };

/* The bytes that the step's loads span: those that vary along the lanes, or the others. */
static int64_t step_bytes(const Generic *g, const Tile *tile, bool along_lanes)
{
    int64_t bytes = 0;
    const ExprList nodes = expr_nodes(g->ctx, g->accumulators.items[0].step);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (node->kind != EXPR_LOAD || varies_along(node, tile->lane_axis) != along_lanes)
            continue;
        const int64_t elements = saturating_mul(generic_points(g, node->axes), load_width(node));
        bytes += min64(elements, type_count(g->inputs.items[node->slot]->type)) *
                 elem_bytes(node->storage);
    }
    return bytes;
}

/* The axes along which one panel of the vector operand is used again. */
static AxisSet panel_reuse(const Generic *g, const Tile *tile)
{
    if (!is_contraction(g) || tile->lane_axis == NO_AXIS)
        return 0;
    const Expr *step = g->accumulators.items[0].step;
    AxisSet varying = 0;
    for (int i = 1; i < step->arg_count; i++)
        if (step->args[i]->axes & AXIS_BIT(tile->lane_axis))
            varying |= step->args[i]->axes;
    return generic_parallel_axes(g) & ~varying;
}

static int64_t block_span(const Tile *tile, int axis)
{
    return tile->matrix_rows && axis == tile->matrix_axis ? tile->matrix_rows : 1;
}

static int64_t tile_span(const Tile *tile, int axis)
{
    if (axis == tile->lane_axis)
        return tile->lanes * tile->vectors;
    return (axis == tile->row_axis ? tile->rows : 1) * block_span(tile, axis);
}

/* How far each axis runs inside the loop over panels: as far as the other operand stays in cache.
 */
static void choose_slab(const Generic *g, const Tile *tile, const Target *target, int64_t *spans)
{
    const AxisSet reuse = panel_reuse(g, tile);
    for (int a = 0; a < g->axes.count; a++)
        spans[a] = tile_span(tile, a);
    if (!reuse || tile->lane_axis == NO_AXIS ||
        step_bytes(g, tile, true) <= target->costs->caches[0].bytes / 2)
        return;
    const int64_t point_bytes =
        max64(step_bytes(g, tile, false) /
                  generic_points(g, generic_parallel_axes(g) & ~AXIS_BIT(tile->lane_axis)),
              1);
    int64_t room = target->costs->caches[1].bytes / 2 / point_bytes;
    for (int a = last_axis(reuse); a >= 0 && room > 1; a--) {
        if (!(reuse & AXIS_BIT(a)) || !may_tile(g, a))
            continue;
        const int64_t extent = g->axes.items[a].extent;
        spans[a] = round_up(ceil_div(extent, ceil_div(extent, room)), spans[a]);
        room /= extent;
    }
}

static void add_reductions(Schedule *schedule, const Generic *g, const Tile *tile)
{
    for (int a = 0; a < g->axes.count; a++) {
        if (!g->axes.items[a].is_reduction)
            continue;
        const bool is_split = !tile->unrolls_reduction && tile->unrolled_steps > 1 &&
                              a == innermost_free_reduction(g);
        if (is_split)
            schedule_add(schedule, a, tile->unrolled_steps, MARK_SERIAL);
        const Mark unrolled = tile->matrix_rows ? MARK_MATRIX : MARK_UNROLL;
        schedule_add(schedule, a, 1,
                     tile->unrolls_reduction || is_split ? unrolled : g->axes.items[a].mark);
    }
}

Schedule schedule_around(const Generic *g, Tile tile, const Target *target)
{
    Schedule schedule = {0};
    int64_t spans[MAX_AXES];
    choose_slab(g, &tile, target, spans);
    /* In a transposition, the loop along the source's rows goes innermost, so that each cache line
     * is used up once it is fetched. */
    const Expr *load =
        g->accumulators.count ? NULL : transposed_load(g, tile.lane_axis, &(CodegenOptions){0});
    if (load) {
        const int columns = column_axis(g, load);
        spans[columns] = round_up(min64(extent_of(g, columns), TRANSPOSED_SPAN), spans[columns]);
    }
    for (int a = 0; a < g->axes.count; a++)
        if (!g->axes.items[a].is_reduction && a != tile.lane_axis)
            schedule_add(&schedule, a, spans[a],
                         may_tile(g, a) ? MARK_SERIAL : g->axes.items[a].mark);
    if (tile.lane_axis != NO_AXIS)
        schedule_add(&schedule, tile.lane_axis, spans[tile.lane_axis], MARK_SERIAL);
    for (int a = 0; a < g->axes.count; a++)
        if (spans[a] > tile_span(&tile, a))
            schedule_add(&schedule, a, tile_span(&tile, a), MARK_SERIAL);
    add_reductions(&schedule, g, &tile);
    if (tile.row_axis != NO_AXIS)
        schedule_add(&schedule, tile.row_axis, block_span(&tile, tile.row_axis), MARK_UNROLL);
    if (tile.matrix_rows)
        schedule_add(&schedule, tile.matrix_axis, 1, MARK_MATRIX);
    if (tile.lane_axis != NO_AXIS) {
        schedule_add(&schedule, tile.lane_axis, tile.lanes, MARK_UNROLL);
        schedule_add(&schedule, tile.lane_axis, 1, MARK_LANE);
    }
    return schedule;
}

bool schedule_mark_band(const Generic *g, Schedule *schedule)
{
    /* Past this many trips the shares are even enough, and the outer loop keeps threads apart. */
    const int64_t plenty = 24;
    int best = -1;
    int64_t best_score = 1;
    for (int i = 0; i < schedule->count; i++) {
        const Loop *loop = &schedule->loops[i];
        if (loop->mark != MARK_SERIAL || g->axes.items[loop->axis].is_reduction)
            break;
        const int64_t trips = schedule_trips(g, schedule, i);
        const int64_t score = trips % 8 == 0 ? plenty : min64(trips, plenty);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    if (best >= 0)
        schedule->loops[best].mark = MARK_BAND;
    return best >= 0;
}

double generic_cycles(const Generic *whole, const Target *target)
{
    const Generic g = generic_usual_path(whole);
    const double results = (double)generic_points(&g, generic_parallel_axes(&g));
    const int64_t steps = generic_points(&g, generic_reduction_axes(&g));
    return op_cycles(target,
                     results / target->lanes * (double)saturating_add(steps, generic_size(&g) / 4));
}
