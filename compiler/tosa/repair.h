/* Rewrites that turn one op's departures from the specification into valid TOSA.
 *
 * They may be given any op, verified or not, and do nothing unless its meaning is clear; they
 * return whether they changed anything. The op stays where it is, and new ops go directly before or
 * after it. Ops in its regions must be repaired first. */
#ifndef TOSA2C_TOSA_REPAIR_H
#define TOSA2C_TOSA_REPAIR_H

#include "ir/op.h"

/* Applies every repair. A while_loop whose regions capture values gains results. */
bool repair_departures(Context *ctx, Op *op);

/* Applies one repair alone: operands that broadcast and have unequal ranks get leading extents
 * of 1. */
bool repair_ranks(Context *ctx, Op *op);

#endif
