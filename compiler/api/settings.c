#include "api/settings.h"

#include <string.h>

#include "api/pools.h"
#include "execute/toolchain.h"
#include "ir/builtin.h"
#include "loops/schedule_file.h"
#include "passes/entry/entry.h"
#include "passes/entry/shapes.h"
#include "passes/strategies/strategy.h"
#include "support/file.h"
#include "support/host.h"
#include "support/integer.h"
#include "support/path.h"
#include "target/chips.h"

static const char *option_or(const tosa2c_options *options, const char *name, const char *absent)
{
    const char *value = option_value(options, name);
    return value ? value : absent;
}

const char *file_stem(Context *ctx, const char *path)
{
    const char *name = base_name(path);
    const char *dot = strrchr(name, '.');
    if (!*name || *name == '<')
        return "model";
    return dot && dot != name ? intern_bytes(ctx, name, (size_t)(dot - name)) : name;
}

static int thread_count(const tosa2c_options *options, const Target *target,
                        Destination destination)
{
    const int given = (int)option_int(options, "threads", 0);
    if (given)
        return given;
    if (!target_has(target, HAS_THREADS) || option_value(options, "slice"))
        return 1;
    if (destination == FOR_ANY_MACHINE)
        return DEFAULT_THREADS;
    if (runs_on_board(target))
        return 1;
    return (int)min64(processor_count(), MAX_THREADS);
}

static bool is_or_holds(const Target *target, const Target *part)
{
    bool holds = part && target_follows(target, part->name);
    for (int i = 0; part && i < tier_count(target); i++)
        holds |= target_follows(target_tier(target, i).target, part->name);
    return holds;
}

static void follow_schedule(Context *ctx, CodegenOptions *codegen, const char *path)
{
    const ScheduleFile *plan = schedule_file_parse(ctx, source_read(ctx, path));
    if (plan->target && !is_or_holds(codegen->target, target_named(plan->target)))
        diag_fatal(ctx, plan->target_loc, "this schedule was made for --target=%s, not for %s",
                   plan->target, codegen->target->name);
    if (plan->strategy)
        codegen->strategy = strategy_or_error(ctx, plan->strategy_loc, plan->strategy)->name;
    codegen->schedule = plan;
}

CodegenOptions codegen_options(const tosa2c_model *model, const tosa2c_options *options,
                               Destination destination)
{
    Context *ctx = model->context->ctx;
    const Target *target = target_to_build(
        ctx, option_or(options, "target", destination == FOR_THIS_MACHINE ? "native" : "generic"),
        destination == FOR_THIS_MACHINE);
    const bool updatable_weights = option_is_on(options, "updatable-weights");
    if (updatable_weights && option_is(options, "weights", "embed"))
        diag_fatal(ctx, NO_LOC,
                   "--updatable-weights keeps the weights in a file, so it cannot go with "
                   "--weights=embed");
    CodegenOptions codegen = {
        .name = option_or(options, "name", file_stem(ctx, model->name)),
        .target = target,
        .threads = thread_count(options, target, destination),
        .strategy = option_or(options, "strategy", "auto"),
        .max_ram = parse_byte_count(option_or(options, "max-ram", "0")),
        .pools = parse_pools(ctx, option_value(options, "pool")),
        .slice_budget = option_int(options, "slice", 0),
        .io_in_workspace = option_is(options, "io", "workspace"),
        .weights_in_file = option_is(options, "weights", "file") || updatable_weights,
        .updatable_weights = updatable_weights,
        .quant = option_value(options, "quant"),
        .state = option_value(options, "state"),
        .stream = option_value(options, "stream"),
        .self_test = option_is_on(options, "self-test"),
        .no_fusion = option_is_on(options, "no-fusion"),
        .no_packing = option_is_on(options, "no-packing"),
        .no_vectors = option_is_on(options, "no-vectors"),
        .keep_zero_filters = option_is_on(options, "keep-zero-filters"),
    };
    if (codegen.slice_budget && codegen.threads > 1)
        diag_fatal(ctx, NO_LOC, "slices run on one thread; leave out --threads");
    for (Optimize goal = 0; optimize_names[goal]; goal++)
        if (option_is(options, "optimize", optimize_names[goal]))
            codegen.optimize = goal;
    if (option_value(options, "schedule"))
        follow_schedule(ctx, &codegen, option_value(options, "schedule"));
    return codegen;
}

BuildOptions build_options(Context *ctx, const tosa2c_options *options)
{
    const BuildOptions build = {
        .cc = option_value(options, "cc"),
        .cflags = option_value(options, "cflags"),
        .keep = option_value(options, "keep"),
        .is_native = strcmp(option_or(options, "target", "native"), "native") == 0,
    };
    note_build_inputs(ctx, &build);
    return build;
}

PrintOptions print_options(const tosa2c_options *options)
{
    const char *const elide = "mlir-elide-elementsattrs-if-larger";
    return (PrintOptions){
        .generic_form = option_is_on(options, "mlir-print-op-generic"),
        .locations = option_is_on(options, "mlir-print-debuginfo"),
        .elide = option_value(options, elide) != NULL,
        .elide_above = option_int(options, elide, 0),
    };
}

static Verification verification(const tosa2c_options *options)
{
    if (option_value(options, "verify-each"))
        return option_is_on(options, "verify-each") ? VERIFY_EVERY_STEP : VERIFY_NEVER;
    return option_value(options, "pass-pipeline") ? VERIFY_OUTER_STEPS : VERIFY_NEVER;
}

ManagerOptions manager_options(const tosa2c_context *context, const tosa2c_options *options,
                               const CodegenOptions *codegen)
{
    const char *print_after = option_value(options, "mlir-print-ir-after");
    const bool only_changes = option_is_on(options, "mlir-print-ir-after-change");
    return (ManagerOptions){
        .codegen = codegen,
        .verification = verification(options),
        .trace = context->trace,
        .trace_user = context->trace_user,
        .print = print_options(options),
        .print_before = option_value(options, "mlir-print-ir-before"),
        .print_after = print_after,
        .print_before_all = option_is_on(options, "mlir-print-ir-before-all"),
        .print_after_all =
            option_is_on(options, "mlir-print-ir-after-all") || (only_changes && !print_after),
        .print_only_changes = only_changes,
        .print_on_failure = option_is_on(options, "mlir-print-ir-after-failure"),
        .print_module = option_is_on(options, "mlir-print-ir-module-scope"),
        .print_pipeline = option_is_on(options, "dump-pass-pipeline"),
        .timing = option_is_on(options, "mlir-timing"),
    };
}

const char *only_entry(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    const char *list = option_value(options, "entry");
    const Words names = requested_entries(ctx, model_module(model), list);
    if ((list && names.count > 1) || shape_choices(ctx, option_value(options, "shape")).count > 1)
        diag_fatal(ctx, NO_LOC,
                   "this command takes one --entry, and one --shape for each argument");
    return list ? names.items[0] : NULL;
}

void append_entry_binding(Pipeline *pipeline, const tosa2c_model *model,
                          const tosa2c_options *options)
{
    if (is_linked(model_module(model)))
        return;
    pipeline_append(pipeline, "bind-entry");
    pipeline_set_option(pipeline, "entry", only_entry(model, options));
    pipeline_set_option(pipeline, "shape", option_value(options, "shape"));
    pipeline_set_option(pipeline, "stop-at", option_value(options, "stop-at"));
}

bool asks_for_entry_binding(const tosa2c_options *options)
{
    return option_value(options, "entry") || option_value(options, "shape") ||
           option_value(options, "stop-at");
}
