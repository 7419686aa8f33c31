/* Makes one module of several entry points. */
#ifndef TOSA2C_PASSES_ENTRY_LINK_H
#define TOSA2C_PASSES_ENTRY_LINK_H

#include "ir/op.h"

typedef struct {
    Op *module;            /* as the pipeline `isolate` leaves it */
    const char *name;      /* that its function gets */
    const char *shapes_of; /* see SHAPES_OF_ATTR; or NULL */
} LinkPart;

/* Moves the parts' ops into a new module. Variables of one name become one variable, and the
 * first function becomes the chosen entry point. */
Op *link_entries(Context *ctx, int count, const LinkPart *parts);

#endif
