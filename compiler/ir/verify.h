#ifndef TOSA2C_IR_VERIFY_H
#define TOSA2C_IR_VERIFY_H

#include "ir/op.h"

/* Checks the structure below `root` (dominance, terminators, symbols), then each op by its OpDef.
 * Reports every fault; true if there is none. */
bool verify(Context *ctx, Op *root);

#endif
