/* Takes the strategy with the lowest estimate. */
#include <math.h>

#include "loops/analysis/contraction.h"
#include "passes/strategies/strategy.h"

const Strategy *cheapest_strategy(Context *ctx, const Op *op, const CodegenOptions *options,
                                  const Setting *setting)
{
    /* The others buy speed with RAM. */
    if (options->optimize == OPTIMIZE_MEMORY || !is_contraction(generic_properties(op)))
        return &direct_strategy;
    const Generic g = generic_of(ctx, op);
    const Strategy *best = &direct_strategy;
    double least = INFINITY;
    for (const Strategy *const *strategy = strategies; *strategy; strategy++) {
        const bool competes = (*strategy)->estimate && *strategy != &direct_strategy;
        const double cycles = competes ? (*strategy)->estimate(&g, setting) : INFINITY;
        best = cycles < least ? *strategy : best;
        least = fmin(least, cycles);
    }
    /* Its estimate may read all weights, so it is asked only if there is a rival. */
    return isfinite(least) && least < direct_strategy.estimate(&g, setting) ? best
                                                                            : &direct_strategy;
}

const Strategy auto_strategy = {
    .name = "auto",
    .summary = "A cost model chooses for each layer",
};
