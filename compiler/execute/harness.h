/* Gives the programs in runtime/harness one way to call any model. */
#ifndef TOSA2C_EXECUTE_HARNESS_H
#define TOSA2C_EXECUTE_HARNESS_H

#include "emit/emit.h"

typedef struct {
    EmittedModel code;
    CodegenOptions options;
    /* The entry point that is called, at the tier that this machine runs: */
    const EntryPoint *entry;
    const Type *signature; /* in static tensors */
    const Op *module;      /* with its memory planned */
} CompiledModel;

/* The header that a harness includes. No model's file can have its name. */
EmittedFile harness_header(Context *ctx, const CompiledModel *model, int calls,
                           int measured_layers);
enum { NOT_MEASURED = -1 };

/* The model's own header, after hooks that let a harness time or dump its layers. */
EmittedFile header_with_hooks(Context *ctx, const CompiledModel *model, EmittedFile header);

#endif
