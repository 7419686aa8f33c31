/* Which function is the model, and the shapes that the user gives its arguments. */
#ifndef TOSA2C_PASSES_ENTRY_ENTRY_H
#define TOSA2C_PASSES_ENTRY_ENTRY_H

#include "ir/op.h"

/* The function of this name; if that is NULL, `main` or the only public one. Else a fatal error. */
Op *entry_function(Context *ctx, const Op *module, const char *name);

/* The tensors that it takes and gives, also once they have all become buffer arguments. */
const Type *entry_signature(Context *ctx, const Op *entry);

/* As "argument 0 ('input_1')". */
const char *describe_argument(Context *ctx, const Op *func, int index);

/* An argument's unknown leading extent is a batch, and becomes 1. Any other is an error. */
void bind_batches(Context *ctx, Op *func);

typedef struct {
    const char *argument; /* an index or a name */
    int rank;
    int64_t dims[MAX_RANK];
} ShapeBinding;

typedef VEC(ShapeBinding) ShapeBindings;

/* Reads "0=1x49x10,mask=1x49"; a fault is a fatal error. */
ShapeBindings parse_shape_bindings(Context *ctx, const char *text);

#endif
