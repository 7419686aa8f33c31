/* The rules that a schedule must keep: those of loops/schedule.h, and the back end's limits. */
#ifndef TOSA2C_PASSES_SCHEDULE_LEGALITY_H
#define TOSA2C_PASSES_SCHEDULE_LEGALITY_H

#include "loops/schedule.h"

/* NULL, or the rule that a group adds. */
const char *group_fault(const Generic *g, const Schedule *schedule);

/* NULL if the schedule is legal, else the rule that it breaks. */
const char *schedule_fault(const Generic *g, const Schedule *schedule,
                           const CodegenOptions *options);

#endif
