/* A strategy is a named way to lower a layer. Adding one takes a file here and a line in
 * strategy.c. */
#ifndef TOSA2C_PASSES_STRATEGIES_STRATEGY_H
#define TOSA2C_PASSES_STRATEGIES_STRATEGY_H

#include "loops/generic.h"
#include "loops/options.h"

typedef struct {
    const char *name;
    const char *summary;
    /* Replaces a fused generic by others, or gives false and leaves it alone. May be NULL. */
    bool (*rewrite)(Context *ctx, Op *op, const CodegenOptions *options);
    /* The cycles that the layer would take, or infinity. `auto` tries only strategies that have it.
     */
    double (*estimate)(const Generic *g, const Target *target);
} Strategy;

extern const Strategy auto_strategy, direct_strategy;
extern const Strategy winograd_strategy, winograd2_strategy, winograd4_strategy;

/* Ends with NULL. */
extern const Strategy *const strategies[];
const Strategy *strategy_named(const char *name); /* NULL if unknown */

/* For estimates: a contraction of `macs` products over constants of `weight_bytes`. */
double contraction_cycles(double macs, double weight_bytes, const Target *target);

#endif
