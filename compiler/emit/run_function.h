/* An entry point's public function, and how it reaches the function that calls the layers. */
#ifndef TOSA2C_EMIT_RUN_FUNCTION_H
#define TOSA2C_EMIT_RUN_FUNCTION_H

#include "emit/interface.h"

/* The signature of the function that calls one tier's kernels. With one tier, no slices and no
 * self-test, that is NAME_run() itself. */
void print_layers_signature(Text *out, const EntryPoint *entry, int tier);

/* The functions that call those: the choice of a tier, NAME_run(), its slices and the self-test. */
void print_run_function(Text *out, const EntryPoint *entry);

/* "int kws_run_slice(kws_place *place, void *workspace, ...)" */
void print_slice_signature(Text *out, const EntryPoint *entry);

/* "#if ...\n" and "#endif\n" around the code of a tier that a build may leave out. */
void open_tier(Text *out, Tier tier);
void close_tier(Text *out, Tier tier);

#endif
