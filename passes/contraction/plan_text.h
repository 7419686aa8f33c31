/* A plan as a schedule file gives it: any of the words
 *
 *     instruction=u8_i8x4 weights=i8 lanes=oc pixels=2 partial_sums=16
 *
 * What they leave open is chosen as usual. */
#ifndef TOSA2C_PASSES_CONTRACTION_PLAN_TEXT_H
#define TOSA2C_PASSES_CONTRACTION_PLAN_TEXT_H

#include "loops/generic.h"

enum { ANY_AXIS = -2, ANY_COUNT = -1 };

typedef struct {
    const Instruction *instruction; /* or NULL */
    Elem weights;                   /* or ELEM_NONE */
    int lane_axis;                  /* NO_AXIS for scalar code */
    int64_t pixels, partial_sums;   /* 0 for none */
    Loc loc;
} Wishes;

#define NO_WISHES ((Wishes){.lane_axis = ANY_AXIS, .pixels = ANY_COUNT, .partial_sums = ANY_COUNT})

/* Text that does not parse is a fatal error; `loc` is where it starts. */
Wishes wishes_from_text(const Generic *g, const Target *target, const char *text, Loc loc);

/* Of a planned contraction. */
const char *plan_to_text(const Generic *g);

#endif
