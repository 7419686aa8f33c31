/* How much machine code a model has become, from the symbols of a built ELF program. */
#ifndef TOSA2C_EXECUTE_CODE_SIZE_H
#define TOSA2C_EXECUTE_CODE_SIZE_H

#include "support/context.h"

/* 1 + layer_count sizes: the whole model's, then those of the kernels that the C compiler did not
 * inline. All are 0 if the program has no symbols. */
const int64_t *code_sizes(Context *ctx, const char *program, const char *prefix, int layer_count);

#endif
