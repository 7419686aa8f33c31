#include "passes/schedule/matrix_tile.h"

#include "loops/analysis/matrix.h"
#include "passes/schedule/legality.h"
#include "passes/schedule/loop_order.h"
#include "support/integer.h"

/* The blocks along an axis, of which a tile takes up to `tile->rows`. */
static int64_t blocks_along(const Generic *g, const Tile *tile, int axis)
{
    return ceil_div(extent_of(g, axis), axis == tile->matrix_axis ? tile->matrix_rows : 1);
}

static double nest_cycles(const TileBody *body, const Tile *tile)
{
    const Generic *g = body->g;
    const int64_t blocks = blocks_along(g, tile, tile->row_axis);
    const int64_t vectors = ceil_div(extent_of(g, tile->lane_axis), tile->lanes);
    const double steps = (double)body->steps / (double)tile->unrolled_steps;
    double cycles = 0;
    for (int64_t height = 1; height <= MATRIX_BLOCKS; height++) {
        for (int64_t width = 1; width <= MATRIX_BLOCKS; width++) {
            const int64_t down = height == 1 ? blocks % MATRIX_BLOCKS : blocks / MATRIX_BLOCKS;
            const int64_t across = width == 1 ? vectors % MATRIX_BLOCKS : vectors / MATRIX_BLOCKS;
            cycles += (double)(down * across) *
                      matrix_tile_cycles(body->options->target, height, width, steps);
        }
    }
    for (int a = 0; a < g->axes.count; a++)
        if (!g->axes.items[a].is_reduction && a != tile->lane_axis && a != tile->row_axis)
            cycles *= (double)blocks_along(g, tile, a);
    return cycles;
}

static bool is_legal(const TileBody *body, const Tile *tile)
{
    const Schedule schedule = schedule_around(body->g, *tile, body->options->target);
    return !schedule_fault(body->g, &schedule, body->options);
}

Tile matrix_tile_or(const TileBody *body, Tile usual, double cycles)
{
    const Generic *g = body->g;
    if (matrix_step_fault(g, body->options->target) || innermost_free_reduction(g) == NO_AXIS)
        return usual;
    Tile tile = {.lane_axis = usual.lane_axis,
                 .lanes = usual.lanes,
                 .vectors = MATRIX_BLOCKS,
                 .rows = MATRIX_BLOCKS,
                 .unrolled_steps = matrix_words(extent_of(g, innermost_free_reduction(g)))};
    Tile best = usual;
    for (tile.matrix_axis = g->axes.count - 1; tile.matrix_axis >= 0; tile.matrix_axis--) {
        const int64_t extent = extent_of(g, tile.matrix_axis);
        tile.matrix_rows = ceil_div(extent, ceil_div(extent, MATRIX_SIDE));
        for (tile.row_axis = tile.matrix_axis; tile.row_axis >= 0; tile.row_axis--) {
            if (tile.matrix_axis == tile.lane_axis || tile.row_axis == tile.lane_axis ||
                !may_tile(g, tile.matrix_axis) || !may_tile(g, tile.row_axis))
                continue;
            const double own = nest_cycles(body, &tile);
            if (own < cycles && is_legal(body, &tile)) {
                best = tile;
                cycles = own;
            }
        }
    }
    return best;
}
