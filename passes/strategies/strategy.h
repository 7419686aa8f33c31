/* A strategy is a named way to lower a layer. Adding one takes a file here and a line in
 * strategy.c. */
#ifndef TOSA2C_PASSES_STRATEGIES_STRATEGY_H
#define TOSA2C_PASSES_STRATEGIES_STRATEGY_H

#include "loops/generic.h"
#include "loops/options.h"
#include "passes/pass.h"

/* Where a layer runs. */
typedef struct {
    const Target *target;
    int64_t model_weight_bytes; /* of all layers, which share the caches */
} Setting;

typedef struct {
    const char *name;
    const char *summary;
    /* Replaces a fused generic by others, or gives false and leaves it alone. May be NULL. */
    bool (*rewrite)(Context *ctx, Op *op, const CodegenOptions *options);
    /* The cycles that the layer would take, or infinity. `auto` tries only strategies that have it.
     */
    double (*estimate)(const Generic *g, const Setting *setting);
    /* Changes the options under which the layer is compiled. May be NULL. */
    void (*configure)(CodegenOptions *options);
    /* Runs on the entry function before there are layers, so it suits only a whole model. */
    const Pass *tosa_pass;
} Strategy;

extern const Strategy auto_strategy, naive_strategy, direct_strategy;
extern const Strategy im2col_strategy, decomposed_strategy;
extern const Strategy winograd_strategy, winograd2_strategy, winograd4_strategy;

/* Ends with NULL. */
extern const Strategy *const strategies[];
const Strategy *strategy_or_error(Context *ctx, Loc loc, const char *name);
const Strategy *model_strategy(const CodegenOptions *options);

/* The options as the strategy of a layer has them; for layer 0, as the model's strategy does. */
CodegenOptions layer_options(const CodegenOptions *options, int layer);

/* What `auto` takes for a fused generic. */
const Strategy *cheapest_strategy(Context *ctx, const Op *op, const CodegenOptions *options,
                                  int64_t model_weight_bytes);

/* For estimates: how many products a lane makes in the time of one in f32, and the size of a packed
 * weight. The ranges are those of integer factors. */
typedef struct {
    double products, weight_bytes;
} MacRate;

MacRate mac_rate(const Target *target, Elem sum, Range input, Range weight);

/* The cycles of a contraction of `macs` f32 products over constants of `weight_bytes`. */
double contraction_cycles(double macs, double weight_bytes, const Setting *setting);

#endif
