/* How a contraction is done. plan-contractions chooses it, and later passes obey it.
 *
 * The axis along which the sums of one instruction lie has MARK_LANE, unless the plan makes a new
 * one. The operands are `a` and `b` as in analysis/contraction.h. */
#ifndef TOSA2C_LOOPS_PLAN_H
#define TOSA2C_LOOPS_PLAN_H

#include "target/target.h"

typedef struct {
    Elem storage;       /* from which the kernel reads it; ELEM_NONE to take it as it lies */
    bool may_copy;      /* if it does not lie so, or needs padding or arithmetic */
    bool follows_lanes; /* that copy has the lanes' elements side by side */
} OperandPlan;

typedef struct {
    const char *instruction; /* a name that the target knows; NULL if there is no plan */
    bool is_scalar;          /* the marked axis is not run in vectors */

    /* What stage-operands has yet to do: */
    OperandPlan a, b;
    bool retypes_producer; /* the producer of `a` stores the type, if it can, and saves a copy */

    /* At most one of these gives the contraction the form that the rest speaks of. The pass that
     * does so clears it. */
    int64_t partial_sums; /* split-reductions: this many sums for each result share its products */
    int64_t pixels;       /* fill-lanes: this many points of the axis before join the marked one */
    bool narrows_sums;    /* stage-operands: a sum of 64 bits is made of short ones of 32 */
} ContractionPlan;

#endif
