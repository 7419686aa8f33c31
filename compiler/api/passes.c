/* Listing and running passes. */
#include "api/entry_points.h"
#include "passes/option.h"
#include "passes/registry.h"

static const char *value_name(Context *ctx, const PassOption *option)
{
    static const char *const names[] = {
        [OPTION_INT] = "N", [OPTION_WORD] = "WORD", [OPTION_LIST] = "LIST"};
    if (!option->choices)
        return names[option->kind];
    Text text = {.ctx = ctx};
    for (const char *const *choice = option->choices; *choice; choice++) {
        if (text.length)
            text_putc(&text, option->kind == OPTION_LIST ? ',' : '|');
        text_puts(&text, *choice);
    }
    return text_finish(&text);
}

static const tosa2c_pass_info *describe_pass(Context *ctx, const Pass *pass)
{
    const int count = option_count(pass->options);
    const tosa2c_option_info **options = NEW_ARRAY(ctx, const tosa2c_option_info *, count);
    for (int i = 0; i < count; i++) {
        const PassOption *option = &pass->options[i];
        const tosa2c_option_info info = {option->name, value_name(ctx, option), option->summary,
                                         TOSA2C_GROUP_PASSES};
        options[i] = COPY_ARRAY(ctx, tosa2c_option_info, &info, 1);
    }
    const tosa2c_pass_info info = {pass->name, pass->summary, !pass->run, (size_t)count, options};
    return COPY_ARRAY(ctx, tosa2c_pass_info, &info, 1);
}

static const tosa2c_pass_info *const *list_passes(Context *ctx)
{
    VEC(const tosa2c_pass_info *) list = {0};
    for (const Pass *const *pass = all_passes; *pass; pass++)
        VEC_PUSH(ctx, &list, describe_pass(ctx, *pass));
    for (const NamedPipeline *const *named = named_pipelines; *named; named++)
        VEC_PUSH(ctx, &list, describe_pass(ctx, &(*named)->as_pass));
    VEC_PUSH(ctx, &list, NULL);
    return list.items;
}

tosa2c_status tosa2c_list_passes(tosa2c_context *context, const tosa2c_pass_info *const **passes)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *passes = list_passes(context->ctx);
    return api_leave(&call);
}

static void run_passes(tosa2c_model *model, const tosa2c_options *options)
{
    Pipeline pipeline = {.ctx = model->context->ctx};
    if (asks_for_entry_binding(options) || model->parts.count) {
        *model = *linked_model(model, options);
        append_entry_binding(&pipeline, model, options);
    }
    if (option_value(options, "pass-pipeline"))
        pipeline_append(&pipeline, option_value(options, "pass-pipeline"));
    const CodegenOptions codegen = codegen_options(model, options, FOR_ANY_MACHINE);
    const ManagerOptions manager = manager_options(model->context, options, &codegen);

    Op *module = model_module(model);
    model->module = NULL;
    pipeline_run(&pipeline, module, &manager);
    model->module = module;
}

tosa2c_status tosa2c_run_passes(tosa2c_model *model, const tosa2c_options *options)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        run_passes(model, options);
    return api_leave(&call);
}
