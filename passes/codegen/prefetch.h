/* Asks early for the cache lines that a processor would not fetch in time by itself. */
#ifndef TOSA2C_PASSES_CODEGEN_PREFETCH_H
#define TOSA2C_PASSES_CODEGEN_PREFETCH_H

#include "loops/kernel.h"
#include "passes/codegen/site.h"

/* Gives the stores from `start` on a prefetch each, if they go to more rows than the processor
 * follows, as in a transposition. */
void prefetch_stores(const Generic *g, const Target *target, StmtList *out, int start);

/* While the tiles work on one block of weights, each trip of one loop fetches a share of the next.
 * The first tile would otherwise wait for all of a block, and the others leave the memory idle. */
typedef struct {
    int axis; /* of that loop; or NO_AXIS */
    int slot;
    Affine offset;
    int64_t lines;
} Lookahead;

Lookahead plan_lookahead(const Generic *g, const Setting *setting);
void prefetch_weights(const Generic *g, const Lookahead *ahead, const Site *site, StmtList *out);

#endif
