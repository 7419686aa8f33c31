/* Turns a planned program into the files that a user builds. */
#ifndef TOSA2C_EMIT_EMIT_H
#define TOSA2C_EMIT_EMIT_H

#include "emit/interface.h"
#include "support/output.h"

typedef OutputFile EmittedFile;

typedef struct {
    const char *prefix; /* of every external name, as in kws_run(); also the stem of the files */
    int64_t workspace_bytes, state_bytes, weight_bytes;
    const Interface *interface;
    bool needs_libm;
    bool has_parallel_loops;
    bool has_kernel_files;
    VEC(EmittedFile) files; /* the runtime's too */
} EmittedModel;

/* Takes a module for each tier of the target, with its memory planned. */
EmittedModel emit_model(Context *ctx, Op *const *modules, const CodegenOptions *options);

/* What follows the prefix in the name of a C file of "weights" or "kernels". They count from 1. */
const char *numbered_source_ending(Context *ctx, const char *kind, int number);

#endif
