/* Cuts a model short, at tensors that have names. */
#ifndef TOSA2C_PASSES_ENTRY_CUT_H
#define TOSA2C_PASSES_ENTRY_CUT_H

#include "ir/op.h"

/* Makes the tensors in a list with commas the function's results, and removes the ops that only
 * the old ones needed. The name of a layer stands for its first result. */
void cut_at(Context *ctx, Op *func, const char *names);

#endif
