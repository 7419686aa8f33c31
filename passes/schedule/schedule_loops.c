/* Chooses each generic's loops, and splits its axes into them.
 *
 *     axes oh, ow, oc | kh, kw, ic
 * ->  loops oh (band), ow by 6, oc by 16 | kh, k | ow unroll 6, oc unroll 2, oc lanes 8 */
#include "loops/analysis/collapse.h"
#include "loops/schedule_file.h"
#include "passes/registry.h"
#include "passes/schedule/loop_order.h"
#include "passes/schedule/loop_text.h"
#include "passes/strategies/strategy.h"

/* Starting and joining threads costs about a tenth of this many instructions. */
enum { WORK_WORTH_THREADS = 36000 };

/* Computed stores may collide, and a status has no home that threads share. */
static bool may_run_in_parallel(const Generic *g)
{
    for (int i = 0; i < g->stores.count; i++)
        if (g->stores.items[i].scatter && g->stores.items[i].scatter->inputs)
            return false;
    return !(generic_flags(g) & EXPR_HAS_CHECK);
}

/* Of the op and the members that follow it. */
static bool is_worth_threads(const Op *op, const CodegenOptions *options)
{
    int64_t work = 0;
    for (; options->threads > 1 && options->optimize != OPTIMIZE_MEMORY; op = op->next) {
        const Generic *g = generic_properties(op);
        if (!may_run_in_parallel(g))
            return false;
        work += estimate_work(g, options->target);
        if (!g->group.rate || g->group.is_last)
            break;
    }
    return work >= WORK_WORTH_THREADS;
}

typedef struct {
    const PassRun *run;
    int *nests_seen; /* of each layer that the plan lists */
} Sweep;

static Schedule choose_loops(const Sweep *sweep, const Generic *g)
{
    const CodegenOptions configured = layer_options(sweep->run->codegen, g->layer);
    const CodegenOptions *options = &configured;
    const LayerEntry *layer = find_layer(options->schedule, g->layer);
    const int number = layer ? ++sweep->nests_seen[layer - options->schedule->layers.items] : 0;
    for (int i = 0; layer && i < layer->nests.count; i++)
        if (layer->nests.items[i].number == number && *layer->nests.items[i].loops)
            return loops_from_text(g, layer->nests.items[i].loops, layer->nests.items[i].loc,
                                   options);
    return schedule_around(g, choose_tile(g, options), options->target);
}

static void record_loops(ScheduleFile *record, const Op *op, const Generic *g,
                         const Schedule *loops)
{
    LayerEntry *layer = find_layer(record, g->layer);
    if (!layer)
        return;
    const NestEntry nest = {.number = layer->nests.count + 1,
                            .loops = loops_to_text(g, loops),
                            .generic = COPY_ARRAY(g->ctx, Generic, g, 1)};
    VEC_PUSH(g->ctx, &layer->nests, nest);
    while (generic_properties(op)->group.rate && !generic_properties(op)->group.is_last)
        op = op->next;
    const LayerEntry *last = find_layer(record, generic_properties(op)->layer);
    layer->shares_kernel |= last != layer;
    for (; last && layer < last; layer++)
        layer->is_timed_with_next = true;
}

static void schedule(Op *op, void *user)
{
    const Sweep *sweep = user;
    const PassRun *run = sweep->run;
    const CodegenOptions *options = run->codegen;
    if (!generic_properties(op) || generic_properties(op)->is_scheduled)
        return;
    const Generic whole = generic_of(run->ctx, op);
    Generic g = generic_collapse(&whole, whole.group.rate ? AXIS_BIT(0) : 0);
    Schedule loops = choose_loops(sweep, &g);
    record_loops(options->record, op, &g, &loops);
    const Generic *previous = generic_properties(op->previous);
    if (previous && previous->group.rate && !previous->group.is_last)
        g.is_threaded = previous->is_threaded;
    else
        g.is_threaded =
            is_worth_threads(op, options) && (g.group.rate || schedule_mark_band(&g, &loops));
    const Generic tiled = schedule_apply(&g, &loops);
    generic_replace(op, &tiled);
}

static void run(const PassRun *run)
{
    const ScheduleFile *plan = run->codegen->schedule;
    Sweep sweep = {run, NEW_ARRAY(run->ctx, int, plan ? plan->layers.count : 0)};
    op_walk(run->root, schedule, &sweep);
    for (int i = 0; plan && i < plan->layers.count; i++) {
        const LayerEntry *layer = &plan->layers.items[i];
        if (layer->nests.count && VEC_LAST(&layer->nests).number > sweep.nests_seen[i])
            diag_error(run->ctx, VEC_LAST(&layer->nests).loc,
                       "under '%s', layer %d has only %d nests", layer->strategy, layer->number,
                       sweep.nests_seen[i]);
    }
}

const Pass schedule_pass = {
    .name = "schedule-loops",
    .summary = "Tile, order, vectorise and thread the loops of each generic",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
