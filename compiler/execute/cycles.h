/* Modelled cycles: QEMU traces one call, and a model of the core prices what it ran. */
#ifndef TOSA2C_EXECUTE_CYCLES_H
#define TOSA2C_EXECUTE_CYCLES_H

#include "execute/execute.h"

bool has_cycle_model(const Target *target);

/* How many of QEMU's blocks to trace. It takes about a second for a million. */
enum { BRIEF_TRACE = 4 * 1000 * 1000, LONG_TRACE = 30 * 1000 * 1000 };

/* Gives the cycles of a call, then each layer's share. The runner must have been built to
 * measure. NULL if the target has no model of its cycles, or if the call outlasts the trace. */
const double *model_cycles(const Runner *runner, int64_t most_blocks);

#endif
