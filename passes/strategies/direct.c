/* The layer as it stands: the later passes pack its weights and tile it. */
#include "passes/strategies/strategy.h"

static double estimate(const Generic *g, const Target *target)
{
    double weight_bytes = 0;
    for (int slot = 0; slot < g->inputs.count; slot++)
        if (value_constant(g->inputs.items[slot]))
            weight_bytes += (double)type_bytes(g->inputs.items[slot]->type);
    return contraction_cycles((double)generic_points(g, generic_all_axes(g)), weight_bytes, target);
}

const Strategy direct_strategy = {
    .name = "direct",
    .summary = "Packed weights and register tiles, blocked for the caches",
    .estimate = estimate,
};
