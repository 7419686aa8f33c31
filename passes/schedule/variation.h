/* Schedules near the tiler's own, for a search. */
#ifndef TOSA2C_PASSES_SCHEDULE_VARIATION_H
#define TOSA2C_PASSES_SCHEDULE_VARIATION_H

#include "loops/schedule.h"

/* A legal schedule with another tile, cache block or order, chosen by `random`; false if none was
 * found. */
bool vary_schedule(const Generic *g, const CodegenOptions *options, uint64_t *random,
                   Schedule *schedule);

#endif
