/* Builders of variables, which keep their values from one call of the model to the next. */
#ifndef TOSA2C_PASSES_FRONTEND_VARIABLES_H
#define TOSA2C_PASSES_FRONTEND_VARIABLES_H

#include "passes/frontend/build.h"

typedef struct {
    Context *ctx;
    Op *module;
    Map symbols; /* the module's functions and variables, by interned name */
} Variables;

Variables variables_of(Context *ctx, Op *module);

/* Declares one at the start of the module. Its name is `stem`, with a number if that is taken. */
Op *add_variable(Variables *variables, Loc loc, const char *stem, const Attr *initial);

Value *make_read(const Builder *b, const Op *variable);
void make_write(const Builder *b, const Op *variable, Value *value);

#endif
