/* Runs a compiled model once, in a child process. */
#ifndef TOSA2C_EXECUTE_EXECUTE_H
#define TOSA2C_EXECUTE_EXECUTE_H

#include "execute/harness.h"
#include "execute/toolchain.h"

/* Takes one dense attribute for each argument, none a splat, and stores one for each result. An
 * error code from the model is a fatal error. */
void execute_model(Context *ctx, const CompiledModel *model, const BuildOptions *options,
                   const Attr *const *inputs, const Attr **outputs);

#endif
