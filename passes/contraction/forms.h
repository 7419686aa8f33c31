/* The forms that a plan may give a contraction. The planner looks at them, and the passes that obey
 * it build the same. Each has the plan of `g`, less what asked for the form. */
#ifndef TOSA2C_PASSES_CONTRACTION_FORMS_H
#define TOSA2C_PASSES_CONTRACTION_FORMS_H

#include "loops/analysis/contraction.h"
#include "loops/substitute.h"

/* How many partial sums for each result would fill vectors best; 0 for none. `staged_axis`, unless
 * it is NO_AXIS, could take the lanes instead, for an instruction of depth `k`. */
int64_t partial_sums_worth_making(const Generic *whole, const Target *target, int staged_axis,
                                  int k);

/* False if the reduction cannot be cut so. */
bool form_partial_sums(const Generic *g, int64_t count, Generic *form);

/* How many pixels would fill a vector best; 0 if its channels do. */
int64_t pixels_worth_joining(const Generic *g, const Target *target);

/* False if they cannot be joined. Tables that repeat for each pixel are built by `b`. */
bool form_joined_pixels(const Builder *b, const Generic *g, int64_t pixels, Generic *form);

/* Of an integer contraction that sums in 64 bits: the shorter sums that cannot overflow 32. False
 * if they would be too short to pay. */
bool form_short_sums(const Generic *g, Generic *form);

/* The generic that adds those shorter sums up. */
Generic total_of_short_sums(const Generic *g, Value *sums);

/* For the generic that finishes what a new form began, and so needs no plan. */
static inline Generic without_plan(const Generic *g)
{
    Generic plain = generic_with_mark(g, NO_AXIS, MARK_LANE);
    plain.plan = (ContractionPlan){0};
    return plain;
}

#endif
