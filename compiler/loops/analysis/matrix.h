/* A tile whose sums the matrix unit makes. Its loops end like this:
 *
 *     kh, k by 16, k matrix, ow by 14 unroll, ow matrix, oc by 16 unroll, oc lanes
 *                  words     blocks           rows       vectors */
#ifndef TOSA2C_LOOPS_ANALYSIS_MATRIX_H
#define TOSA2C_LOOPS_ANALYSIS_MATRIX_H

#include "loops/generic.h"

/* Axes of a scheduled generic. `blocks` and `vectors` may be NO_AXIS. */
typedef struct {
    int first_sum, words, blocks, rows, vectors, lanes;
} MatrixTile;

/* Why the unit cannot make this generic's sums, whatever the loops; or NULL. */
const char *matrix_step_fault(const Generic *g, const Target *target);

/* Why a scheduled generic is no such tile; or else NULL, and `tile` is set. Constant weights need
 * not be packed yet. */
const char *matrix_tile_fault(const Generic *g, const Target *target, MatrixTile *tile);

#endif
