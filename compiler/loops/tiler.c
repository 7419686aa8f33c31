#include "loops/tiler.h"

#include <math.h>

#include "loops/contraction.h"
#include "loops/vectorize.h"
#include "support/integer.h"

enum {
    MAX_TILE_ROWS = 12,
    MAX_TILE_VECTORS = 4,
    MAX_LONE_VECTORS = 8, /* in a tile of one row */
    SCALAR_REGISTERS = 12,
    SPARE_REGISTERS = 2,
    MAX_UNROLLED_STEPS = 9,
    MAX_UNROLLED_MACS = 80,
    MAX_FINISH_NODES = 800,
    TRANSPOSED_SPAN = 64,
    MACS_FOR_A_FAR_VECTOR = 5, /* the time that one takes to come from the second cache */
    ADDITIONS_IN_FLIGHT = 4,
    MIN_BLOCK_BYTES = 16,
    LOOP_INSTRUCTIONS = 6
};

typedef struct {
    const Generic *g;
    const CodegenOptions *options;
    ExprList step, finish;
    int64_t steps;
    MacRow row;
} Body;

static Body body_of(const Generic *g, const CodegenOptions *options)
{
    Body body = {.g = g, .options = options, .steps = generic_points(g, generic_reduction_axes(g))};
    body.row = dot_row(g, options->target);
    uint64_t stamp = context_stamp(g->ctx);
    for (int i = 0; i < g->accumulators.count; i++)
        expr_collect(g->ctx, g->accumulators.items[i].step, stamp, &body.step);
    stamp = context_stamp(g->ctx);
    for (int i = 0; i < g->accumulators.count; i++)
        expr_collect(g->ctx, g->accumulators.items[i].init, stamp, &body.finish);
    for (int i = 0; i < g->stores.count; i++)
        expr_collect(g->ctx, g->stores.items[i].value, stamp, &body.finish);
    return body;
}

/* The instructions that a node takes for one vector; infinite if it cannot be widened. */
static double vector_cost(const Body *body, const Expr *node, int axis, int64_t lanes)
{
    const bool varies = (node->axes & AXIS_BIT(axis)) || (node->flags & EXPR_HAS_ACCUMULATOR);
    if (!varies)
        return node->kind != EXPR_CONSTANT;
    if (!has_vector_form(node))
        return INFINITY;
    if (node->kind == EXPR_WITHIN && node->affine->scale[axis])
        return affine_axes(node->affine) == AXIS_BIT(axis) ? 1 : INFINITY;
    if (node->kind != EXPR_LOAD || load_is_packed(body->g, node, body->options))
        return 1;
    const bool is_gather = node->arg_count && (node->args[0]->axes & AXIS_BIT(axis) ||
                                               node->args[0]->flags & EXPR_HAS_ACCUMULATOR);
    if (node->depth && body->row.scalar_sums)
        return INFINITY;
    if (!is_gather && node->affine->scale[axis] == max64(node->depth, 1))
        return 1;
    if (is_gather && is_byte_table(body->g->inputs.items[node->slot], node))
        return (double)lanes / 2;
    /* A computed offset must first leave its lane. */
    return node->depth || node->type == ELEM_F64 ? INFINITY : (double)lanes * (is_gather ? 3 : 1);
}

static double cost_per_point(const Body *body, int axis, int64_t lanes)
{
    const Generic *g = body->g;
    double cost = 0;
    for (int i = 0; i < body->step.count; i++)
        cost += vector_cost(body, body->step.items[i], axis, lanes) * (double)body->steps;
    for (int i = 0; i < body->finish.count; i++)
        cost += vector_cost(body, body->finish.items[i], axis, lanes);
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        const bool is_contiguous = store->offset->scale[axis] == max64(store->depth, 1);
        if (store->value->type == ELEM_I64 ||
            ((store->depth || store->value->type == ELEM_F64) && !is_contiguous) ||
            (store->scatter && store->scatter->axes & AXIS_BIT(axis)))
            return INFINITY;
        cost += is_contiguous ? 1 : 2 * (double)lanes;
    }
    const int64_t extent = g->axes.items[axis].extent;
    return cost * (double)ceil_div(extent, lanes) / (double)extent;
}

static bool may_tile(const Generic *g, int axis)
{
    return !g->axes.items[axis].is_reduction && !(g->group.rate && axis == 0);
}

static int choose_lane_axis(const Body *body, int64_t lanes)
{
    const Generic *g = body->g;
    double best_cost =
        (double)body->step.count * (double)body->steps + body->finish.count + g->stores.count;
    int best = NO_AXIS;
    for (int a = 0; lanes > 1 && a < g->axes.count; a++) {
        const double cost = may_tile(g, a) ? cost_per_point(body, a, lanes) : INFINITY;
        if (cost <= best_cost) {
            best = a;
            best_cost = cost;
        }
    }
    return best;
}

bool axis_takes_lanes(const Generic *g, int axis, const CodegenOptions *options)
{
    const Body body = body_of(g, options);
    return may_tile(g, axis) && isfinite(cost_per_point(&body, axis, options->target->lanes));
}

static int innermost_tilable(const Generic *g)
{
    for (int a = g->axes.count - 1; a >= 0; a--)
        if (may_tile(g, a))
            return a;
    return NO_AXIS;
}

static int64_t extent_of(const Generic *g, int axis)
{
    return axis == NO_AXIS ? 1 : g->axes.items[axis].extent;
}

static int last_axis(AxisSet axes)
{
    return 31 - __builtin_clz(axes);
}

static int64_t copies(const Expr *node, int axis, int64_t count)
{
    return axis != NO_AXIS && node->axes & AXIS_BIT(axis) ? count : 1;
}

static bool packs_stores(const Generic *g, const Target *target, const Tile *tile)
{
    return tile->lanes > 1 && target->store_width > 1 && !g->stores.items[0].depth &&
           elem_bytes(g->results.items[0].type->elem) < 4;
}

/* Whether a load's rows meet the same elements again in a later step, as under a window. */
static bool slides(const Body *body, const Tile *tile, const Expr *load)
{
    const Generic *g = body->g;
    for (int a = 0; tile->unrolls_reduction && tile->row_axis != NO_AXIS && a < g->axes.count; a++)
        if (g->axes.items[a].is_reduction && load->affine->scale[a] && !load->arg_count &&
            load->affine->scale[a] == load->affine->scale[tile->row_axis])
            return true;
    return false;
}

/* An integer sum that takes an addition of its own is soon ready for the next. */
static int64_t steps_in_flight(const Body *body)
{
    const int64_t macs = body->options->target->macs_in_flight;
    const bool is_integer = !elem_is_float(body->g->accumulators.items[0].init->type);
    return is_integer && (!body->row.depth || body->row.adds_apart)
               ? min64(macs, ADDITIONS_IN_FLIGHT)
               : macs;
}

/* In multiply-accumulates. */
static double step_cost(const Body *body, const Tile *tile, int64_t rows, int64_t vectors)
{
    const Target *target = body->options->target;
    const int64_t parts = max64(body->row.parts, 1);
    vectors *= body->row.scalar_sums ? tile->lanes : 1;
    int64_t loads = 0;
    for (int i = 0; i < body->step.count; i++)
        if (body->step.items[i]->kind == EXPR_LOAD)
            loads += copies(body->step.items[i], tile->row_axis, rows) *
                     copies(body->step.items[i], tile->lane_axis, vectors);
    const int64_t panel_bytes = vectors * tile->lanes * (int64_t)sizeof(int32_t) * body->steps;
    const bool is_far = !target->is_microcontroller && panel_bytes > target->l1_bytes * 3 / 4;
    const int64_t fetching =
        max64(target->is_microcontroller ? 0 : loads, is_far ? vectors * MACS_FOR_A_FAR_VECTOR : 0);
    const int64_t waiting = max64(steps_in_flight(body), fetching);
    return (double)max64(rows * vectors * parts, waiting) +
           (double)(loads * target->load_percent) / 100 + (double)(loads * body->row.parts);
}

static double tile_cost(const Body *body, const Tile *tile, int64_t rows, int64_t vectors)
{
    const Target *target = body->options->target;
    if (!rows || !vectors)
        return 0;
    const double looping = target->unrolled_cost ? LOOP_INSTRUCTIONS : 1;
    const double step =
        step_cost(body, tile, rows, vectors) +
        (tile->unrolls_reduction ? 0 : looping / (double)max64(tile->unrolled_steps, 1));
    const int64_t stores =
        packs_stores(body->g, target, tile) ? ceil_div(vectors, target->store_width) : 0;
    const double entering = 8;
    return step * (double)body->steps + (double)(2 * stores * rows) + entering;
}

static double total_cost(const Body *body, const Tile *tile)
{
    const int64_t rows = extent_of(body->g, tile->row_axis);
    const int64_t vectors = ceil_div(extent_of(body->g, tile->lane_axis), tile->lanes);
    double cost = 0;
    for (int last_row = 0; last_row < 2; last_row++) {
        for (int last_vector = 0; last_vector < 2; last_vector++) {
            const int64_t tiles =
                (last_row ? 1 : rows / tile->rows) * (last_vector ? 1 : vectors / tile->vectors);
            cost +=
                (double)tiles * tile_cost(body, tile, last_row ? rows % tile->rows : tile->rows,
                                          last_vector ? vectors % tile->vectors : tile->vectors);
        }
    }
    return cost / (double)rows;
}

/* Where a loop's own instructions count, unrolls as much of the reduction as the target likes. */
static void choose_unrolling(const Body *body, Tile *tile)
{
    const int64_t budget = body->options->target->unrolled_cost;
    if (!budget || body->options->optimize == OPTIMIZE_SIZE)
        return;
    const int64_t most =
        (int64_t)((double)budget / step_cost(body, tile, tile->rows, tile->vectors));
    const AxisSet reductions = generic_reduction_axes(body->g);
    const int64_t extent = reductions ? extent_of(body->g, last_axis(reductions)) : 1;
    int64_t divisor = max64(min64(most, extent), 1);
    while (extent % divisor)
        divisor--;
    tile->unrolls_reduction = body->steps <= most;
    tile->unrolled_steps = divisor * 4 > min64(most, extent) ? divisor : most / 2;
}

/* Besides the sums, a step holds each vector's operand while the rows pass. */
static int64_t held_registers(const Body *body, const Tile *tile)
{
    int64_t held = tile->rows > 1 ? tile->vectors : 0;
    for (int i = 0; body->options->target->unrolled_cost && i < body->step.count; i++)
        if (body->step.items[i]->kind == EXPR_LOAD && !body->row.depth &&
            slides(body, tile, body->step.items[i]))
            return held + (tile->rows - 1) * tile->vectors;
    return held * max64(body->row.parts, 1);
}

static bool fits_registers(const Body *body, const Tile *tile)
{
    const Target *target = body->options->target;
    const int64_t registers = tile->lanes == target->lanes ? target->registers : SCALAR_REGISTERS;
    const bool is_double = tile->lanes > 1 && body->g->accumulators.items[0].init->type == ELEM_F64;
    const int64_t accumulators =
        tile->rows * tile->vectors * body->g->accumulators.count * (is_double ? 2 : 1);
    if (body->row.scalar_sums)
        return accumulators * tile->lanes <= body->row.scalar_sums;
    /* Peeled borders repeat the tile nine times. */
    const bool has_borders = generic_flags(body->g) & EXPR_HAS_WITHIN;
    const int64_t most_unrolled =
        target->unrolled_cost ? target->unrolled_cost : MAX_UNROLLED_MACS / (has_borders ? 2 : 1);
    return accumulators + held_registers(body, tile) + SPARE_REGISTERS <= registers &&
           accumulators * body->finish.count <= MAX_FINISH_NODES &&
           (!tile->unrolls_reduction || accumulators * body->steps <= most_unrolled);
}

static Tile choose_reduction_tile(const Body *body, Tile tile)
{
    const Generic *g = body->g;
    const int64_t vectors = ceil_div(extent_of(g, tile.lane_axis), tile.lanes);
    choose_unrolling(body, &tile);
    Tile best = tile;
    double best_cost = total_cost(body, &best);
    for (int axis = g->axes.count - 1; axis >= NO_AXIS; axis--) {
        if (axis != NO_AXIS && (axis == tile.lane_axis || !may_tile(g, axis)))
            continue;
        tile.row_axis = axis;
        for (tile.rows = 1; tile.rows <= min64(extent_of(g, axis), MAX_TILE_ROWS); tile.rows++) {
            const int64_t most =
                min64(vectors, tile.rows > 1 ? MAX_TILE_VECTORS : MAX_LONE_VECTORS);
            for (tile.vectors = 1; tile.vectors <= most; tile.vectors++) {
                choose_unrolling(body, &tile);
                if (!fits_registers(body, &tile))
                    break;
                const double cost = total_cost(body, &tile);
                if (cost < best_cost) {
                    best = tile;
                    best_cost = cost;
                }
            }
        }
    }
    return best;
}

Tile choose_tile(const Generic *g, const CodegenOptions *options)
{
    const Target *target = options->target;
    const int innermost = innermost_tilable(g);
    Tile tile = {NO_AXIS, NO_AXIS, .lanes = 1, .vectors = 1, .rows = 1};
    if (innermost == NO_AXIS || options->no_vectors)
        return tile;
    const int64_t extent = extent_of(g, innermost);
    if (extent * elem_bytes(g->results.items[0].type->elem) >= MIN_BLOCK_BYTES &&
        is_block_copy(g, innermost))
        return (Tile){innermost, NO_AXIS, .lanes = extent, .vectors = 1, .rows = 1};

    const Body body = body_of(g, options);
    tile.lane_axis = choose_lane_axis(&body, target->lanes);
    tile.lanes = tile.lane_axis == NO_AXIS ? 1 : target->lanes;
    if (!g->accumulators.count) {
        tile.vectors = packs_stores(g, target, &tile) ? target->store_width : 1;
        return tile;
    }
    if (tile.lane_axis == NO_AXIS)
        tile.lane_axis = innermost;
    tile.unrolls_reduction = body.steps <= MAX_UNROLLED_STEPS && options->optimize != OPTIMIZE_SIZE;
    return choose_reduction_tile(&body, tile);
}

/* The bytes that the step's loads span: those that vary along the lanes, or the others. */
static int64_t step_bytes(const Generic *g, const Tile *tile, bool along_lanes)
{
    int64_t bytes = 0;
    const ExprList nodes = expr_nodes(g->ctx, g->accumulators.items[0].step);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (node->kind != EXPR_LOAD || (copies(node, tile->lane_axis, 2) == 2) != along_lanes)
            continue;
        const int64_t elements =
            saturating_mul(generic_points(g, node->axes), max64(node->depth, 1));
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
    return generic_all_axes(g) & ~generic_reduction_axes(g) & ~varying;
}

static int64_t tile_span(const Tile *tile, int axis)
{
    return axis == tile->lane_axis  ? tile->lanes * tile->vectors
           : axis == tile->row_axis ? tile->rows
                                    : 1;
}

/* How far each axis runs inside the loop over panels: as far as the other operand stays in cache.
 */
static void choose_slab(const Generic *g, const Tile *tile, const Target *target, int64_t *spans)
{
    const AxisSet reuse = panel_reuse(g, tile);
    for (int a = 0; a < g->axes.count; a++)
        spans[a] = tile_span(tile, a);
    if (!reuse || tile->lane_axis == NO_AXIS || step_bytes(g, tile, true) <= target->l1_bytes / 2)
        return;
    const int64_t point_bytes =
        max64(step_bytes(g, tile, false) /
                  generic_points(g, ~generic_reduction_axes(g) & ~AXIS_BIT(tile->lane_axis)),
              1);
    int64_t room = target->l2_bytes / 2 / point_bytes;
    for (int a = last_axis(reuse); a >= 0 && room > 1; a--) {
        if (!(reuse & AXIS_BIT(a)) || !may_tile(g, a))
            continue;
        const int64_t extent = g->axes.items[a].extent;
        spans[a] = round_up(ceil_div(extent, ceil_div(extent, room)), spans[a]);
        room /= extent;
    }
}

/* In a transposition, the axis along which the elements that the lanes gather lie side by side. Its
 * loop goes innermost, so that each cache line is used up once it is fetched. */
static int transposed_axis(const Generic *g, const Tile *tile)
{
    if (g->accumulators.count || tile->lane_axis == NO_AXIS)
        return NO_AXIS;
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind != EXPR_LOAD || load->affine->scale[tile->lane_axis] <= 1)
            continue;
        for (int a = 0; a < g->axes.count; a++)
            if (load->affine->scale[a] == 1 && may_tile(g, a))
                return a;
    }
    return NO_AXIS;
}

static void add_reductions(Schedule *schedule, const Generic *g, const Tile *tile)
{
    for (int a = 0; a < g->axes.count; a++) {
        if (!g->axes.items[a].is_reduction)
            continue;
        const bool is_split = !tile->unrolls_reduction && tile->unrolled_steps > 1 &&
                              a == last_axis(generic_reduction_axes(g));
        if (is_split)
            schedule_add(schedule, a, tile->unrolled_steps, MARK_SERIAL);
        schedule_add(schedule, a, 1,
                     tile->unrolls_reduction || is_split ? MARK_UNROLL : MARK_SERIAL);
    }
}

Schedule schedule_around(const Generic *g, Tile tile, const Target *target)
{
    Schedule schedule = {0};
    int64_t spans[MAX_AXES];
    choose_slab(g, &tile, target, spans);
    const int transposed = transposed_axis(g, &tile);
    if (transposed != NO_AXIS)
        spans[transposed] = min64(g->axes.items[transposed].extent, TRANSPOSED_SPAN);
    for (int a = 0; a < g->axes.count; a++)
        if (!g->axes.items[a].is_reduction && a != tile.lane_axis)
            schedule_add(&schedule, a, spans[a], may_tile(g, a) ? MARK_SERIAL : MARK_BAND);
    if (tile.lane_axis != NO_AXIS)
        schedule_add(&schedule, tile.lane_axis, spans[tile.lane_axis], MARK_SERIAL);
    for (int a = 0; a < g->axes.count; a++)
        if (spans[a] > tile_span(&tile, a))
            schedule_add(&schedule, a, tile_span(&tile, a), MARK_SERIAL);
    add_reductions(&schedule, g, &tile);
    if (tile.row_axis != NO_AXIS)
        schedule_add(&schedule, tile.row_axis, 1, MARK_UNROLL);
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

int64_t estimate_work(const Generic *g, const Target *target)
{
    const int64_t outputs = generic_points(g, ~generic_reduction_axes(g));
    const int64_t steps = generic_points(g, generic_reduction_axes(g));
    return saturating_mul(outputs, saturating_add(steps, generic_size(g) / 2)) / target->lanes;
}
