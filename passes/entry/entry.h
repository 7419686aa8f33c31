/* Finds the functions that are a model's entry points. */
#ifndef TOSA2C_PASSES_ENTRY_ENTRY_H
#define TOSA2C_PASSES_ENTRY_ENTRY_H

#include "ir/op.h"
#include "support/words.h"

/* Finds the function of this name. If `name` is NULL, it finds the chosen one of a linked
 * module, or else `main`, or else the only public one. Finding none is a fatal error. */
Op *entry_function(Context *ctx, const Op *module, const char *name);

/* The functions of a module whose calls have been inlined, and their names for a message. */
OpList entry_points(Context *ctx, const Op *module);
const char *list_entry_points(Context *ctx, const Op *module);

/* The names to give entry_function(), from a list with commas. If `list` is NULL, they are the
 * model's signatures if it has several and no `main`, and otherwise a single NULL. */
Words requested_entries(Context *ctx, const Op *module, const char *list);

/* For op_walk(): a call is a fatal error. */
void require_inlined(Op *op, void *ctx);

/* The tensors that it takes and gives, also once they have all become buffer arguments. */
const Type *entry_signature(Context *ctx, const Op *entry);

/* As "argument 0 ('input_1')". */
const char *describe_argument(Context *ctx, const Op *func, int index);

#endif
