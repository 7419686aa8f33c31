/* A window's row that lies in the padding changes no sum. Where branches are cheap, one that skips
 * it replaces a copy of the nest for each row of the border.
 *
 *         for kh { acc += within(oh + kh, x, 0) * w }
 *     ->  for kh { if (0 <= oh + kh < H) acc += x * w } */
#ifndef TOSA2C_PASSES_CODEGEN_SKIPPED_TAPS_H
#define TOSA2C_PASSES_CODEGEN_SKIPPED_TAPS_H

#include "loops/generic.h"

/* Takes such a guard out of a scheduled generic's step, and gives it; or NULL. */
const Expr *take_row_guard(Generic *body);

#endif
