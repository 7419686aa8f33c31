/* Checks that the functions of a kernel read only rows that their rings still hold. */
#ifndef TOSA2C_PASSES_VERIFY_RINGS_H
#define TOSA2C_PASSES_VERIFY_RINGS_H

#include "passes/verify/trace.h"

/* Iteration r of a function touches the rows stride * r + `rows` of a buffer, which has room for
 * `capacity` rows of this `size`. That is 0 where the code does not show it. */
typedef struct {
    const Function *function;
    const Value *buffer;
    bool writes;
    int64_t stride, capacity, size;
    Range rows;
} RowUse;

typedef VEC(RowUse) RowUses;

void row_uses_add(Context *ctx, RowUses *uses, RowUse use);

/* Runs the kernel's calls in order, on one thread and on the most. */
void check_rings(Context *ctx, const Op *op, const RowUses *uses);

#endif
