/* The layer as it stands: the later passes pack its weights and tile it. */
#include <math.h>

#include "passes/contraction/methods.h"
#include "passes/strategies/strategy.h"

static double estimate(const Generic *g, const Setting *setting)
{
    Operands operands;
    if (!find_operands(g, setting->target->lanes, &operands))
        return 0;
    const MethodList methods = legal_methods(&operands, setting->target);
    double least = INFINITY;
    for (int i = 0; i < methods.count; i++)
        least = fmin(least, method_cycles(&operands, &methods.items[i], setting));
    return least;
}

const Strategy direct_strategy = {
    .name = "direct",
    .summary = "Packed weights and register tiles, blocked for the caches",
    .estimate = estimate,
};
