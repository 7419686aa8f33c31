/* Prints the functions that call the kernels in the model's order. */
#ifndef TOSA2C_EMIT_ENTRY_H
#define TOSA2C_EMIT_ENTRY_H

#include "emit/kernel_set.h"
#include "emit/weights.h"

typedef struct {
    bool shares_floats; /* with the caller, a later call or a custom operator */
    int progress_words; /* that a run keeps between slices */
} EntryNeeds;

/* `sets` has one for each tier. The code uses the macros BUFFER, STATE and WEIGHTS and, with a
 * weight file, `PREFIX_weights_header`. */
EntryNeeds print_entry_points(Text *out, const Interface *interface, const KernelSet *sets,
                              Weights *weights);

#endif
