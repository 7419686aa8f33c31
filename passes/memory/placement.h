/* Packs blocks that live for a time into as few bytes as it can, the busiest into the fastest
 * pools. */
#ifndef TOSA2C_PASSES_MEMORY_PLACEMENT_H
#define TOSA2C_PASSES_MEMORY_PLACEMENT_H

#include "loops/options.h"

typedef struct Lifetime {
    int64_t bytes;
    int first, last; /* both are times at which it is alive */
    /* It may share bytes with this one if it starts at least `distance` before it. */
    const struct Lifetime *over;
    int64_t distance;
    int64_t accesses;
    /* The answer: */
    int pool;
    int64_t offset;
} Lifetime;

/* What fits no pool goes into the last, which is then filled past its capacity. */
typedef struct {
    int64_t alignment;
    int pool_count;
    int64_t capacity[MAX_POOLS];
    int64_t used[MAX_POOLS];
} Space;

/* Both place blocks above the bytes that `space` has in use, and add theirs to those. `count` is
 * not 0. */
void place_lifetimes(Context *ctx, Lifetime *lifetimes, int count, Space *space);
void place_for_good(Lifetime *block, Space *space); /* nothing will share its bytes */

#endif
