/* The variables that options add to a model. */
#ifndef TOSA2C_PASSES_STATE_VARIABLES_H
#define TOSA2C_PASSES_STATE_VARIABLES_H

#include "passes/frontend/control.h"

typedef struct {
    Context *ctx;
    Op *module;
    Map symbols;
} Variables;

Variables variables_of(Context *ctx, Op *module);

/* Its name is `stem`, with a number if that is taken. */
Op *add_variable(Variables *variables, Loc loc, const char *stem, const Attr *initial);

#endif
