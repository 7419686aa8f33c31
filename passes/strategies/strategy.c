#include "passes/strategies/strategy.h"

#include <string.h>

#include "passes/option.h"

const Strategy *const strategies[] = {
    &auto_strategy,       &naive_strategy,     &im2col_strategy,
    &decomposed_strategy, &direct_strategy,    &winograd_strategy,
    &winograd2_strategy,  &winograd4_strategy, NULL,
};

static const Strategy *strategy_named(const char *name)
{
    for (const Strategy *const *strategy = strategies; *strategy; strategy++)
        if (strcmp((*strategy)->name, name) == 0)
            return *strategy;
    return NULL;
}

const Strategy *strategy_or_error(Context *ctx, Loc loc, const char *name)
{
    const char *names[COUNT_OF(strategies)] = {0};
    for (int i = 0; strategies[i]; i++)
        names[i] = strategies[i]->name;
    return strategy_named(
        option_check(ctx, loc, &(PassOption){"strategy", OPTION_WORD, NULL, names}, name));
}

const Strategy *model_strategy(const CodegenOptions *options)
{
    const Strategy *strategy = options->strategy ? strategy_named(options->strategy) : NULL;
    return strategy ? strategy : &auto_strategy;
}

/* Weights beyond the second cache stream in at a few bytes a cycle, partly behind the arithmetic.
 */
double contraction_cycles(double macs, double weight_bytes, const Target *target)
{
    const double macs_per_cycle = target->lanes > 1 ? 16 : 1;
    const double bytes_per_cycle = weight_bytes > (double)target->l2_bytes ? 4 : 16;
    return macs / macs_per_cycle + weight_bytes / bytes_per_cycle;
}
