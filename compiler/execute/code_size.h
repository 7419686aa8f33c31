/* How much machine code a model has become; read from a built ELF program. */
#ifndef TOSA2C_EXECUTE_CODE_SIZE_H
#define TOSA2C_EXECUTE_CODE_SIZE_H

#include "execute/harness.h"

/* 1 + layer_count sizes: the whole model's, then those of the kernels that the C compiler did not
 * inline. All are 0 if the program has no symbols. */
const int64_t *code_sizes(Context *ctx, const char *program, const CompiledModel *model,
                          int layer_count);

typedef struct {
    int64_t flash_bytes; /* code, constants, and the initial values of data */
    int64_t ram_bytes;   /* static data */
} Footprint;

/* Measures the whole program. Both sizes are 0 if it is no ELF file. */
Footprint footprint_of(Context *ctx, const char *program);

#endif
