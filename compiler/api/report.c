/* What each layer of a compiled model costs, and where its buffers lie. */
#include "api/report.h"

#include "api/entry_points.h"
#include "api/pools.h"
#include "api/trial.h"
#include "execute/code_size.h"
#include "execute/cycles.h"
#include "execute/stack_depth.h"
#include "ir/builtin.h"
#include "loops/buffer.h"
#include "loops/kernel.h"
#include "loops/schedule_file.h"
#include "loops/streaming.h"
#include "passes/entry/entry.h"
#include "support/integer.h"

typedef struct {
    Context *ctx;
    const Op *func;
    tosa2c_layer *layers; /* by number */
    int layer_count;
    int first, last; /* the layers of the statement being surveyed */
    Map buffers;
    VEC(tosa2c_buffer *) placed;
} Survey;

static void reach_layer(Op *op, void *user)
{
    Survey *s = user;
    if (kernel_properties(op))
        s->last = (int)min64(max64(s->last, kernel_properties(op)->layer), s->layer_count);
}

static void use_buffer(Survey *s, const Value *value)
{
    int64_t offset = 0;
    if (value->type->kind != TYPE_BUFFER || !workspace_offset(s->func, value, &offset))
        return;
    tosa2c_buffer *buffer = map_get(&s->buffers, value);
    const int first = s->first;
    if (!buffer) {
        buffer = NEW(s->ctx, tosa2c_buffer);
        *buffer = (tosa2c_buffer){offset, type_bytes(value->type), first, .last_layer = first};
        map_put(s->ctx, &s->buffers, value, buffer);
        VEC_PUSH(s->ctx, &s->placed, buffer);
    }
    buffer->last_layer = (int)max64(first, s->last);
}

/* In the workspace, inputs are there from the start and outputs stay to the end. */
static void note_arguments(Survey *s, bool inputs)
{
    const Block *body = &s->func->regions[0];
    for (int i = 0; i < body->arguments.count; i++)
        if ((i < op_int(s->func, "input_count")) == inputs)
            use_buffer(s, body->arguments.items[i]);
}

static void note_operands(Op *op, void *user)
{
    for (int i = 0; i < op->operand_count; i++)
        use_buffer(user, op_operand(op, i));
}

/* What a loop or a branch uses lives through all of it. */
static void survey(Survey *s)
{
    s->first = 1;
    note_arguments(s, true);
    FOR_EACH_OP (op, &s->func->regions[0]) {
        const int next = s->last + 1;
        op_walk(op, reach_layer, s);
        reach_layer(op, s);
        s->first = (int)min64(next, max64(s->last, 1));
        while (s->first > 1 && s->layers[s->first - 1].runs_with_next)
            s->first--;
        op_walk(op, note_operands, s);
        note_operands(op, s);
    }
    note_arguments(s, false);
    map_clear(s->ctx, &s->buffers);
}

/* A segment tree over the workspace's bytes. */
typedef struct Cover {
    int buffers;   /* that hold all of this node's bytes */
    int64_t bytes; /* that any buffer holds */
    struct Cover *halves;
} Cover;

static void cover(Context *ctx, Cover *node, int64_t start, int64_t end,
                  const tosa2c_buffer *buffer, int change)
{
    if (buffer->offset >= end || buffer->offset + buffer->bytes <= start)
        return;
    if (buffer->offset <= start && end <= buffer->offset + buffer->bytes) {
        node->buffers += change;
    } else {
        const int64_t middle = start + (end - start) / 2;
        node->halves = node->halves ? node->halves : NEW_ARRAY(ctx, Cover, 2);
        cover(ctx, &node->halves[0], start, middle, buffer, change);
        cover(ctx, &node->halves[1], middle, end, buffer, change);
    }
    const int64_t below = node->halves ? node->halves[0].bytes + node->halves[1].bytes : 0;
    node->bytes = node->buffers ? end - start : below;
}

/* An output may lie over its dying input, and one layer's buffers may take turns. */
static void count_live_bytes(const Survey *s, int64_t workspace_bytes)
{
    typedef VEC(const tosa2c_buffer *) Buffers;
    Buffers *ending = NEW_ARRAY(s->ctx, Buffers, s->layer_count + 2);
    Cover root = {0};
    for (int number = 1, next = 0; number <= s->layer_count; number++) {
        for (; next < s->placed.count && s->placed.items[next]->first_layer <= number; next++) {
            const tosa2c_buffer *buffer = s->placed.items[next];
            cover(s->ctx, &root, 0, workspace_bytes, buffer, 1);
            VEC_PUSH(s->ctx, &ending[buffer->last_layer], buffer);
        }
        s->layers[number].live_bytes = root.bytes;
        for (int i = 0; i < ending[number].count; i++)
            cover(s->ctx, &root, 0, workspace_bytes, ending[number].items[i], -1);
    }
}

static Command public_functions(Context *ctx, const Interface *interface)
{
    const CodegenOptions *options = interface->options;
    Command names = {0};
    for (int i = 0; i < interface->entries.count; i++) {
        const char *prefix = interface->entries.items[i].prefix;
        command_add(ctx, &names, format_string(ctx, "%s_run", prefix));
        if (options->slice_budget)
            command_add(ctx, &names, format_string(ctx, "%s_run_slice", prefix));
        if (options->self_test)
            command_add(ctx, &names, format_string(ctx, "%s_self_test", prefix));
    }
    if (interface->state_bytes)
        command_add(ctx, &names, format_string(ctx, "%s_reset", interface->prefix));
    if (options->weights_in_file)
        command_add(ctx, &names, format_string(ctx, "%s_check_weights", interface->prefix));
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

/* Unless it is asked for, this machine's compiler says little about a model's flash. */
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

double layer_cycles(const ScheduleFile *record, const LayerEntry *layer, const double *cycles)
{
    double sum = 0;
    for (int number = first_timed_with(record, layer)->number;
         cycles && !layer->is_timed_with_next && number <= layer->number; number++)
        sum += cycles[number];
    return sum;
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

/* A report stands without cycles, so it is no error if the model cannot run: QEMU may be missing,
 * or a custom operator. */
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

static tosa2c_layer describe_layer(Context *ctx, const LayerEntry *layer)
{
    Text schedule = {.ctx = ctx};
    for (int i = 0; i < layer->nests.count; i++)
        text_printf(&schedule, "%s%s", i ? "; " : "", layer->nests.items[i].loops);
    return (tosa2c_layer){
        .number = layer->number,
        .name = layer->name,
        .model_name = layer->loc.origin ? layer->loc.origin->layer : NULL,
        .line = loc_line(ctx, layer->loc),
        .shape = layer->tensors,
        .strategy = layer->strategy,
        .schedule = text_finish(&schedule),
        .runs_with_next = layer->shares_kernel,
        .macs = layer->macs,
        .weight_bytes = layer->weight_bytes,
    };
}

/* So far their offsets have counted through all pools. */
static void share_out_buffers(const Survey *s)
{
    for (int i = 0; i < s->placed.count; i++) {
        tosa2c_buffer *buffer = s->placed.items[i];
        const PoolOffset at = pool_offset(s->func, buffer->offset);
        buffer->pool = at.pool;
        buffer->offset = at.offset;
    }
}

static Survey survey_model(Context *ctx, const CompiledModel *model)
{
    const ScheduleFile *record = model->options.record;
    Survey s = {.ctx = ctx,
                .func = entry_function(ctx, model->module, NULL),
                .layers = NEW_ARRAY(ctx, tosa2c_layer, record->layers.count + 1),
                .layer_count = record->layers.count};
    for (int i = 0; i < s.layer_count; i++)
        s.layers[i + 1] = describe_layer(ctx, &record->layers.items[i]);
    survey(&s);
    count_live_bytes(&s, model->code.workspace_bytes);
    share_out_buffers(&s);
    return s;
}

const tosa2c_layer *describe_layers(Context *ctx, const CompiledModel *model)
{
    return survey_model(ctx, model).layers;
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
    const Survey s = survey_model(ctx, &compiled);
    const int count = s.layer_count;
    const tosa2c_layer **layers = NEW_ARRAY(ctx, const tosa2c_layer *, count);
    int64_t macs = 0;
    for (int i = 0; i < count; i++) {
        layers[i] = &s.layers[i + 1];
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
        .buffer_count = (size_t)s.placed.count,
        .buffers = (const tosa2c_buffer *const *)s.placed.items,
    };
    made.entry = compiled.entry->name;
    made.entry_count = (size_t)compiled.code.interface->entries.count;
    made.entries = public_entries(ctx, compiled.code.interface);
    made.pool_count = (size_t)codegen.pools.count;
    made.pools = public_pools(ctx, compiled.code.interface);
    const BuildOptions build = build_options(ctx, options);
    count_code(ctx, &compiled, &build, s.layers, &made);
    count_cycles(ctx, (Tracing){&compiled, &build, .layers = s.layers, .report = &made});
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
