/* Packs blocks that live for a time into as few bytes as it can. */
#ifndef TOSA2C_PASSES_MEMORY_PLACEMENT_H
#define TOSA2C_PASSES_MEMORY_PLACEMENT_H

#include "support/context.h"

typedef struct Lifetime {
    int64_t bytes;
    int first, last; /* both are times at which it is alive */
    /* It may share bytes with this one if it starts at least `distance` before it. */
    const struct Lifetime *over;
    int64_t distance;
    int64_t offset; /* the answer */
} Lifetime;

/* Gives the bytes that all of them take. */
int64_t place_lifetimes(Context *ctx, Lifetime *lifetimes, int count, int64_t alignment);

#endif
