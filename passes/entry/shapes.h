/* The shapes that the user gives a function's arguments. A fault in the text is a fatal error. */
#ifndef TOSA2C_PASSES_ENTRY_SHAPES_H
#define TOSA2C_PASSES_ENTRY_SHAPES_H

#include "ir/op.h"

typedef struct {
    const char *argument; /* an index or a name */
    int rank;
    int64_t dims[MAX_RANK];
} ShapeBinding;

typedef VEC(ShapeBinding) ShapeBindings;

/* Reads "0=1x49x10,mask=1x49". */
ShapeBindings parse_shape_bindings(Context *ctx, const char *text);

/* Gives the arguments those shapes. An extent that has a name may also be bound alone, as in
 * "batch=4", and what one argument gets for it goes to the others that are still open. */
void bind_shapes(Context *ctx, Op *func, const char *text);

/* An argument's unknown leading extent is a batch, and becomes 1. Any other is an error. */
void bind_batches(Context *ctx, Op *func);

typedef struct {
    const char *bindings; /* "ids=1x16,mask=1x16"; or NULL */
    const char *name;     /* "1x16"; empty if there is no other choice */
} ShapeChoice;

typedef VEC(ShapeChoice) ShapeChoices;

/* Gives one choice for each place in lists such as "ids=1x16,1x64,mask=1x16,1x64". An argument
 * with a single shape has it in every choice. The text may be NULL. */
ShapeChoices shape_choices(Context *ctx, const char *text);

#endif
