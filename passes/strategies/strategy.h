/* A strategy is a named way to lower a layer. Adding one takes a file here and a line in
 * strategy.c. */
#ifndef TOSA2C_PASSES_STRATEGIES_STRATEGY_H
#define TOSA2C_PASSES_STRATEGIES_STRATEGY_H

#include "loops/generic.h"
#include "loops/options.h"
#include "passes/pass.h"

typedef struct {
    const char *name;
    const char *summary;
    /* Replaces a fused generic by others, or gives false and leaves it alone. May be NULL. */
    bool (*rewrite)(Context *ctx, Op *op, const CodegenOptions *options);
    /* The layer's cycles with the price of its bytes, or infinity. `auto` tries only strategies
     * that have it.
     */
    double (*estimate)(const Generic *g, const Setting *setting);
    /* Changes the options under which the layer is compiled. May be NULL. */
    void (*configure)(CodegenOptions *options);
    /* Runs on the entry function before there are layers, so it suits only a whole model. */
    const Pass *tosa_pass;
} Strategy;

extern const Strategy auto_strategy, naive_strategy, direct_strategy;
extern const Strategy im2col_strategy, decomposed_strategy;
extern const Strategy winograd_strategy, winograd2_strategy, winograd4_strategy;

/* Ends with NULL. */
extern const Strategy *const strategies[];
const Strategy *strategy_or_error(Context *ctx, Loc loc, const char *name);
const Strategy *model_strategy(const CodegenOptions *options);

/* What `auto` takes for a fused generic. */
const Strategy *cheapest_strategy(Context *ctx, const Op *op, const CodegenOptions *options,
                                  const Setting *setting);

#endif
