#ifndef TOSA2C_IR_VERIFY_H
#define TOSA2C_IR_VERIFY_H

#include "ir/op.h"

/* Checks the structure below `root` (dominance, terminators, symbols), then each op by its OpDef.
 * Reports every fault; true if there is none. Overwrites the values' scratch numbers. */
bool verify(Context *ctx, Op *root);

/* The same, but leaves TOSA's own rules to a validator that will report them with the rest. */
bool verify_structure(Context *ctx, Op *root);

/* Verifies one op of builtin.h. `symbols` are those of the module that is or holds the op. If it
 * is NULL, calls are not checked. */
void verify_builtin(Context *ctx, const Op *op, const Map *symbols);

#endif
