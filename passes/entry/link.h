/* Makes one module of several entry points. */
#ifndef TOSA2C_PASSES_ENTRY_LINK_H
#define TOSA2C_PASSES_ENTRY_LINK_H

#include "ir/op.h"

typedef struct {
    Op *module;            /* as the pipeline `isolate` leaves it */
    const char *name;      /* that its function gets */
    const char *shapes_of; /* see SHAPES_OF_ATTR; or NULL */
} LinkPart;

/* Takes the parts' ops. Variables of one name become one, and the first function is the chosen one.
 */
Op *link_entries(Context *ctx, int count, const LinkPart *parts);

#endif
