#ifndef TOSA2C_LOOPS_ANALYSIS_COLLAPSE_H
#define TOSA2C_LOOPS_ANALYSIS_COLLAPSE_H

#include "loops/generic.h"

/* Merges each pair of axes that all loads and stores walk as one, such as kw and ic of a
 * convolution over a padded copy. The axes in `keep`, and those of a group, stay as they are. */
Generic generic_collapse(const Generic *g, AxisSet keep);

#endif
