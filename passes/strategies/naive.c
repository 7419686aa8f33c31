/* The baseline: each op in scalar loops of its own, over the weights as the model has them. */
#include "passes/strategies/strategy.h"

static void configure(CodegenOptions *options)
{
    options->no_fusion = options->no_packing = options->no_vectors = true;
}

const Strategy naive_strategy = {
    .name = "naive",
    .summary = "Untiled and unfused scalar loops, the baseline",
    .configure = configure,
};
