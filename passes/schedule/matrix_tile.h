#ifndef TOSA2C_PASSES_SCHEDULE_MATRIX_TILE_H
#define TOSA2C_PASSES_SCHEDULE_MATRIX_TILE_H

#include "passes/schedule/lane_choice.h"
#include "passes/schedule/tiler.h"

/* The matrix unit's best tile, if it is faster than `usual`, whose sums take so many cycles for
 * the whole nest. */
Tile matrix_tile_or(const TileBody *body, Tile usual, double cycles);

#endif
