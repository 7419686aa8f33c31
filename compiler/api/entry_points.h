/* The entry points that the files, "entry" and "shape" ask for. */
#ifndef TOSA2C_API_ENTRY_POINTS_H
#define TOSA2C_API_ENTRY_POINTS_H

#include "api/settings.h"
#include "emit/interface.h"

/* The model itself, if it has one entry point. Otherwise a new one that holds them all, and in
 * which the one that "entry-point" names is chosen; without that option, the first. */
const tosa2c_model *linked_model(const tosa2c_model *model, const tosa2c_options *options);

/* As linked_model(), but without "entry-point" it chooses the entry point that the inputs fit. */
const tosa2c_model *called_model(const tosa2c_model *model, const tosa2c_options *options,
                                 size_t count, const tosa2c_tensor *const *inputs, int calls);

const tosa2c_entry *const *public_entries(Context *ctx, const Interface *interface);

#endif
