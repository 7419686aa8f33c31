#include "passes/schedule/tiler.h"

#include "loops/analysis/contraction.h"
#include "passes/codegen/by_parts.h"
#include "passes/codegen/strided.h"
#include "passes/contraction/sliding.h"
#include "passes/schedule/lane_choice.h"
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
    MACS_FOR_A_FAR_VECTOR = 5, /* the time that one takes to come from the second cache */
    ADDITIONS_IN_FLIGHT = 4,
    MIN_BLOCK_BYTES = 16,
    LOOP_INSTRUCTIONS = 6
};

static int innermost_tilable(const Generic *g)
{
    for (int a = g->axes.count - 1; a >= 0; a--)
        if (may_tile(g, a))
            return a;
    return NO_AXIS;
}

static int64_t copies(const Expr *node, int axis, int64_t count)
{
    return varies_along(node, axis) ? count : 1;
}

static bool packs_stores(const Generic *g, const Target *target, const Tile *tile)
{
    return tile->lanes > 1 && target->store_width > 1 && !g->stores.items[0].depth &&
           elem_bytes(g->results.items[0].type->elem) < 4;
}

/* Whether a load's rows meet the same elements again in a later step, as under a window. */
static bool slides(const TileBody *body, const Tile *tile, const Expr *load)
{
    const Generic *g = body->g;
    for (int a = 0; tile->unrolls_reduction && tile->row_axis != NO_AXIS && a < g->axes.count; a++)
        if (g->axes.items[a].is_reduction && load->affine->scale[a] && !load->arg_count &&
            load->affine->scale[a] == load->affine->scale[tile->row_axis])
            return true;
    return false;
}

/* An integer sum that takes an addition of its own is soon ready for the next. */
static int64_t steps_in_flight(const TileBody *body)
{
    const int64_t macs = body->options->target->macs_in_flight;
    const bool is_integer = !elem_is_float(body->g->accumulators.items[0].init->type);
    return is_integer && (!body->row.depth || body->row.adds_apart)
               ? min64(macs, ADDITIONS_IN_FLIGHT)
               : macs;
}

/* In multiply-accumulates. */
static double step_cost(const TileBody *body, const Tile *tile, int64_t rows, int64_t vectors)
{
    const Target *target = body->options->target;
    const int64_t parts = max64(body->row.parts, 1);
    vectors *= body->row.scalar_sums ? tile->lanes : 1;
    int64_t loads = 0;
    for (int i = 0; i < body->step.count; i++)
        if (body->step.items[i]->kind == EXPR_LOAD)
            loads += copies(body->step.items[i], tile->row_axis, rows) *
                     copies(body->step.items[i], tile->lane_axis, vectors);
    if (!target->unrolled_cost && tile->unrolled_steps)
        loads = 1 + ceil_div(rows + tile->unrolled_steps - 1, tile->unrolled_steps);
    const int64_t panel_bytes = vectors * tile->lanes * (int64_t)sizeof(int32_t) * body->steps;
    const bool is_far = !target->is_microcontroller && panel_bytes > target->l1_bytes * 3 / 4;
    const int64_t fetching =
        max64(target->is_microcontroller ? 0 : loads, is_far ? vectors * MACS_FOR_A_FAR_VECTOR : 0);
    const int64_t waiting = max64(steps_in_flight(body), fetching);
    return (double)max64(rows * vectors * parts, waiting) +
           (double)(loads * target->load_percent) / 100 + (double)(loads * body->row.parts);
}

static double tile_cost(const TileBody *body, const Tile *tile, int64_t rows, int64_t vectors)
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

static double total_cost(const TileBody *body, const Tile *tile)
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

/* Unrolls a window's taps, or where a loop's own instructions count, as much of the reduction as
 * the target likes. */
static void choose_unrolling(const TileBody *body, Tile *tile)
{
    const Target *target = body->options->target;
    const int64_t budget = target->unrolled_cost;
    if (!budget && body->options->optimize != OPTIMIZE_SIZE)
        tile->unrolled_steps = shared_taps(body->g, target, tile->lane_axis, tile->row_axis);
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
static int64_t held_registers(const TileBody *body, const Tile *tile)
{
    int64_t held = tile->rows > 1 ? tile->vectors : 0;
    for (int i = 0; body->options->target->unrolled_cost && i < body->step.count; i++)
        if (body->step.items[i]->kind == EXPR_LOAD && !body->row.depth &&
            slides(body, tile, body->step.items[i]))
            return held + (tile->rows - 1) * tile->vectors;
    return held * max64(body->row.parts, 1);
}

static int64_t registers_for(const TileBody *body, const Tile *tile)
{
    const Target *target = body->options->target;
    if (tile->lanes != target->lanes)
        return SCALAR_REGISTERS;
    const bool is_half_empty = extent_of(body->g, tile->lane_axis) <= target->lanes / 2;
    return is_half_empty || will_sum_by_parts(body->g, tile->lane_axis, body->options)
               ? max64(target->part_registers, target->registers)
               : target->registers;
}

/* Peeled borders repeat a tile nine times, and the C compiler repeats it for each part. */
static int64_t most_unrolled_macs(const TileBody *body)
{
    const Target *target = body->options->target;
    if (target->unrolled_cost)
        return target->unrolled_cost;
    const bool has_borders = generic_flags(body->g) & EXPR_HAS_WITHIN;
    return MAX_UNROLLED_MACS / (has_borders ? 2 : 1) / (target->part_registers ? 2 : 1);
}

static bool fits_registers(const TileBody *body, const Tile *tile)
{
    const int64_t registers = registers_for(body, tile);
    const bool is_double = tile->lanes > 1 && body->g->accumulators.items[0].init->type == ELEM_F64;
    const int64_t accumulators =
        tile->rows * tile->vectors * body->g->accumulators.count * (is_double ? 2 : 1);
    if (body->row.scalar_sums)
        return accumulators * tile->lanes <= body->row.scalar_sums;
    return accumulators + held_registers(body, tile) + SPARE_REGISTERS <= registers &&
           accumulators * body->finish.count <= MAX_FINISH_NODES &&
           (!tile->unrolls_reduction || accumulators * body->steps <= most_unrolled_macs(body));
}

static Tile choose_reduction_tile(const TileBody *body, Tile tile)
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

/* Unrolls a square, whose rows are loaded whole. */
static bool tile_a_transposition(const TileBody *body, Tile *tile)
{
    const Generic *g = body->g;
    const Expr *load = tile->lanes > 1 ? transposed_load(g, tile->lane_axis, body->options) : NULL;
    if (!load)
        return false;
    const int axis = column_axis(g, load);
    const int64_t columns = min64(extent_of(g, axis), tile->lanes);
    const int64_t repeated_nodes = g->accumulators.count ? body->step.count : body->finish.count;
    if (body->options->target->is_microcontroller || columns < MIN_SHARED_COLUMNS ||
        columns * repeated_nodes > MAX_FINISH_NODES)
        return false;
    if (g->accumulators.count) {
        /* Only rows that share the square may join it. */
        const AxisSet sharing =
            is_contraction(g) ? ~generic_reduction_axes(g) & ~load->axes & generic_all_axes(g) : 0;
        tile->row_axis = sharing && may_tile(g, last_axis(sharing)) ? last_axis(sharing) : NO_AXIS;
        tile->rows = min64(extent_of(g, tile->row_axis), tile->lanes / 2);
        tile->unrolls_reduction = body->steps == columns;
        tile->unrolled_steps = columns;
    } else {
        tile->row_axis = axis;
        tile->rows = columns;
    }
    return true;
}

Tile choose_tile(const Generic *whole, const CodegenOptions *options)
{
    const Generic usual = generic_usual_path(whole);
    const Generic *g = &usual;
    const Target *target = options->target;
    const int innermost = innermost_tilable(g);
    Tile tile = {NO_AXIS, NO_AXIS, .lanes = 1, .vectors = 1, .rows = 1};
    if (innermost == NO_AXIS || options->no_vectors)
        return tile;
    const int64_t extent = extent_of(g, innermost);
    if (extent * elem_bytes(g->results.items[0].type->elem) >= MIN_BLOCK_BYTES &&
        is_block_copy(g, innermost))
        return (Tile){innermost, NO_AXIS, .lanes = extent, .vectors = 1, .rows = 1};

    const TileBody body = body_of(g, options);
    tile.lane_axis = choose_lane_axis(&body, target->lanes);
    tile.lanes = tile.lane_axis == NO_AXIS ? 1 : target->lanes;
    if (tile_a_transposition(&body, &tile))
        return tile;
    if (!g->accumulators.count) {
        tile.vectors = packs_stores(g, target, &tile) ? target->store_width : 1;
        return tile;
    }
    if (tile.lane_axis == NO_AXIS)
        tile.lane_axis = innermost;
    tile.unrolls_reduction = body.steps <= MAX_UNROLLED_STEPS && options->optimize != OPTIMIZE_SIZE;
    return choose_reduction_tile(&body, tile);
}
