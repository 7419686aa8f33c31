/* The bounds of slices. One may be data and still lie a known distance from another, as in
 * x[position : position + 4]. */
#ifndef TOSA2C_PASSES_FRONTEND_BOUNDS_H
#define TOSA2C_PASSES_FRONTEND_BOUNDS_H

#include "passes/frontend/build.h"

/* An element of a vector of integers. */
typedef struct {
    Value *value; /* of rank 0 */
    bool is_known;
    int64_t number; /* if it is known; clamped to 32 bits, so that sums of a few cannot overflow */
} Bound;

Bound bound_at(const Builder *b, Value *vector, int64_t index);
Bound known_bound(int64_t number); /* without a value */

/* Whether `to` - `from` is the same for all data. */
bool find_distance(Context *ctx, Bound from, Bound to, int64_t *distance);

#endif
