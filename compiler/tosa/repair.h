/* Rewrites that turn one op's departure from the specification into valid TOSA.
 *
 * Each may be given any op, verified or not, and does nothing unless the op departs in its way and
 * the meaning is clear; it returns whether it changed anything. The op stays where it is, and new
 * ops go directly before or after it. */
#ifndef TOSA2C_TOSA_REPAIR_H
#define TOSA2C_TOSA_REPAIR_H

#include "ir/op.h"

/* Operands of unequal ranks that broadcast: prepends unit dimensions. */
bool repair_ranks(Context *ctx, Op *op);

/* A window whose stride leaves a remainder: shrinks the trailing pad, then slices the input. */
bool repair_stride_remainder(Context *ctx, Op *op);

/* Regions of cond_if or while_loop that use outer values: passes those as operands, and clones
 * constants inside. Inner ops must be repaired first. A while_loop may gain results. */
bool repair_captures(Context *ctx, Op *op);

/* An integer mul into less than i32, or with a shift on narrow operands: multiplies in i32. */
bool repair_narrow_mul(Context *ctx, Op *op);

/* A pad_const, zero point, shift or multiplier of rank 0: makes it a tensor of one element. */
bool repair_scalar_operands(Context *ctx, Op *op);

/* A reshape whose unknown extent is written as INT64_MIN: writes -1. */
bool repair_reshape_extent(Context *ctx, Op *op);

/* All of the above, and those that no old spelling needs. */
bool repair_departures(Context *ctx, Op *op);

#endif
