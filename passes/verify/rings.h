/* Checks that the functions of a kernel read only rows that their rings still hold. */
#ifndef TOSA2C_PASSES_VERIFY_RINGS_H
#define TOSA2C_PASSES_VERIFY_RINGS_H

#include "passes/verify/trace.h"

/* Iteration r of a function touches the rows stride * r + `rows` of a buffer. The buffer has
 * room for `capacity` rows of `size` elements; `size` is 0 where the code does not show it. */
typedef struct {
    const Function *function;
    const Value *buffer;
    bool writes;
    int64_t stride, capacity, size;
    Range rows;
} RowUse;

typedef VEC(RowUse) RowUses;

void row_uses_add(Context *ctx, RowUses *uses, RowUse use);

/* Follows the kernel's calls in order, once for one thread and once for the most threads. */
void check_rings(Context *ctx, const Op *op, const RowUses *uses);

#endif
