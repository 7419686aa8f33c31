/* The layers and nests of a schedule file of version 1. The nests that `tune` wrote list their
 * axes, and so show whether the compiler still makes that nest. */
#ifndef TOSA2C_PASSES_SCHEDULE_VERSION_1_H
#define TOSA2C_PASSES_SCHEDULE_VERSION_1_H

#include "loops/schedule.h"
#include "loops/schedule_file.h"

/* Whether the entry has the layer's shape, allowing for axes that the compiler now splits: those of
 * a resize, and of weights with a scale for each block. */
bool is_stored_shape(const ScheduleFile *file, const LayerEntry *entry, const Generic *g);

/* Whether the line lists its axes. One that does not must suit the nest as it is now. */
bool is_stored_nest(const NestEntry *entry);

/* False, with a note, if the nest no longer has the form that the loops were made for. */
bool migrate_nest(const Generic *g, const NestEntry *entry, Schedule *schedule);

void note_lost_nest(Context *ctx, const NestEntry *entry);

#endif
