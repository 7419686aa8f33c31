/* Builds a model as a shared library, with the one interface that tosa2c_build_library() gives. */
#ifndef TOSA2C_EXECUTE_SHARED_LIBRARY_H
#define TOSA2C_EXECUTE_SHARED_LIBRARY_H

#include "execute/harness.h"
#include "execute/toolchain.h"

/* A fatal error if this process could not run the target's code. */
void require_loadable(Context *ctx, const Target *target);

/* Writes the library, and the weight file if there is one. */
void write_shared_library(Context *ctx, const CompiledModel *model, const BuildOptions *options,
                          const char *directory);

#endif
