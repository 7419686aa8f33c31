/* The loops around a register tile: their order, their blocks, and the one that threads share. */
#ifndef TOSA2C_PASSES_SCHEDULE_LOOP_ORDER_H
#define TOSA2C_PASSES_SCHEDULE_LOOP_ORDER_H

#include "passes/schedule/tiler.h"

/* Orders the loops around a tile for the caches. */
Schedule schedule_around(const Generic *g, Tile tile, const Target *target);

/* Marks the loop that threads share best; false if there is none. */
bool schedule_mark_band(const Generic *g, Schedule *schedule);

/* A rough count, as if it ran in full vectors. */
double generic_cycles(const Generic *whole, const Target *target);

#endif
