/* The one tiler. It knows a generic by its maps and body, and a target by its description. */
#ifndef TOSA2C_PASSES_SCHEDULE_TILER_H
#define TOSA2C_PASSES_SCHEDULE_TILER_H

#include "loops/schedule.h"

/* `rows` points of one axis by `vectors` vectors of another. */
typedef struct {
    int lane_axis, row_axis; /* or NO_AXIS */
    int64_t lanes, vectors, rows;
    bool unrolls_reduction;
    int64_t unrolled_steps; /* if not 0, of the innermost reduction, which stays a loop */
} Tile;

Tile choose_tile(const Generic *whole, const CodegenOptions *options);

#endif
