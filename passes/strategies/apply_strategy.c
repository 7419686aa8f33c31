/* Lets the chosen strategy rewrite each layer before it is scheduled. A plan may choose another for
 * any layer, and a layer that its strategy does not suit takes the cheapest. */
#include <string.h>

#include "loops/analysis/contraction.h"
#include "loops/schedule_file.h"
#include "passes/contraction/methods.h"
#include "passes/registry.h"
#include "passes/schedule/version_1.h"
#include "passes/schedule/weight_traffic.h"
#include "passes/strategies/strategy.h"

typedef struct {
    Context *ctx;
    const CodegenOptions *options;
    int layer_count;
    Setting setting;
} Sweep;

static const Strategy *planned_strategy(const Sweep *sweep, const Generic *g)
{
    const LayerEntry *planned = find_layer(sweep->options->schedule, g->layer);
    if (!planned)
        return model_strategy(sweep->options);
    if (strcmp(planned->name, g->name) != 0 ||
        (strcmp(planned->shape, layer_shape(g)) != 0 &&
         !is_stored_shape(sweep->options->schedule, planned, g)))
        diag_fatal(sweep->ctx, planned->loc,
                   "this schedule was made for another model or other options: layer %d is %s %s",
                   g->layer, g->name, layer_shape(g));
    const Strategy *strategy = strategy_or_error(sweep->ctx, planned->loc, planned->strategy);
    if (strategy->tosa_pass && strategy != model_strategy(sweep->options))
        diag_fatal(sweep->ctx, planned->loc,
                   "'%s' suits only a whole model: write 'strategy %s' above", strategy->name,
                   strategy->name);
    return strategy;
}

static bool apply(const Sweep *sweep, const Strategy *strategy, Op *op)
{
    return !strategy->rewrite || strategy->rewrite(sweep->ctx, op, sweep->options);
}

static bool leaves_layers_to_auto(const Strategy *strategy)
{
    return strategy == &auto_strategy || (strategy->tosa_pass && !strategy->rewrite);
}

static void visit(Op *op, void *user)
{
    Sweep *sweep = user;
    const Generic *g = generic_properties(op);
    if (!generic_is_open(g))
        return;
    LayerEntry done = {.number = g->layer, .name = g->name, .loc = op->loc};
    if (sweep->options->record) {
        const Generic whole = generic_of(sweep->ctx, op);
        done.tensors = layer_tensors(&whole);
    }
    sweep->layer_count++;

    const Strategy *strategy = planned_strategy(sweep, g);
    done.took_default = !apply(sweep, strategy, op);
    if (done.took_default || leaves_layers_to_auto(strategy)) {
        strategy = cheapest_strategy(sweep->ctx, op, sweep->options, &sweep->setting);
        strategy = apply(sweep, strategy, op) ? strategy : &direct_strategy;
    }
    if (sweep->options->record && g->layer) {
        done.shape = layer_shape(g);
        done.strategy = strategy->name;
        done.macs = is_contraction(g) ? generic_points(g, generic_all_axes(g)) : 0;
        VEC_PUSH(sweep->ctx, &sweep->options->record->layers, done);
    }
}

static void check_layer_count(const Sweep *sweep, const ScheduleFile *plan)
{
    const char *message = "this schedule was made for another model or other options: there are";
    if (plan->layer_count && plan->layer_count != sweep->layer_count)
        diag_fatal(sweep->ctx, plan->count_loc, "%s %d layers", message, sweep->layer_count);
    if (plan->layers.count && VEC_LAST(&plan->layers).number > sweep->layer_count)
        diag_fatal(sweep->ctx, VEC_LAST(&plan->layers).loc, "%s only %d layers", message,
                   sweep->layer_count);
}

static void run(const PassRun *run)
{
    const CodegenOptions *options = run->codegen;
    Sweep sweep = {.ctx = run->ctx, .options = options, .setting = setting_of(run->root, options)};
    if (options->record)
        *options->record = (ScheduleFile){0};
    walk_replacing_constants(run, visit, &sweep);
    if (options->schedule)
        check_layer_count(&sweep, options->schedule);
    if (options->record) {
        options->record->target = options->target->name;
        options->record->strategy = model_strategy(options)->name;
        options->record->layer_count = sweep.layer_count;
    }
}

const Pass apply_strategy_pass = {
    .name = "apply-strategy",
    .summary = "Rewrite each layer by its lowering strategy",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_REWRITTEN,
    .run = run,
};
