/* What is printed: entry points, each planned once for every tier of the target. */
#ifndef TOSA2C_EMIT_PROGRAM_H
#define TOSA2C_EMIT_PROGRAM_H

#include "ir/op.h"
#include "target/target.h"

typedef struct {
    const char *name; /* as given; NULL for a program's only one */
    /* By tier. Each holds one function, whose memory has been planned. All agree on its arguments,
     * and all modules of a program on where a variable lies. */
    Op *modules[MAX_TIERS];
} PlannedEntry;

typedef struct {
    VEC(PlannedEntry) entries;
    bool differs_by_shape; /* its entry points are one function, for several shapes */
} PlannedProgram;

#endif
