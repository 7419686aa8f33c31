#include "api/compile.h"

#include <inttypes.h>

#include "api/stored_schedule.h"
#include "api/tensor.h"
#include "ir/builtin.h"
#include "ir/complete.h"
#include "passes/entry/entry.h"
#include "passes/memory/ram_search.h"

/* With these, a call's inputs need not be the function's arguments, so they cannot give those
 * their shapes. */
static bool has_fixed_signature(const tosa2c_model *model, const tosa2c_options *options)
{
    return is_linked(model_module(model)) || option_value(options, "state") ||
           option_value(options, "stream");
}

/* The user's own bindings come first, so that one that disagrees with an input is an error. */
static void bind_to_inputs(Pipeline *pipeline, const tosa2c_model *model,
                           const tosa2c_options *options, const Attr *const *inputs)
{
    const Op *entry = entry_function(pipeline->ctx, model->module, only_entry(model, options));
    Text shapes = {.ctx = pipeline->ctx};
    if (option_value(options, "shape"))
        text_puts(&shapes, option_value(options, "shape"));
    for (int i = 0; i < func_type(entry)->input_count; i++) {
        if (func_type(entry)->inputs[i]->kind != TYPE_TENSOR)
            continue;
        text_printf(&shapes, "%s%d=", shapes.length ? "," : "", i);
        for (int axis = 0; axis < inputs[i]->type->rank; axis++)
            text_printf(&shapes, "%s%" PRId64, axis ? "x" : "", inputs[i]->type->dims[axis]);
    }
    pipeline_set_option(pipeline, "shape", shapes.bytes);
}

static Pipeline start_pipeline(const tosa2c_model *model, const tosa2c_options *options,
                               const Attr *const *inputs)
{
    Pipeline pipeline = {.ctx = model->context->ctx};
    require_complete(pipeline.ctx, model_module(model));
    append_entry_binding(&pipeline, model, options);
    if (inputs && !has_fixed_signature(model, options))
        bind_to_inputs(&pipeline, model, options, inputs);
    return pipeline;
}

static void append_with_environment(Pipeline *pipeline, const char *name,
                                    const tosa2c_options *options)
{
    static const char *const keys[] = {"profile", "extension", "level", "tosa-version"};
    Text text = {.ctx = pipeline->ctx};
    text_printf(&text, "%s{", name);
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (option_value(options, keys[i]))
            text_printf(&text, " %s='%s'", keys[i], option_value(options, keys[i]));
    text_putc(&text, '}');
    pipeline_append(pipeline, text_finish(&text));
}

static Op *run_on_copy(const Pipeline *pipeline, const tosa2c_model *model,
                       const tosa2c_options *options, const CodegenOptions *codegen)
{
    Op *module = op_clone(&(Builder){.ctx = pipeline->ctx}, model_module(model), NULL);
    ManagerOptions manager = manager_options(model->context, options, codegen);
    manager.collector = model->collector;
    pipeline_run(pipeline, module, &manager);
    return module;
}

Op *prepare_entry(const tosa2c_model *model, const tosa2c_options *options,
                  const Attr *const *inputs, const char *more_passes)
{
    if (option_value(options, "dump-layers"))
        diag_fatal(model->context->ctx, NO_LOC,
                   "--dump-layers is for 'run' alone, without --interpret");
    Pipeline pipeline = start_pipeline(model, options, inputs);
    append_with_environment(&pipeline, "prepare", options);
    if (more_passes)
        pipeline_append(&pipeline, more_passes);
    const CodegenOptions codegen = codegen_options(model, options, FOR_THIS_MACHINE);
    return entry_function(pipeline.ctx, run_on_copy(&pipeline, model, options, &codegen), NULL);
}

typedef struct {
    const Pipeline *pipeline;
    const tosa2c_model *model;
    const tosa2c_options *options;
    const CodegenOptions *codegen;
    Op *module; /* the latest plan */
    bool is_quiet;
} Compilation;

typedef struct {
    DiagnosticHandler *handler;
    void *user;
    bool has_failed;
} Muffler;

static void pass_on_failure(const Diagnostic *diagnostic, void *user)
{
    Muffler *muffler = user;
    muffler->has_failed |= diagnostic->severity == SEVERITY_ERROR;
    if (muffler->has_failed && muffler->handler)
        muffler->handler(diagnostic, muffler->user);
}

static void run_compilation(Context *ctx, void *user)
{
    Compilation *c = user;
    (void)ctx;
    c->module = run_on_copy(c->pipeline, c->model, c->options, c->codegen);
}

/* The first plan has given the model's notes and warnings, so later ones report only failure. */
static Op *make_plan(const CodegenOptions *codegen, void *user)
{
    Compilation *compilation = user;
    Context *ctx = compilation->pipeline->ctx;
    /* Not on the stack, since it stays installed if running out of memory jumps past this
     * function. It then passes every diagnostic on. */
    Muffler *muffler = NEW(ctx, Muffler);
    *muffler = (Muffler){ctx->handler, ctx->handler_user, false};
    if (compilation->module || compilation->is_quiet) {
        ctx->handler = pass_on_failure;
        ctx->handler_user = muffler;
    }
    compilation->codegen = codegen;
    const bool succeeded = context_guard(ctx, run_compilation, compilation);
    ctx->handler = muffler->handler;
    ctx->handler_user = muffler->user;
    if (!succeeded)
        context_escape(ctx);
    return compilation->module;
}

const Op *entry_as_called(const tosa2c_model *model, const tosa2c_options *options)
{
    Pipeline pipeline = start_pipeline(model, options, NULL);
    append_with_environment(&pipeline, "prepare", options);
    const CodegenOptions codegen = codegen_options(model, options, FOR_THIS_MACHINE);
    Compilation compilation = {&pipeline, model, .options = options, .is_quiet = true};
    return entry_function(pipeline.ctx, make_plan(&codegen, &compilation), NULL);
}

const Attr **checked_inputs(const tosa2c_model *model, const tosa2c_options *options, size_t count,
                            const tosa2c_tensor *const *tensors, int calls)
{
    Context *ctx = model->context->ctx;
    const Op *entry = has_fixed_signature(model, options)
                          ? entry_as_called(model, options)
                          : entry_function(ctx, model_module(model), only_entry(model, options));
    return inputs_for(ctx, entry, count, tensors, calls);
}

static const ScheduleFile *migrated_schedule(Compilation compilation, const CodegenOptions *codegen)
{
    if (!may_need_renumbering(codegen->schedule, compilation.model->module))
        return codegen->schedule;
    ScheduleFile record = {0};
    CodegenOptions untuned = *codegen;
    untuned.schedule = NULL;
    untuned.record = &record;
    compilation.is_quiet = true;
    make_plan(&untuned, &compilation);
    return renumbered_schedule(compilation.pipeline->ctx, codegen->schedule, &record);
}

static void refuse_internal_op(Op *op, void *ctx)
{
    if (op->def->family & (FAMILY_GENERIC | FAMILY_BUFFER))
        op_fatal(ctx, op,
                 "is loop IR, whose offsets are not all checked; if you trust the file, add "
                 "--pass-pipeline=compile");
    for (int i = 0; i < op->attrs.count; i++)
        if (has_prefix(op->attrs.items[i].name, "tosa2c."))
            op_fatal(ctx, op,
                     "has the attribute %s, which only tosa2c's passes write; if you trust the "
                     "file, add --pass-pipeline=compile",
                     quoted_name(ctx, op->attrs.items[i].name));
}

void refuse_internals(Context *ctx, Op *module, const tosa2c_options *options)
{
    if (option_value(options, "pass-pipeline"))
        return;
    if (is_linked(module))
        refuse_internal_op(module, ctx);
    op_walk(module, refuse_internal_op, ctx);
}

Op *plan_model(const tosa2c_model *model, const tosa2c_options *options,
               const CodegenOptions *codegen, const Attr *const *inputs, bool is_quiet)
{
    Context *ctx = model->context->ctx;
    Pipeline pipeline = start_pipeline(model, options, inputs);
    if (!is_linked(model->module))
        refuse_internals(ctx, model->module, options);
    if (option_value(options, "pass-pipeline"))
        pipeline_append(&pipeline, option_value(options, "pass-pipeline"));
    else
        append_with_environment(&pipeline, "compile", options);
    Compilation compilation = {&pipeline, model, options, .is_quiet = is_quiet};
    CodegenOptions scheduled = *codegen;
    scheduled.schedule = migrated_schedule(compilation, codegen);
    return search_plans(&scheduled, make_plan, &compilation);
}
