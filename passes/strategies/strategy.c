#include "passes/strategies/strategy.h"

#include <math.h>
#include <string.h>

#include "loops/schedule_file.h"
#include "passes/contraction/mac_choice.h"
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

static bool spans(Elem storage, Range range)
{
    return range.high - range.low <= elem_max(storage) - elem_min(storage);
}

MacRate mac_rate(const Target *target, Elem sum, Range input, Range weight)
{
    /* So that a few hundred typical products still sum exactly in f32. */
    const int64_t largest_float_product = F32_EXACT / 8;
    const MacRate floats = {1, sizeof(float)};
    const MacRate plain_integers = {0.75, sizeof(int32_t)};
    if (elem_is_float(sum))
        return floats;
    for (const MacRow *row = target->rows; row->depth && sum == ELEM_I32; row++) {
        if (elem_is_float(row->sum) && range_mul(input, weight).high <= largest_float_product)
            return floats;
        if (row->depth > 1 && spans(row->a, input) && spans(row->b, weight))
            return (MacRate){row->depth, elem_bytes(row->b)};
    }
    return plain_integers;
}

/* Weights stream in from the nearest level that holds them all, mostly behind the arithmetic. */
double contraction_cycles(double macs, double weight_bytes, const Setting *setting)
{
    const double third_cache_bytes = 16 << 20;
    const double all_weights = weight_bytes + (double)setting->model_weight_bytes;
    const double bytes_per_cycle = all_weights <= (double)setting->target->l2_bytes ? 24
                                   : all_weights <= third_cache_bytes               ? 12
                                                                                    : 4;
    const double computing = macs / (setting->target->lanes > 1 ? 16 : 1);
    const double streaming = weight_bytes / bytes_per_cycle;
    return fmax(computing, streaming) + fmin(computing, streaming) / 3;
}
