/* Searches for a better schedule: first a strategy for each layer, then its plan, then the loops of
 * each nest.
 *
 * Building is what costs, so each candidate program changes every layer at once and the layers are
 * timed one by one. It runs in turns with a baseline, whose times cancel the machine's drift. */
#include <math.h>
#include <string.h>

#include "api/entry_points.h"
#include "api/trial.h"
#include "execute/cycles.h"
#include "import/import.h"
#include "ir/builtin.h"
#include "loops/schedule_file.h"
#include "passes/schedule/loop_text.h"
#include "passes/schedule/variation.h"
#include "passes/strategies/strategy.h"
#include "support/file.h"
#include "support/host.h"
#include "support/input.h"
#include "support/random.h"

enum { TURNS = 2, FINAL_TURNS = 8 };
static const double gain_beyond_noise = 0.97;
static const double default_budget_seconds = 60;

typedef struct {
    const tosa2c_model *model;
    const tosa2c_options *options;
    const char *path;
    Context *ctx;
    Trial trial;
    Text prepared; /* the model, for each candidate to read afresh */
    CodegenOptions codegen;
    BuildOptions build;
    double start, budget;
    double seconds_per_candidate;
    uint64_t random;

    Runner baseline;
    bool goes_by_cycles;
    ScheduleFile *baseline_file, *best;
    double *best_share; /* for each layer, its best time as a share of the baseline's */
    tosa2c_tuning summary;
} Search;

static ScheduleFile *copy_of(Context *ctx, const ScheduleFile *file)
{
    ScheduleFile *copy = COPY_ARRAY(ctx, ScheduleFile, file, 1);
    copy->layers.items = COPY_ARRAY(ctx, LayerEntry, file->layers.items, file->layers.count);
    copy->layers.capacity = file->layers.count;
    for (int i = 0; i < file->layers.count; i++) {
        LayerEntry *layer = &copy->layers.items[i];
        layer->nests.items = COPY_ARRAY(ctx, NestEntry, layer->nests.items, layer->nests.count);
        layer->nests.capacity = layer->nests.count;
        layer->plans.items = COPY_ARRAY(ctx, PlanEntry, layer->plans.items, layer->plans.count);
        layer->plans.capacity = layer->plans.count;
    }
    return copy;
}

static void save(const Search *search, const ScheduleFile *file)
{
    Text text = {.ctx = search->ctx};
    schedule_file_print(&text, file);
    output_file(search->ctx, search->path, text.bytes, text.length);
    text_free(&text);
}

static ScheduleFile *without_loops(Context *ctx, const ScheduleFile *file)
{
    ScheduleFile *copy = copy_of(ctx, file);
    for (int i = 0; i < copy->layers.count; i++)
        copy->layers.items[i].nests.count = 0;
    return copy;
}

static CompiledModel compile_with_record(const Search *search, const ScheduleFile *file)
{
    CodegenOptions codegen = search->codegen;
    codegen.schedule = file;
    codegen.record = NEW(search->ctx, ScheduleFile);
    return compile_model(search->model, search->options, &codegen, search->trial.inputs);
}

/* Replaces a board's one sample by modelled cycles. False if there are none for this program. */
static bool sample_cycles(Runner *runner)
{
    const double *cycles = model_cycles(runner, LONG_TRACE);
    for (int i = 0; cycles && i <= runner->layer_count; i++)
        runner->samples.items[i] = cycles[i];
    return cycles;
}

static void set_baseline(Search *search, const CompiledModel *compiled, const TempDir *dir)
{
    const double begun = seconds_now();
    search->baseline =
        runner_build(dir, compiled, &search->build, search->trial.inputs, MEASURE_LAYERS);
    if (!trial_passes(&search->trial, &search->baseline))
        diag_fatal(search->ctx, NO_LOC,
                   "the compiled model and the interpreter disagree before any tuning");
    search->goes_by_cycles = sample_cycles(&search->baseline);
    search->seconds_per_candidate = seconds_now() - begun;
    search->baseline_file = compiled->options.record;
    search->best = copy_of(search->ctx, search->baseline_file);
    for (int i = 0; i < search->best->layers.count; i++)
        search->best_share[i] = 1;
}

typedef struct {
    Search *search;
    ScheduleFile *file;
    const TempDir *dir;
    bool needs_other_strategy; /* build it only if some layer leaves the baseline's strategy */
    Runner runner;
    bool is_built;
} Candidate;

static void compile_and_build(Context *own, void *argument)
{
    Candidate *candidate = argument;
    const Search *search = candidate->search;
    tosa2c_context context = {.ctx = own};
    Source *source = source_from_bytes(own, search->model->name, search->prepared.bytes,
                                       search->prepared.length);
    const tosa2c_model model = {&context, search->model->name,
                                .module = import_module(own, source)};
    CodegenOptions codegen = search->codegen;
    codegen.schedule = candidate->file;
    codegen.record = NEW(own, ScheduleFile);
    CompiledModel compiled = compile_model(&model, search->options, &codegen, NULL);

    bool is_new = !candidate->needs_other_strategy;
    for (int i = 0; i < codegen.record->layers.count; i++) {
        LayerEntry *layer = &candidate->file->layers.items[i];
        layer->strategy = codegen.record->layers.items[i].strategy;
        layer->is_timed_with_next = codegen.record->layers.items[i].is_timed_with_next;
        is_new |= strcmp(layer->strategy, search->baseline_file->layers.items[i].strategy) != 0;
    }
    compiled.signature = func_type(search->trial.entry);
    if (is_new)
        candidate->runner = runner_build(candidate->dir, &compiled, &search->build,
                                         search->trial.inputs, MEASURE_LAYERS);
    candidate->is_built = is_new;
}

static void destroy_context(void *ctx)
{
    context_destroy(ctx);
}

/* Builds in a context of its own, so that a long search does not take ever more memory. */
static void build_candidate(Candidate *candidate)
{
    Context *ctx = candidate->search->ctx;
    Context *own = context_create(NULL, NULL);
    if (!own)
        context_out_of_memory(ctx);
    Cleanup cleanup = {.run = destroy_context, .resource = own};
    cleanup_push(ctx, &cleanup);
    candidate->search->summary.rejected += !context_guard(own, compile_and_build, candidate);
    if (own->out_of_memory)
        context_out_of_memory(ctx);
    cleanup_pop(ctx);
}

/* Takes each layer's least sample, since other work on the machine only ever adds time. Layer 0
 * stands for the whole call. */
static double least_cost(const Runner *runner, int first_layer, int last_layer)
{
    double sum = 0;
    for (int layer = first_layer; layer <= last_layer; layer++) {
        double least = INFINITY;
        for (int i = 0; i < runner_sample_count(runner); i++)
            least = fmin(least, runner->samples.items[i * (1 + runner->layer_count) + layer]);
        sum += least;
    }
    return sum;
}

static bool race(Search *search, Runner *baseline, Runner *candidate, int turns)
{
    if (!trial_passes(&search->trial, candidate)) {
        search->summary.rejected++;
        return false;
    }
    /* Counts of instructions and of cycles never vary. */
    if (runs_on_board(search->codegen.target))
        return !search->goes_by_cycles || sample_cycles(candidate);
    baseline->samples.count = candidate->samples.count = 0;
    for (int turn = 0; turn < turns; turn++) {
        runner_run(baseline, NULL);
        runner_run(candidate, NULL);
    }
    return true;
}

static bool same_choices(const LayerEntry *a, const LayerEntry *b)
{
    bool same = strcmp(a->strategy, b->strategy) == 0;
    for (int i = 0; same && i < a->plans.count && i < b->plans.count; i++)
        same = strcmp(a->plans.items[i].text, b->plans.items[i].text) == 0;
    for (int i = 0; same && i < a->nests.count && i < b->nests.count; i++)
        same = strcmp(a->nests.items[i].loops, b->nests.items[i].loops) == 0;
    return same;
}

/* Layers that share a kernel in either program are timed, and so judged, together. */
static void keep_gains(Search *search, const Candidate *candidate)
{
    const LayerEntry *tried = candidate->file->layers.items;
    const LayerEntry *base = search->baseline_file->layers.items;
    bool is_new = false;
    for (int first = 0, last = 0; last < search->best->layers.count; last++) {
        is_new |= !same_choices(&tried[last], &base[last]);
        if (tried[last].is_timed_with_next || base[last].is_timed_with_next)
            continue;
        const double share = least_cost(&candidate->runner, first + 1, last + 1) /
                             least_cost(&search->baseline, first + 1, last + 1);
        const bool gains = is_new && share < gain_beyond_noise * search->best_share[last];
        for (; first <= last; first++) {
            search->best->layers.items[first] =
                gains ? tried[first] : search->best->layers.items[first];
            search->best_share[first] = gains ? share : search->best_share[first];
        }
        is_new = false;
    }
}

typedef enum { VARIES_STRATEGIES, VARIES_PLANS, VARIES_LOOPS } Variation;

static void try_candidate(Search *search, ScheduleFile *file, Variation variation)
{
    static const char *const activities[] = {"trying strategies", "trying plans", "trying loops"};
    const double begun = seconds_now();
    report_progress(search->model->context, (begun - search->start) / search->budget,
                    activities[variation]);
    TempDir dir;
    temp_dir_push(search->ctx, &dir, NULL);
    Candidate candidate = {search, file, &dir,
                           .needs_other_strategy = variation == VARIES_STRATEGIES};
    build_candidate(&candidate);
    search->summary.candidates += candidate.is_built;
    if (candidate.is_built && race(search, &search->baseline, &candidate.runner, TURNS)) {
        keep_gains(search, &candidate);
        save(search,
             variation != VARIES_LOOPS ? without_loops(search->ctx, search->best) : search->best);
        search->seconds_per_candidate = seconds_now() - begun;
    }
    cleanup_pop(search->ctx);
}

/* There must be time for one more candidate, and for the last check, which takes about as long. */
static bool has_time(const Search *search)
{
    return seconds_now() + 2 * search->seconds_per_candidate < search->start + search->budget;
}

static void search_strategies(Search *search)
{
    for (const Strategy *const *strategy = strategies; *strategy && has_time(search); strategy++) {
        if ((*strategy)->configure || (*strategy)->tosa_pass)
            continue;
        ScheduleFile *file = without_loops(search->ctx, search->baseline_file);
        for (int i = 0; i < file->layers.count; i++) {
            file->layers.items[i].strategy = (*strategy)->name;
            file->layers.items[i].plans.count = 0;
        }
        try_candidate(search, file, VARIES_STRATEGIES);
    }
}

/* Gives each contraction the planner's alternative of this rank, if it has one. False if none
 * has. */
static bool take_alternatives(ScheduleFile *file, int rank)
{
    bool is_new = false;
    for (int i = 0; i < file->layers.count; i++) {
        for (int n = 0; n < file->layers.items[i].plans.count; n++) {
            PlanEntry *plan = &file->layers.items[i].plans.items[n];
            is_new |= rank < plan->alternatives.count;
            plan->text =
                rank < plan->alternatives.count ? plan->alternatives.items[rank] : plan->text;
        }
    }
    return is_new;
}

static void search_plans_of_layers(Search *search)
{
    for (int rank = 0; has_time(search); rank++) {
        ScheduleFile *file = without_loops(search->ctx, search->baseline_file);
        if (!take_alternatives(file, rank))
            return;
        try_candidate(search, file, VARIES_PLANS);
    }
}

/* New strategies and plans change a layer's nests. So if any have gained, they become the
 * baseline of the next search. */
static void build_on_gains(Search *search, const TempDir *dir)
{
    for (int i = 0; i < search->best->layers.count; i++) {
        if (search->best_share[i] < 1) {
            const CompiledModel compiled =
                compile_with_record(search, without_loops(search->ctx, search->best));
            set_baseline(search, &compiled, dir);
            return;
        }
    }
}

/* Changes one nest; the more work it does, the likelier. */
static void vary_layer(Search *search, const ScheduleFile *file, LayerEntry *layer)
{
    CodegenOptions options = search->codegen;
    options.schedule = file;
    options = layer_options(&options, layer->number);
    NestEntry *chosen = NULL;
    int64_t total = 0;
    for (int i = 0; i < layer->nests.count; i++) {
        const Generic *g = layer->nests.items[i].generic;
        const int64_t work = (int64_t)sqrt((double)generic_points(g, generic_all_axes(g))) + 1;
        total += work;
        chosen = random_below(&search->random, total) < work ? &layer->nests.items[i] : chosen;
    }
    Schedule schedule;
    if (chosen && vary_schedule(chosen->generic, &options, &search->random, &schedule))
        chosen->loops = loops_to_text(chosen->generic, &schedule);
}

static void search_loops(Search *search)
{
    while (has_time(search) && search->best->layers.count) {
        ScheduleFile *file = copy_of(search->ctx, search->best);
        for (int i = 0; i < file->layers.count; i++) {
            /* In a shared kernel, one change would hide behind another. */
            const bool shares = file->layers.items[i].is_timed_with_next ||
                                (i && file->layers.items[i - 1].is_timed_with_next);
            if (!shares || random_below(&search->random, 2))
                vary_layer(search, file, &file->layers.items[i]);
        }
        try_candidate(search, file, VARIES_LOOPS);
    }
}

/* The gains were seen in different programs, so the whole schedule must prove right and faster. */
static void confirm(Search *search, Runner *first, const ScheduleFile *first_file,
                    const TempDir *dir)
{
    report_progress(search->model->context, 1, "checking the best");
    const CompiledModel compiled = compile_with_record(search, search->best);
    Runner best =
        runner_build(dir, &compiled, &search->build, search->trial.inputs, MEASURE_LAYERS);
    if (race(search, first, &best, FINAL_TURNS))
        search->summary.speed_up = fmax(least_cost(first, 0, 0) / least_cost(&best, 0, 0), 1);
    save(search, search->summary.speed_up > 1 ? compiled.options.record : first_file);
}

static void run_search(Search *search, const CompiledModel *first)
{
    print_op(&search->prepared, op_parent(search->trial.entry), &(PrintOptions){0});
    search->best_share = NEW_ARRAY(search->ctx, double, first->options.record->layers.count);
    TempDir dir;
    temp_dir_push(search->ctx, &dir, NULL);
    report_progress(search->model->context, 0, "building");
    set_baseline(search, first, &dir);
    save(search, first->options.record);
    Runner first_runner = search->baseline;
    first_runner.samples.items =
        COPY_ARRAY(search->ctx, double, first_runner.samples.items, first_runner.samples.capacity);
    search_strategies(search);
    build_on_gains(search, &dir);
    search_plans_of_layers(search);
    build_on_gains(search, &dir);
    search_loops(search);
    if (search->summary.candidates)
        confirm(search, &first_runner, first->options.record, &dir);
    cleanup_pop(search->ctx);
    text_free(&search->prepared);
}

static const tosa2c_tuning *tune(const tosa2c_model *model, const tosa2c_options *options,
                                 size_t input_count, const tosa2c_tensor *const *inputs,
                                 const char *path)
{
    Context *ctx = model->context->ctx;
    const char *budget = option_value(options, "budget");
    Search search = {
        .model = model,
        .options = options,
        .path = path,
        .ctx = ctx,
        .prepared = {.ctx = ctx},
        .codegen = codegen_options(model, options, FOR_THIS_MACHINE),
        .build = build_options(ctx, options),
        .start = seconds_now(),
        .budget = budget ? parse_duration(ctx, budget) : default_budget_seconds,
        .summary = {.speed_up = 1},
    };
    if (search.codegen.optimize == OPTIMIZE_MEMORY || search.codegen.max_ram ||
        search.codegen.pools.count)
        diag_fatal(ctx, NO_LOC,
                   "tuning seeks speed alone; leave out --optimize=memory, --max-ram and --pool");
    if (linked_model(model, options) != model)
        diag_fatal(ctx, NO_LOC, "tune takes one entry point: one file, one --entry and one shape");
    require_not_input(ctx, path);
    search.codegen = options_of_tier(ctx, &search.codegen, running_tier(search.codegen.target));
    if (search.budget > 0)
        search.trial = trial_prepare(model, options, input_count, inputs);
    else if (input_count)
        search.trial.inputs = checked_inputs(model, options, input_count, inputs, SINGLE_CALL);
    const CompiledModel first = compile_with_record(&search, search.codegen.schedule);
    if (search.budget > 0)
        run_search(&search, &first);
    else
        save(&search, first.options.record);
    return COPY_ARRAY(ctx, tosa2c_tuning, &search.summary, 1);
}

tosa2c_status tosa2c_tune(const tosa2c_model *model, const tosa2c_options *options,
                          size_t input_count, const tosa2c_tensor *const *inputs, const char *path,
                          const tosa2c_tuning **tuning)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *tuning = tune(model, options, input_count, inputs, path);
    return api_leave(&call);
}
