/* A schedule as a user writes it.
 *
 *     loops := loop (',' loop)*
 *     loop  := AXIS ['by' STEP] ['unroll' | 'lanes']
 *
 * Which loop threads share is left out, since results must not depend on their number. */
#ifndef TOSA2C_PASSES_SCHEDULE_LOOP_TEXT_H
#define TOSA2C_PASSES_SCHEDULE_LOOP_TEXT_H

#include "loops/schedule.h"

/* Axes that share a name are told apart as x, x.2, x.3. */
const char *axis_label(const Generic *g, int axis);

const char *loops_to_text(const Generic *g, const Schedule *schedule);

/* Text that does not parse is a fatal error; `loc` is where it starts. */
Schedule loops_from_text(const Generic *g, const char *text, Loc loc);

#endif
