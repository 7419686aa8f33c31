/* Takes the strategy with the lowest estimate. */
#include <math.h>

#include "loops/analysis/contraction.h"
#include "passes/strategies/strategy.h"

const Strategy *cheapest_strategy(Context *ctx, const Op *op, const CodegenOptions *options,
                                  int64_t model_weight_bytes)
{
    /* The others buy speed with flash and RAM. */
    if (options->target->is_microcontroller || options->optimize != OPTIMIZE_SPEED ||
        !is_contraction(generic_properties(op)))
        return &direct_strategy;
    const Generic g = generic_of(ctx, op);
    const Strategy *best = &direct_strategy;
    const Setting setting = {options->target, model_weight_bytes};
    double least = INFINITY;
    for (const Strategy *const *strategy = strategies; *strategy; strategy++) {
        const double cycles =
            (*strategy)->estimate ? (*strategy)->estimate(&g, &setting) : INFINITY;
        best = cycles < least ? *strategy : best;
        least = fmin(least, cycles);
    }
    return best;
}

const Strategy auto_strategy = {
    .name = "auto",
    .summary = "A cost model chooses for each layer",
};
