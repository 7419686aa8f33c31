/* Tries several plans for --optimize=memory and --max-ram. */
#ifndef TOSA2C_PASSES_MEMORY_RAM_SEARCH_H
#define TOSA2C_PASSES_MEMORY_RAM_SEARCH_H

#include "ir/op.h"
#include "loops/options.h"

/* Compiles a fresh copy of the model up to its memory plan. */
typedef Op *PlanMaker(const CodegenOptions *options, void *user);

/* Whether search_plans() will ask for just one. */
bool takes_first_plan(const CodegenOptions *options);

/* Gives the module of the fastest plan that fits `options->max_ram`, or with --optimize=memory of
 * the smallest. */
Op *search_plans(const CodegenOptions *options, PlanMaker *make, void *user);

#endif
