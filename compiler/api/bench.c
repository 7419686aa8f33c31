/* Builds a model in several ways, checks each, and measures them in turns. */
#include <math.h>
#include <string.h>

#include "api/entry_points.h"
#include "api/layers.h"
#include "api/roofline.h"
#include "api/trial.h"
#include "execute/code_size.h"
#include "execute/cycles.h"
#include "loops/schedule_file.h"

enum { DEFAULT_ROUNDS = 7 };

typedef struct {
    Runner runner;
    ScheduleFile record;
    const int64_t *code_bytes;
    const tosa2c_layer *layers;
    const double *cycles; /* or NULL */
    Peaks peaks;
    tosa2c_measurement measurement;
} Contestant;

static void enter(Contestant *contestant, const tosa2c_model *model, const tosa2c_options *options,
                  const Trial *trial, const TempDir *dir)
{
    CodegenOptions codegen = codegen_options(model, options, FOR_THIS_MACHINE);
    codegen.record = &contestant->record;
    const CompiledModel compiled = compile_model(model, options, &codegen, trial->inputs);
    const BuildOptions build = build_options(dir->ctx, options);
    Runner *runner = &contestant->runner;
    *runner = runner_build(dir, &compiled, &build, trial->inputs,
                           option_is_on(options, "layers") ? MEASURE_LAYERS : MEASURE_CALLS);
    contestant->code_bytes = code_sizes(dir->ctx, runner->path, &compiled, runner->layer_count);
    contestant->layers = describe_layers(dir->ctx, &compiled).layers;
    contestant->measurement = (tosa2c_measurement){
        .target = codegen.target->name,
        .strategy = codegen.strategy,
        .threads = codegen.threads,
        .compiler = compiler_version(&runner->folder, codegen.target, &build),
        .is_right = trial_passes(trial, runner),
        .counts_instructions = runs_on_board(codegen.target),
        .workspace_bytes = compiled.code.workspace_bytes,
        .weight_bytes = compiled.code.weight_bytes,
        .code_bytes = contestant->code_bytes[0],
    };
    contestant->cycles = model_cycles(runner, LONG_TRACE);
    contestant->measurement.modelled_cycles = contestant->cycles ? contestant->cycles[0] : 0;
    /* Drops the times of the checking run, since it was not taken in turns with the others. */
    if (!contestant->measurement.counts_instructions)
        runner->samples.count = 0;
}

/* The target of the kernels that were measured layer by layer; NULL if there were none. */
static const Target *layers_target(const Contestant *contestant)
{
    for (int i = 0; i < contestant->runner.layer_count; i++)
        if (contestant->record.layers.items[i].work.target)
            return contestant->record.layers.items[i].work.target;
    return NULL;
}

static bool is_same_option(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool are_built_alike(const Contestant *a, const Contestant *b)
{
    const BuildOptions *first = a->runner.program.options;
    const BuildOptions *second = b->runner.program.options;
    return layers_target(a) == layers_target(b) && first->is_native == second->is_native &&
           is_same_option(first->cc, second->cc) && is_same_option(first->cflags, second->cflags);
}

/* Contestants that are built alike are held against the same figures. */
static void give_peaks(Contestant *contestants, int count)
{
    double most_bytes = 0;
    for (int i = 0; i < count; i++)
        most_bytes = fmax(most_bytes, largest_footprint(&contestants[i].record));
    for (Contestant *next = contestants; next < contestants + count; next++) {
        const Contestant *first = contestants;
        while (!are_built_alike(first, next))
            first++;
        if (layers_target(next))
            next->peaks = first == next ? find_peaks(&next->runner, layers_target(next), most_bytes)
                                        : first->peaks;
    }
}

/* Each sample's sum over some layers; layer 0 stands for the whole call. */
static const double *samples_of(const Runner *runner, int first, int last)
{
    double *samples = NEW_ARRAY(runner->folder.ctx, double, runner_sample_count(runner));
    for (int i = 0; i < runner_sample_count(runner); i++)
        for (int layer = first; layer <= last; layer++)
            samples[i] += runner->samples.items[i * (1 + runner->layer_count) + layer];
    return samples;
}

/* All the time of a group counts under its last layer, even that of its layers' other kernels. */
static const double *layer_samples(const Contestant *contestant, const LayerEntry *layer)
{
    return samples_of(&contestant->runner, first_timed_with(&contestant->record, layer)->number,
                      layer->is_timed_with_next ? 0 : layer->number);
}

static const tosa2c_layer_measurement *describe_layer(Context *ctx, const Contestant *contestant,
                                                      const LayerEntry *layer)
{
    const Bound bound = layer_bound(ctx, &contestant->record, layer, &contestant->peaks);
    const tosa2c_layer_measurement described = {
        .number = layer->number,
        .name = layer->name,
        .line = loc_line(ctx, layer->loc),
        .offset = layer->loc.offset,
        .strategy = layer->strategy,
        .took_default = layer->took_default,
        .runs_with_next = layer->is_timed_with_next,
        .macs = layer->macs,
        .code_bytes = contestant->code_bytes[layer->number],
        .samples = layer_samples(contestant, layer),
        .workspace_bytes = contestant->layers[layer->number].live_bytes,
        .bound = bound.cost > 0 ? contestant->measurement.peaks[bound.peak] : NULL,
        .least_cost = bound.cost / contestant->measurement.threads,
        .modelled_cycles = layer_cycles(&contestant->record, layer, contestant->cycles),
    };
    return COPY_ARRAY(ctx, tosa2c_layer_measurement, &described, 1);
}

static const tosa2c_peak *const *describe_peaks(Context *ctx, const Peaks *peaks)
{
    static const char *const units[] = {[PEAK_OF_PRODUCTS] = "products",
                                        [PEAK_OF_OPERATIONS] = "operations",
                                        [PEAK_OF_BYTES] = "bytes"};
    const tosa2c_peak **described = NEW_ARRAY(ctx, const tosa2c_peak *, peaks->count);
    for (int i = 0; i < peaks->count; i++) {
        const Peak *peak = &peaks->items[i];
        const tosa2c_peak one = {peak->name, units[peak->kind], peak->rate};
        described[i] = COPY_ARRAY(ctx, tosa2c_peak, &one, 1);
    }
    return described;
}

static const tosa2c_measurement *describe(Context *ctx, Contestant *contestant)
{
    tosa2c_measurement *measurement = &contestant->measurement;
    const ScheduleFile *record = &contestant->record;
    measurement->peak_count = (size_t)contestant->peaks.count;
    measurement->peaks = describe_peaks(ctx, &contestant->peaks);
    const tosa2c_layer_measurement **layers =
        NEW_ARRAY(ctx, const tosa2c_layer_measurement *, record->layers.count);
    for (int i = 0; i < record->layers.count; i++) {
        measurement->macs += record->layers.items[i].macs;
        if (contestant->runner.layer_count)
            layers[measurement->layer_count++] =
                describe_layer(ctx, contestant, &record->layers.items[i]);
    }
    measurement->layers = layers;
    measurement->sample_count = (size_t)runner_sample_count(&contestant->runner);
    measurement->samples = samples_of(&contestant->runner, 0, 0);
    return measurement;
}

static const tosa2c_measurement *const *bench(const tosa2c_model *model, int count,
                                              const tosa2c_options *const *options,
                                              const Trial *trial)
{
    Context *ctx = model->context->ctx;
    Contestant *contestants = NEW_ARRAY(ctx, Contestant, count);
    const int64_t rounds = option_int(options[0], "rounds", DEFAULT_ROUNDS);
    const double building_share = 0.8;
    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    for (int i = 0; i < count; i++) {
        report_progress(model->context, building_share * i / count, "building");
        enter(&contestants[i], model, options[i], trial, &dir);
    }
    for (int64_t round = 0; round < rounds; round++) {
        report_progress(model->context,
                        building_share + (1 - building_share) * (double)round / (double)rounds,
                        "timing");
        for (int i = 0; i < count; i++) {
            Contestant *next = &contestants[(i + round) % count];
            if (!next->measurement.counts_instructions)
                runner_run(&next->runner, NULL);
        }
    }
    give_peaks(contestants, count);
    cleanup_pop(ctx);

    const tosa2c_measurement **measurements = NEW_ARRAY(ctx, const tosa2c_measurement *, count);
    for (int i = 0; i < count; i++)
        measurements[i] = describe(ctx, &contestants[i]);
    return measurements;
}

tosa2c_status tosa2c_bench(const tosa2c_model *model, size_t count,
                           const tosa2c_options *const *options, size_t input_count,
                           const tosa2c_tensor *const *inputs,
                           const tosa2c_measurement *const **measurements)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0) {
        if (count < 1 || count > INT32_MAX)
            diag_fatal(call.ctx, NO_LOC, "there must be at least one set of options to measure");
        const tosa2c_model *called =
            called_model(model, options[0], input_count, inputs, SINGLE_CALL);
        const Trial trial = trial_prepare(called, options[0], input_count, inputs);
        *measurements = bench(called, (int)count, options, &trial);
    }
    return api_leave(&call);
}
