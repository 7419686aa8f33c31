/* Which functions are the model. */
#ifndef TOSA2C_PASSES_ENTRY_ENTRY_H
#define TOSA2C_PASSES_ENTRY_ENTRY_H

#include "ir/op.h"
#include "support/words.h"

/* The function of this name; if that is NULL, the chosen one of a linked module, `main` or the only
 * public one. Else a fatal error. */
Op *entry_function(Context *ctx, const Op *module, const char *name);

/* Of a module whose calls have been inlined: its functions, and their names for a message. */
OpList entry_points(Context *ctx, const Op *module);
const char *list_entry_points(Context *ctx, const Op *module);

/* Names for entry_function(): those in a list with commas. If that is NULL, a model's several
 * signatures, or else one NULL. */
Words requested_entries(Context *ctx, const Op *module, const char *list);

/* For op_walk(): a call is a fatal error. */
void require_inlined(Op *op, void *ctx);

/* The tensors that it takes and gives, also once they have all become buffer arguments. */
const Type *entry_signature(Context *ctx, const Op *entry);

/* As "argument 0 ('input_1')". */
const char *describe_argument(Context *ctx, const Op *func, int index);

#endif
