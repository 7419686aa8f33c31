/* How far a module of loop IR has come. Passes may be left out, but none runs after a later one. */
#ifndef TOSA2C_LOOPS_STAGE_H
#define TOSA2C_LOOPS_STAGE_H

#include "ir/op.h"
#include "target/target.h"

typedef enum {
    STAGE_NONE,
    STAGE_FUSED,     /* the generics are the model's layers */
    STAGE_REWRITTEN, /* by their strategies */
    STAGE_PLANNED,
    STAGE_SPLIT,
    STAGE_FILLED,
    STAGE_STAGED,
    STAGE_CUT,
    STAGE_RESCALED,
    STAGE_GROUPED,
    STAGE_PADDED,
    STAGE_WORDS,
    STAGE_SCHEDULED,
    STAGE_PACKED,
    STAGE_BUFFERIZED,
    STAGE_KERNELS,
    STAGE_PLACED,
    STAGE_COUNT
} Stage;

/* What the module says; for one that was written by hand, what its ops show. */
Stage module_stage(Context *ctx, Op *module);

void module_set_stage(Context *ctx, Op *module, Stage stage);

/* From STAGE_PLANNED on, the ops are right only for one target's vectors and instructions. Both are
 * fatal if the module is bound to another. */
void module_bind_target(Context *ctx, Op *module, const Target *target);
void module_require_target(Context *ctx, const Op *module, const Target *target);

void module_set_target(Context *ctx, Op *module, const Target *target); /* without a check */

/* A fatal error if the target has tiers, for each of which the module would need its own loops. */
void module_require_one_tier(Context *ctx, const Op *module, const Target *target);

#endif
