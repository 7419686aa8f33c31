/* Turns a planned module into the files that a user builds. */
#ifndef TOSA2C_EMIT_EMIT_H
#define TOSA2C_EMIT_EMIT_H

#include "ir/op.h"
#include "loops/options.h"
#include "support/output.h"

typedef OutputFile EmittedFile;

typedef struct {
    const char *prefix; /* of every external name, as in kws_run(); also the stem of the files */
    int64_t workspace_bytes, state_bytes, weight_bytes;
    bool needs_libm;
    bool has_parallel_loops;
    VEC(EmittedFile) files; /* the runtime's too */
} EmittedModel;

/* The module holds one function, whose memory has been planned. */
EmittedModel emit_model(Context *ctx, const Op *module, const CodegenOptions *options);

/* What follows the prefix in the name of a C file of weights; they are numbered from 1. */
const char *weight_source_ending(Context *ctx, int number);

#endif
