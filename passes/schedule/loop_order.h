/* The loops around a register tile: their order, their blocks, and the one that threads share. */
#ifndef TOSA2C_PASSES_SCHEDULE_LOOP_ORDER_H
#define TOSA2C_PASSES_SCHEDULE_LOOP_ORDER_H

#include "passes/schedule/tiler.h"

/* Orders the loops around a tile for the caches. The first axis of a group's member is its band. */
Schedule schedule_around(const Generic *g, Tile tile, const Target *target);

/* Marks the loop that threads share best; false if there is none. */
bool schedule_mark_band(const Generic *g, Schedule *schedule);

/* Roughly, in instructions. */
int64_t estimate_work(const Generic *g, const Target *target);

#endif
