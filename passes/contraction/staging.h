/* Staging: a copy of a contraction's operand that is padded, converted and laid out as the hot loop
 * wants to read it. The copy is a generic of its own; a group can then keep it to a few rows. */
#ifndef TOSA2C_PASSES_CONTRACTION_STAGING_H
#define TOSA2C_PASSES_CONTRACTION_STAGING_H

#include "loops/generic.h"

typedef struct {
    Elem storage;
    int inner_axis; /* that is to be contiguous in the copy, or NO_AXIS */
    int slack;      /* elements after each row that may be read and mean nothing */
    /* If depth is not 0, each 32-bit word of the copy holds the operand at `depth` consecutive
     * points of depth_axis, and past its end zeros or whatever a window would slide on to. */
    int depth, depth_axis;
    bool ends_in_zeros; /* rules out that sliding on, as one factor of each dot must */
} StagingForm;

typedef struct {
    Value *tensor;
    Affine offset; /* with a depth, depth_axis counts words */
} Staged;

Staged stage_operand(const Builder *b, const Generic *g, const Expr *operand, StagingForm form);

/* The same, as a load that takes the operand's place in `g`. */
const Expr *staged_load(const Builder *b, Generic *g, const Expr *operand, StagingForm form);

/* What stage_operand() would give, with nothing built. */
Affine staged_offset(const Generic *g, const Expr *operand, StagingForm form);

/* Whether the plan has the operand copied. */
bool needs_copy(const Expr *operand, OperandPlan plan, int lane_axis);

static inline StagingForm planned_form(OperandPlan plan, int lane_axis)
{
    return (StagingForm){plan.storage, .inner_axis = plan.follows_lanes ? lane_axis : NO_AXIS};
}

static inline bool is_plain_load(const Expr *expr, Elem storage)
{
    return expr->kind == EXPR_LOAD && !expr->arg_count && expr->storage == storage;
}

#endif
