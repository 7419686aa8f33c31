/* The statements that write a finished tile. */
#ifndef TOSA2C_PASSES_CODEGEN_STORES_H
#define TOSA2C_PASSES_CODEGEN_STORES_H

#include "loops/kernel.h"
#include "passes/codegen/vectorize.h"

/* `is_block` says that the widening's lanes are a plain copy or fill of any length. */
void add_stores(const Widening *w, bool is_block, StmtList *out);

/* Merges the stores from `start` on. Neighbouring vectors narrow together, in twos and fours, with
 * fewer shuffles than one by one. */
void merge_stores(Context *ctx, const Target *target, StmtList *out, int start);

#endif
