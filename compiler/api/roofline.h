/* The least that each layer could cost at the machine's peaks, and the peak that sets that. */
#ifndef TOSA2C_API_ROOFLINE_H
#define TOSA2C_API_ROOFLINE_H

#include "execute/peaks.h"
#include "loops/schedule_file.h"

typedef struct {
    int peak;    /* its place among the peaks */
    double cost; /* on one core; 0 if nothing can be said */
} Bound;

/* The most bytes that any of the model's layers needs a level of memory to hold. */
double largest_footprint(const ScheduleFile *record);

/* The bound for `last` and the layers that are timed with it. */
Bound layer_bound(Context *ctx, const ScheduleFile *record, const LayerEntry *last,
                  const Peaks *peaks);

#endif
