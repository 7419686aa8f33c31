/* Chooses each generic's loops, and splits its axes into them.
 *
 *     axes oh, ow, oc | kh, kw, ic
 * ->  loops oh (band), ow by 6, oc by 16 | kh, k | ow unroll 6, oc unroll 2, oc lanes 8 */
#include <math.h>

#include "loops/analysis/collapse.h"
#include "loops/group.h"
#include "loops/schedule_file.h"
#include "passes/registry.h"
#include "passes/schedule/legality.h"
#include "passes/schedule/loop_order.h"
#include "passes/schedule/loop_text.h"
#include "passes/schedule/version_1.h"
#include "passes/schedule/weight_traffic.h"
#include "passes/schedule/work.h"

/* Computed stores may collide, and a status has no home that threads share. */
static bool may_run_in_parallel(const Generic *g)
{
    for (int i = 0; i < g->stores.count; i++)
        if (g->stores.items[i].scatter && g->stores.items[i].scatter->inputs)
            return false;
    return !(generic_flags(g) & EXPR_HAS_CHECK);
}

/* Whether the op, with the members of its group that follow it, has enough work for threads. */
static bool wants_threads(const Op *op, const CodegenOptions *options, const Setting *setting)
{
    double cycles = 0;
    if (options->threads == 1 || options->optimize == OPTIMIZE_MEMORY)
        return false;
    for (; op && generic_properties(op); op = group_of(op) ? op->next : NULL) {
        const Generic *g = generic_properties(op);
        if (!may_run_in_parallel(g))
            return false;
        cycles += fmax(generic_cycles(g, options->target), weight_fetch_cycles(g, setting));
    }
    return is_worth_threads(options->target, cycles);
}

typedef struct {
    const PassRun *run;
    int *nests_seen; /* of each layer that the file lists */
    Setting setting;
} Sweep;

static const NestEntry *next_entry(const Sweep *sweep, const Generic *g)
{
    const ScheduleFile *file = sweep->run->codegen->schedule;
    const LayerEntry *layer = find_layer(file, g->layer);
    const int number = layer ? ++sweep->nests_seen[layer - file->layers.items] : 0;
    for (int i = 0; layer && i < layer->nests.count; i++)
        if (layer->nests.items[i].number == number && *layer->nests.items[i].loops)
            return &layer->nests.items[i];
    return NULL;
}

static Schedule usual_loops(const Sweep *sweep, Op *op, const Generic *g,
                            const CodegenOptions *options)
{
    Tile tile = choose_tile(g, options);
    if (reads_panels(op, options))
        tile = tile_for_panels(g, tile, &sweep->setting, panel_lanes(options));
    return schedule_around(g, tile, options->target);
}

static Schedule choose_loops(const Sweep *sweep, Op *op, const Generic *g)
{
    const CodegenOptions options = layer_options(sweep->run->codegen, g->layer);
    const NestEntry *entry = next_entry(sweep, g);
    Schedule loops;
    if (entry && !is_stored_nest(entry))
        loops = loops_from_text(g, entry->loops, entry->loc);
    else if (!entry || !migrate_nest(g, entry, &loops))
        return usual_loops(sweep, op, g, &options);
    const char *fault = schedule_fault(g, &loops, &options);
    if (!fault)
        return loops;
    if (!is_stored_nest(entry))
        diag_fatal(g->ctx, entry->loc, "illegal schedule: %s", fault);
    diag_note(g->ctx, entry->loc,
              "these loops no longer suit the nest, so they are chosen anew: %s", fault);
    return usual_loops(sweep, op, g, &options);
}

static void record_loops(const CodegenOptions *options, const Op *op, const Generic *g,
                         const Schedule *loops)
{
    LayerEntry *layer = find_layer(options->record, g->layer);
    if (!layer)
        return;
    count_work(&layer->work, op, g, loops, options);
    const NestEntry nest = {.number = layer->nests.count + 1,
                            .loops = loops_to_text(g, loops),
                            .generic = COPY_ARRAY(g->ctx, Generic, g, 1)};
    VEC_PUSH(g->ctx, &layer->nests, nest);
    op = group_of(op) ? group_last_member(group_of(op)) : op;
    const LayerEntry *last = find_layer(options->record, generic_properties(op)->layer);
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
    Generic g = generic_collapse(&whole, 0);
    Schedule loops = choose_loops(sweep, op, &g);
    record_loops(options, op, &g, &loops);
    if (group_of(op) && op->previous)
        g.is_threaded = generic_properties(op->previous)->is_threaded;
    else
        g.is_threaded = wants_threads(op, options, &sweep->setting) &&
                        (group_of(op) || schedule_mark_band(&g, &loops));
    const Generic tiled = schedule_apply(&g, &loops);
    generic_replace(op, &tiled);
}

static void run(const PassRun *run)
{
    const ScheduleFile *file = run->codegen->schedule;
    Sweep sweep = {run, NEW_ARRAY(run->ctx, int, file ? file->layers.count : 0),
                   setting_of(run->root, run->codegen)};
    op_walk(run->root, schedule, &sweep);
    for (int i = 0; file && i < file->layers.count; i++) {
        const LayerEntry *layer = &file->layers.items[i];
        if (!layer->nests.count || VEC_LAST(&layer->nests).number <= sweep.nests_seen[i])
            continue;
        if (is_stored_nest(&VEC_LAST(&layer->nests)))
            note_lost_nest(run->ctx, &VEC_LAST(&layer->nests));
        else
            diag_error(run->ctx, VEC_LAST(&layer->nests).loc,
                       "under '%s', layer %d has only %d nests", layer->strategy, layer->number,
                       sweep.nests_seen[i]);
    }
}

const Pass schedule_pass = {
    .name = "schedule-loops",
    .summary = "Tile, order, vectorise and thread the loops of each generic",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_SCHEDULED,
    .run = run,
};
