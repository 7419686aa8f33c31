/* How far a kernel's output may lie over an input that it reads for the last time. */
#ifndef TOSA2C_LOOPS_ANALYSIS_OVERLAP_H
#define TOSA2C_LOOPS_ANALYSIS_OVERLAP_H

#include "loops/generic.h"

/* A loop.kernel's `overlaps` attribute lists these, as three integers each. */
typedef struct {
    int64_t output, input; /* operands */
    int64_t distance;      /* the output must start at least this many bytes before the input */
} Overlap;

enum { OVERLAP_FIELDS = 3 };

/* For a scheduled generic or the members of a group, which run on one thread. False if no distance
 * is known to be safe. */
bool overlap_distance(Context *ctx, Op *const *members, int count, const Value *input,
                      int64_t *distance);

/* Whether a scheduled generic's one result may be the very buffer of this input: it reads each
 * element where it then stores, or ahead of that as it moves upwards. */
bool may_store_over(const Generic *g, int slot);

int overlap_count(const Op *kernel);
Overlap overlap_at(const Op *kernel, int index);

#endif
