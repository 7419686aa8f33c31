/* Decides what gets a variable in a kernel, and what it is called. */
#ifndef TOSA2C_PASSES_CODEGEN_NAMING_H
#define TOSA2C_PASSES_CODEGEN_NAMING_H

#include "loops/kernel.h"
#include "target/target.h"

/* Both add a number to the name if it is taken. */
int declare_unique(Context *ctx, Function *function, Variable variable);
int declare_buffer(Context *ctx, Function *function, const Value *buffer, bool is_written);

/* Gives a variable to each value that is used twice or lies deep in an expression, and a pointer to
 * each run of accesses that differ only by a constant. */
void name_values(Context *ctx, const Target *target, Function *function);

#endif
