#include "passes/strategies/strategy.h"

#include <string.h>

#include "loops/schedule_file.h"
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

CodegenOptions layer_options(const CodegenOptions *options, int layer)
{
    const LayerEntry *planned = find_layer(options->schedule, layer);
    const Strategy *strategy =
        planned ? strategy_named(planned->strategy) : model_strategy(options);
    CodegenOptions configured = *options;
    if (strategy && strategy->configure)
        strategy->configure(&configured);
    return configured;
}
