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
    /* If not 0, the matrix unit takes this many points of `matrix_axis` as one of the `rows`. */
    int64_t matrix_rows;
    int matrix_axis;
} Tile;

Tile choose_tile(const Generic *whole, const CodegenOptions *options);

#endif
