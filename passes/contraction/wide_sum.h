/* An integer contraction that sums in 64 bits, as shorter ones that cannot overflow 32. */
#ifndef TOSA2C_PASSES_CONTRACTION_WIDE_SUM_H
#define TOSA2C_PASSES_CONTRACTION_WIDE_SUM_H

#include "loops/generic.h"

/* Emits the contraction of the short sums, and leaves `g` to add them up. NULL, with `g` as it was,
 * if they would be too short to pay. */
Op *split_wide_sum(const Builder *b, Generic *g);

#endif
