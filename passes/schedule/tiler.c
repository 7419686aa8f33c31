#include "passes/schedule/tiler.h"

#include "loops/analysis/access.h"
#include "loops/analysis/contraction.h"
#include "loops/analysis/window.h"
#include "loops/usual_path.h"
#include "passes/codegen/strided.h"
#include "passes/schedule/lane_choice.h"
#include "passes/schedule/matrix_tile.h"
#include "passes/schedule/sliding.h"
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
    MAX_PLAIN_STEP_NODES = 160,
    MIN_BLOCK_BYTES = 16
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
        if (g->axes.items[a].is_reduction && !load->arg_count &&
            window_stride(g->ctx, load, tile->row_axis, a) == 1)
            return true;
    return false;
}

/* How many of the instruction it takes to span a vector. */
static int64_t across(const TileBody *body, const Tile *tile)
{
    return body->instruction->n ? ceil_div(tile->lanes, body->instruction->n) : 1;
}

static bool decodes_weights(const Generic *g, const Expr *node)
{
    return node->kind == EXPR_PRIM && node->inputs && (node->axes & generic_reduction_axes(g)) &&
           elem_is_float(g->accumulators.items[0].init->type) && expr_is_static(g, node);
}

static double step_cycles(const TileBody *body, const Tile *tile, int64_t rows, int64_t vectors)
{
    const Target *target = body->options->target;
    const bool reuses_panel =
        is_contraction(body->g) && generic_points(body->g, generic_parallel_axes(body->g)) >
                                       extent_of(body->g, tile->lane_axis);
    TileStep step = {body->instruction, !elem_is_float(body->g->accumulators.items[0].init->type),
                     rows, .columns = vectors * across(body, tile),
                     .panel_bytes = reuses_panel ? vectors * tile->lanes *
                                                       (int64_t)sizeof(int32_t) * body->steps
                                                 : 0};
    for (int i = 0; i < body->step.count; i++) {
        const Expr *node = body->step.items[i];
        const int64_t count =
            copies(node, tile->row_axis, rows) * copies(node, tile->lane_axis, step.columns);
        step.loads += node->kind == EXPR_LOAD ? count : 0;
        step.other_ops += decodes_weights(body->g, node) ? count : 0;
    }
    if (target->costs->overlaps && tile->unrolled_steps)
        step.loads = 1 + ceil_div(rows + tile->unrolled_steps - 1, tile->unrolled_steps);
    return tile_step_cycles(target, &step);
}

static double tile_cycles(const TileBody *body, const Tile *tile, int64_t rows, int64_t vectors)
{
    const Target *target = body->options->target;
    if (!rows || !vectors)
        return 0;
    const double looping =
        tile->unrolls_reduction ? 0 : target->costs->loop / (double)max64(tile->unrolled_steps, 1);
    const int64_t stores =
        packs_stores(body->g, target, tile) ? ceil_div(vectors, target->store_width) : 0;
    return (step_cycles(body, tile, rows, vectors) + looping) * (double)body->steps +
           tile_edge_cycles(target, stores * rows);
}

static double row_cycles(const TileBody *body, const Tile *tile)
{
    const int64_t rows = extent_of(body->g, tile->row_axis);
    const int64_t vectors = ceil_div(extent_of(body->g, tile->lane_axis), tile->lanes);
    double cycles = 0;
    for (int last_row = 0; last_row < 2; last_row++) {
        for (int last_vector = 0; last_vector < 2; last_vector++) {
            const int64_t tiles =
                (last_row ? 1 : rows / tile->rows) * (last_vector ? 1 : vectors / tile->vectors);
            cycles +=
                (double)tiles * tile_cycles(body, tile, last_row ? rows % tile->rows : tile->rows,
                                            last_vector ? vectors % tile->vectors : tile->vectors);
        }
    }
    /* Each kind of remainder is another copy of the tile, to build and to keep in the cache. */
    const int kinds = (rows % tile->rows ? 2 : 1) * (vectors % tile->vectors ? 2 : 1);
    return cycles / (double)rows * (1 + body->options->target->costs->tile_copy * (kinds - 1));
}

/* Unrolls a window's taps, or where a loop's own instructions count, as much of the reduction as
 * the target likes. */
static void choose_unrolling(const TileBody *body, Tile *tile)
{
    const Target *target = body->options->target;
    if (body->options->optimize == OPTIMIZE_SIZE)
        return;
    if (target->costs->overlaps) {
        tile->unrolled_steps = shared_taps(body->g, target, tile->lane_axis, tile->row_axis);
        return;
    }
    const int64_t most =
        (int64_t)(target->costs->longest_trip / step_cycles(body, tile, tile->rows, tile->vectors));
    const int64_t trips = most / extent_of(body->g, generic_marked_axis(body->g, MARK_UNROLL));
    const int64_t extent = extent_of(body->g, innermost_free_reduction(body->g));
    int64_t divisor = max64(min64(trips, extent), 1);
    while (extent % divisor)
        divisor--;
    tile->unrolls_reduction = body->steps <= most;
    tile->unrolled_steps = divisor * 4 > min64(trips, extent) ? divisor : trips / 2;
}

/* Besides the sums, a step holds each vector's operand while the rows pass. An instruction of
 * several rows has those held instead. */
static int64_t held_registers(const TileBody *body, const Tile *tile)
{
    const Instruction *instruction = body->instruction;
    const int64_t held = tile->rows > 1 ? tile->vectors : 0;
    if (instruction->overlays_weights)
        return tile->rows + tile->vectors - 1;
    if (instruction->m > 1)
        return ceil_div(tile->rows, instruction->m);
    for (int i = 0; !body->options->target->costs->overlaps && i < body->step.count; i++)
        if (body->step.items[i]->kind == EXPR_LOAD && !is_dot(instruction) &&
            slides(body, tile, body->step.items[i]))
            return held + (tile->rows - 1) * tile->vectors;
    return held * max64(instruction->parts, 1);
}

/* Peeled borders repeat a tile up to nine times, so a tile with borders unrolls less. */
static int64_t most_unrolled_macs(const TileBody *body)
{
    const Target *target = body->options->target;
    if (!target->costs->overlaps)
        return (int64_t)(target->costs->longest_trip / target->costs->op);
    const bool has_borders = generic_flags(body->g) & EXPR_HAS_WITHIN;
    return MAX_UNROLLED_MACS / (has_borders ? 2 : 1);
}

/* Whether a tile without products is small enough. Its sums share no load, so a few keep the
 * processor busy, and more only add code. */
static bool is_lean(const TileBody *body, const Tile *tile)
{
    if (!body->options->target->costs->overlaps || is_contraction(body->g))
        return true;
    const int64_t copies = tile->rows * tile->vectors;
    return copies == 1 ||
           (copies <= MAX_LONE_VECTORS &&
            copies * body->step.count * (tile->unrolls_reduction ? body->steps : 1) <=
                MAX_PLAIN_STEP_NODES);
}

static bool fits_registers(const TileBody *body, const Tile *tile)
{
    const Target *target = body->options->target;
    const int64_t registers = tile->lanes == target->lanes ? target->registers : SCALAR_REGISTERS;
    const bool is_double = tile->lanes > 1 && body->g->accumulators.items[0].init->type == ELEM_F64;
    const int64_t accumulators = round_up(tile->rows, body->instruction->m) * tile->vectors *
                                 body->g->accumulators.count * (is_double ? 2 : 1);
    /* With one sum to an instruction, a tile of several vectors is bound by its loads, and GCC's
     * moves between registers cost more than it gains. */
    if (body->instruction->n == 1 && tile->lanes > 1 && tile->vectors > 1)
        return false;
    if (body->instruction->scalar_sums)
        return accumulators * tile->lanes <= body->instruction->scalar_sums;
    return accumulators + held_registers(body, tile) + SPARE_REGISTERS <= registers &&
           accumulators * body->finish.count <= MAX_FINISH_NODES &&
           (!tile->unrolls_reduction || accumulators * body->steps <= most_unrolled_macs(body));
}

/* The rows of one instruction share their weights. */
static bool may_be_rows(const TileBody *body, const Tile *tile, int axis)
{
    const Expr *step = body->g->accumulators.items[0].step;
    return axis != tile->lane_axis && may_tile(body->g, axis) &&
           !(body->instruction->m > 1 && varies_along(step->args[2], axis));
}

static Tile choose_reduction_tile(const TileBody *body, Tile tile)
{
    const Generic *g = body->g;
    const int64_t vectors = ceil_div(extent_of(g, tile.lane_axis), tile.lanes);
    choose_unrolling(body, &tile);
    Tile best = tile;
    double least = row_cycles(body, &best);
    for (int axis = g->axes.count - 1; axis >= NO_AXIS; axis--) {
        if (axis != NO_AXIS && !may_be_rows(body, &tile, axis))
            continue;
        tile.row_axis = axis;
        for (tile.rows = 1; tile.rows <= min64(extent_of(g, axis), MAX_TILE_ROWS); tile.rows++) {
            const int64_t most =
                min64(vectors, tile.rows > 1 ? MAX_TILE_VECTORS : MAX_LONE_VECTORS);
            for (tile.vectors = 1; tile.vectors <= most; tile.vectors++) {
                choose_unrolling(body, &tile);
                if (!fits_registers(body, &tile) || !is_lean(body, &tile))
                    break;
                const double cycles = row_cycles(body, &tile);
                if (cycles < least) {
                    best = tile;
                    least = cycles;
                }
            }
        }
    }
    const AxisSet rows = generic_parallel_axes(g) & ~AXIS_BIT(tile.lane_axis);
    return matrix_tile_or(body, best, least * (double)generic_points(g, rows));
}

/* Unrolls the short axis that lies inside the lanes, with as many vectors as keep its sums busy. */
static bool tile_to_interleave(const TileBody *body, Tile *tile)
{
    const Generic *g = body->g;
    const int axis = interleaved_axis(g, tile->lane_axis, body->options->target);
    if (axis == NO_AXIS || body->instruction->m > 1 ||
        (g->accumulators.count && transposed_load(g, tile->lane_axis, body->options)))
        return false;
    tile->row_axis = axis;
    tile->rows = extent_of(g, axis);
    if (g->accumulators.count == 1)
        tile->vectors = min64(MAX_LONE_VECTORS / tile->rows,
                              ceil_div(extent_of(g, tile->lane_axis), tile->lanes));
    tile->unrolls_reduction = g->accumulators.count &&
                              body->steps * tile->rows * tile->vectors <= most_unrolled_macs(body);
    return true;
}

/* Unrolls a square, whose rows are loaded whole. */
static bool tile_a_transposition(const TileBody *body, Tile *tile)
{
    const Generic *g = body->g;
    const Expr *load = tile->lanes > 1 ? transposed_load(g, tile->lane_axis, body->options) : NULL;
    if (!load)
        return false;
    const int axis = column_axis(g, load);
    const int64_t columns = min64(
        extent_of(g, axis),
        g->accumulators.count ? tile->lanes : columns_per_square(body->options->target, load));
    const int64_t repeated_nodes = g->accumulators.count ? body->step.count : body->finish.count;
    if (!target_has(body->options->target, SHUFFLES_LANES) || columns < MIN_SHARED_COLUMNS ||
        columns * repeated_nodes > MAX_FINISH_NODES)
        return false;
    if (g->accumulators.count) {
        /* Only rows that share the square may join it. */
        const AxisSet sharing = is_contraction(g) ? generic_parallel_axes(g) & ~load->axes : 0;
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

/* A tile of rows times columns does so much in a step that a loop around it is free. Unrolled, it
 * tempts the C compiler to load one side ahead of the loop over the other, and to spill it. */
static bool hides_its_loop(const TileBody *body, const Tile *tile)
{
    const Generic *g = body->g;
    const Expr *step = g->accumulators.items[0].step;
    return body->options->target->costs->overlaps && is_contraction(g) && body->steps > 2 &&
           varies_along(step->args[1], tile->lane_axis) !=
               varies_along(step->args[2], tile->lane_axis);
}

/* As the second half of a split reduction does. Unrolled, it becomes a few shuffles. */
static bool sums_few_vectors(const Generic *g, const Target *target)
{
    const int last = g->axes.count - 1;
    return g->accumulators.count == 1 && last >= 0 && generic_reduction_axes(g) == AXIS_BIT(last) &&
           is_reorderable_step(g->accumulators.items[0].step) &&
           may_fold_vectors(target, g->accumulators.items[0].step->args[1], last,
                            extent_of(g, last));
}

Tile choose_tile(const Generic *whole, const CodegenOptions *options)
{
    const Generic usual = generic_usual_path(whole);
    const Generic *g = &usual;
    const Target *target = options->target;
    const int innermost = innermost_tilable(g);
    Tile tile = {NO_AXIS, NO_AXIS, .lanes = 1, .vectors = 1, .rows = 1};
    if (options->no_vectors)
        return tile;
    if (innermost == NO_AXIS) {
        tile.unrolls_reduction = sums_few_vectors(g, target);
        return tile;
    }
    const int64_t extent = extent_of(g, innermost);
    if (extent * elem_bytes(g->results.items[0].type->elem) >= MIN_BLOCK_BYTES &&
        is_block_copy(g, innermost))
        return (Tile){innermost, NO_AXIS, .lanes = extent, .vectors = 1, .rows = 1};

    const TileBody body = body_of(g, options);
    tile.lane_axis = lane_axis_of(&body);
    tile.lanes = tile.lane_axis == NO_AXIS ? 1 : target->lanes;
    if (tile_to_interleave(&body, &tile) || tile_a_transposition(&body, &tile))
        return tile;
    if (!g->accumulators.count) {
        tile.vectors = packs_stores(g, target, &tile) ? target->store_width : 1;
        return tile;
    }
    if (tile.lane_axis == NO_AXIS)
        tile.lane_axis = innermost;
    tile.unrolls_reduction = body.steps <= MAX_UNROLLED_STEPS &&
                             options->optimize != OPTIMIZE_SIZE && !hides_its_loop(&body, &tile);
    return choose_reduction_tile(&body, tile);
}
