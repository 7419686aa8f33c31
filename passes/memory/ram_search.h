/* Tries several plans for --optimize=memory, --max-ram and --pool. */
#ifndef TOSA2C_PASSES_MEMORY_RAM_SEARCH_H
#define TOSA2C_PASSES_MEMORY_RAM_SEARCH_H

#include "ir/op.h"
#include "loops/options.h"

/* Compiles a fresh copy of the model up to its memory plan. */
typedef Op *PlanMaker(const CodegenOptions *options, void *user);

/* By how much a planned function exceeds each limit; 0 if it keeps it, or there is none. */
int64_t bytes_past_max_ram(const Op *func, const CodegenOptions *options);
int64_t bytes_past_pools(const Op *func, const CodegenOptions *options);

/* Whether search_plans() will ask for just one. */
bool takes_first_plan(const CodegenOptions *options);

/* Gives the module of the fastest plan that keeps the limits, or with --optimize=memory of
 * the smallest. */
Op *search_plans(const CodegenOptions *options, PlanMaker *make, void *user);

#endif
