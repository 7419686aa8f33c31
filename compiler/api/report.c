/* The report: a model's layers, with the flash, stack and cycles that its built code takes. */
#include "api/entry_points.h"
#include "api/layers.h"
#include "api/pools.h"
#include "api/trial.h"
#include "execute/code_size.h"
#include "execute/cycles.h"
#include "execute/stack_depth.h"
#include "loops/streaming.h"
#include "support/integer.h"

static Words public_functions(Context *ctx, const Interface *interface)
{
    const CodegenOptions *options = interface->options;
    Words names = {0};
    for (int i = 0; i < interface->entries.count; i++) {
        const char *prefix = interface->entries.items[i].prefix;
        VEC_PUSH(ctx, &names, format_string(ctx, "%s_run", prefix));
        if (options->slice_budget)
            VEC_PUSH(ctx, &names, format_string(ctx, "%s_run_slice", prefix));
        if (options->self_test)
            VEC_PUSH(ctx, &names, format_string(ctx, "%s_self_test", prefix));
    }
    if (interface->state_bytes)
        VEC_PUSH(ctx, &names, format_string(ctx, "%s_reset", interface->prefix));
    if (options->weights_in_file)
        VEC_PUSH(ctx, &names, format_string(ctx, "%s_check_weights", interface->prefix));
    return names;
}

static void link_alone(const TempDir *dir, const CompiledModel *model, const BuildOptions *build,
                       tosa2c_layer *layers, tosa2c_report *report)
{
    Context *ctx = dir->ctx;
    const EmittedModel *code = &model->code;
    Program program = {model->options.target, build, .prefix = code->prefix,
                       .builds_side_by_side = true};
    program.entries = public_functions(ctx, code->interface);
    for (int i = 0; i < code->files.count; i++)
        VEC_PUSH(ctx, &program.files, code->files.items[i]);
    const char *path = program_build(dir, &program);
    const Footprint footprint = footprint_of(ctx, path);
    if (!footprint.flash_bytes)
        diag_fatal(ctx, NO_LOC, "the C compiler wrote no ELF file, so its code cannot be counted");
    const int64_t *sizes = code_sizes(ctx, path, model, (int)report->layer_count);
    for (size_t number = 1; number <= report->layer_count; number++)
        layers[number].code_bytes = sizes[number];
    report->compiler = compiler_version(dir, program.target, build);
    report->counts_stack = stack_depth(dir, &program, path, &report->stack_bytes);
    report->static_bytes = footprint.ram_bytes;
    report->code_bytes =
        footprint.flash_bytes - (model->options.weights_in_file ? 0 : code->weight_bytes);
}

/* This machine's own compiler says little about a model's flash, so it is used only if --cc
 * names it. */
static void count_code(Context *ctx, const CompiledModel *model, const BuildOptions *build,
                       tosa2c_layer *layers, tosa2c_report *report)
{
    const Target *target = model->options.target;
    if (!build->cc && !runs_on_board(target))
        return;
    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    if (build->cc || has_compiler(&dir, target, build))
        link_alone(&dir, model, build, layers, report);
    cleanup_pop(ctx);
}

typedef struct {
    const CompiledModel *model;
    const BuildOptions *build;
    const TempDir *dir;
    tosa2c_layer *layers;
    tosa2c_report *report;
} Tracing;

static void trace_one_call(Context *ctx, void *argument)
{
    const Tracing *t = argument;
    const ScheduleFile *record = t->model->options.record;
    const Runner runner = runner_build(t->dir, t->model, t->build,
                                       random_inputs(ctx, t->model->signature), MEASURE_LAYERS);
    const double *cycles = model_cycles(&runner, BRIEF_TRACE);
    t->report->modelled_cycles = cycles ? cycles[0] : 0;
    for (int i = 0; i < record->layers.count; i++)
        t->layers[i + 1].modelled_cycles = layer_cycles(record, &record->layers.items[i], cycles);
}

/* A report is still useful without cycles, so it is no error if the model cannot run. QEMU or a
 * custom operator may be missing. */
static void count_cycles(Context *ctx, Tracing tracing)
{
    if (!tracing.report->compiler || !has_cycle_model(tracing.model->options.target))
        return;
    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    tracing.dir = &dir;
    context_attempt(ctx, trace_one_call, &tracing);
    check_interrupt(ctx);
    cleanup_pop(ctx);
}

static const char *text_or_null(const Attr *layer, const char *key)
{
    const Attr *text = dict_get(layer, key);
    return text && text->kind == ATTR_STRING && text->count ? text->string : NULL;
}

static int64_t number_or_zero(const Attr *layer, const char *key)
{
    const Attr *number = dict_get(layer, key);
    return number && number->kind == ATTR_SCALAR ? number->scalar.i : 0;
}

static void describe_streaming(Context *ctx, const Op *module, tosa2c_report *report)
{
    const Attr *list = op_attr(module, STREAMED_LAYERS_ATTR);
    VEC(const tosa2c_streamed_layer *) layers = {0};
    for (int i = 0; list && list->kind == ATTR_ARRAY && i < list->count; i++) {
        const Attr *item = list->items[i];
        if (item->kind != ATTR_DICT || !text_or_null(item, "op"))
            continue;
        const tosa2c_streamed_layer layer = {
            .op = text_or_null(item, "op"),
            .model_name = text_or_null(item, "name"),
            .line = (int)number_or_zero(item, "line"),
            .rows = number_or_zero(item, "rows"),
            .rows_per_call = number_or_zero(item, "rows_per_call"),
            .reason = text_or_null(item, "reason"),
        };
        VEC_PUSH(ctx, &layers, COPY_ARRAY(ctx, tosa2c_streamed_layer, &layer, 1));
    }
    report->streamed_layer_count = (size_t)layers.count;
    report->streamed_layers = layers.items;
}

static const tosa2c_report *report(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    model = linked_model(model, options);
    CodegenOptions codegen = codegen_options(model, options, FOR_ANY_MACHINE);
    codegen.record = NEW(ctx, ScheduleFile);
    const CompiledModel compiled = compile_model(model, options, &codegen, NULL);
    const LayerTable table = describe_layers(ctx, &compiled);
    const int count = table.layer_count;
    const tosa2c_layer **layers = NEW_ARRAY(ctx, const tosa2c_layer *, count);
    int64_t macs = 0;
    for (int i = 0; i < count; i++) {
        layers[i] = &table.layers[i + 1];
        macs = saturating_add(macs, layers[i]->macs);
    }
    tosa2c_report made = {
        .target = codegen.target->name,
        .macs = macs,
        .workspace_bytes = compiled.code.workspace_bytes,
        .state_bytes = compiled.code.state_bytes,
        .weight_bytes = compiled.code.weight_bytes,
        .layer_count = (size_t)count,
        .layers = layers,
        .buffer_count = (size_t)table.buffer_count,
        .buffers = table.buffers,
        .entry = compiled.entry->name,
        .entry_count = (size_t)compiled.code.interface->entries.count,
        .entries = public_entries(ctx, compiled.code.interface),
        .pool_count = (size_t)codegen.pools.count,
        .pools = public_pools(ctx, compiled.code.interface),
    };
    const BuildOptions build = build_options(ctx, options);
    count_code(ctx, &compiled, &build, table.layers, &made);
    count_cycles(ctx, (Tracing){&compiled, &build, .layers = table.layers, .report = &made});
    describe_streaming(ctx, compiled.module, &made);
    made.ram_bytes = made.workspace_bytes + made.state_bytes + made.static_bytes + made.stack_bytes;
    made.flash_bytes = made.weight_bytes + made.code_bytes;
    return COPY_ARRAY(ctx, tosa2c_report, &made, 1);
}

tosa2c_status tosa2c_make_report(const tosa2c_model *model, const tosa2c_options *options,
                                 const tosa2c_report **made)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *made = report(model, options);
    return api_leave(&call);
}
