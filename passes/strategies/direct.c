/* The layer as it stands: the later passes pack its weights and tile it. */
#include "loops/analysis/contraction.h"
#include "passes/strategies/strategy.h"

static double estimate(const Generic *g, const Setting *setting)
{
    const Target *target = setting->target;
    Contraction c;
    if (!match_contraction(g, target->lanes, &c))
        return 0;
    const MacRate rate = mac_rate(target, c.accumulator->type, c.a->range, c.b->range);
    return contraction_cycles((double)generic_points(g, generic_all_axes(g)) / rate.products,
                              (double)generic_points(g, c.b->axes) * rate.weight_bytes, setting);
}

const Strategy direct_strategy = {
    .name = "direct",
    .summary = "Packed weights and register tiles, blocked for the caches",
    .estimate = estimate,
};
