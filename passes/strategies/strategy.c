#include "passes/strategies/strategy.h"

#include <string.h>

const Strategy *const strategies[] = {
    &auto_strategy,      &direct_strategy,    &winograd_strategy,
    &winograd2_strategy, &winograd4_strategy, NULL,
};

const Strategy *strategy_named(const char *name)
{
    for (const Strategy *const *strategy = strategies; *strategy; strategy++)
        if (strcmp((*strategy)->name, name) == 0)
            return *strategy;
    return NULL;
}

/* Weights beyond the second cache stream in at a few bytes a cycle, partly behind the arithmetic.
 */
double contraction_cycles(double macs, double weight_bytes, const Target *target)
{
    const double macs_per_cycle = target->lanes > 1 ? 16 : 1;
    const double bytes_per_cycle = weight_bytes > (double)target->l2_bytes ? 4 : 16;
    return macs / macs_per_cycle + weight_bytes / bytes_per_cycle;
}
