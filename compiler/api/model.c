/* Loading and printing models. */
#include "api/settings.h"
#include "import/import.h"
#include "ir/verify.h"
#include "support/file.h"

Op *model_module(const tosa2c_model *model)
{
    if (model->parts.count)
        diag_fatal(model->context->ctx, NO_LOC, "this takes one model, and not several");
    if (!model->module)
        diag_fatal(model->context->ctx, NO_LOC, "passes have failed on '%s'; load it again",
                   model->name);
    return model->module;
}

tosa2c_model *model_load(tosa2c_context *context, Source *source, bool (*check)(Context *, Op *))
{
    Context *ctx = context->ctx;
    const int errors_before = ctx->error_count;
    tosa2c_model *model = NEW(ctx, tosa2c_model);
    *model = (tosa2c_model){.context = context, .name = source->name};
    model->module = import_module(ctx, source);
    if (ctx->error_count > errors_before || !check(ctx, model->module))
        context_escape(ctx);
    return model;
}

tosa2c_status tosa2c_load_file(tosa2c_context *context, const char *path, tosa2c_model **model)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *model = model_load(context, source_read(context->ctx, path), verify);
    return api_leave(&call);
}

tosa2c_status tosa2c_load_memory(tosa2c_context *context, const char *name, const void *bytes,
                                 size_t size, tosa2c_model **model)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *model = model_load(context, source_from_bytes(context->ctx, name, bytes, size), verify);
    return api_leave(&call);
}

tosa2c_model *model_load_files(tosa2c_context *context, size_t count, const char *const *paths)
{
    Context *ctx = context->ctx;
    if (!count)
        diag_fatal(ctx, NO_LOC, "there must be at least one file");
    if (count == 1)
        return model_load(context, source_read(ctx, paths[0]), verify);
    tosa2c_model *model = NEW(ctx, tosa2c_model);
    *model = (tosa2c_model){.context = context, .name = "model"};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(ctx, &model->parts, model_load_files(context, 1, &paths[i]));
    return model;
}

tosa2c_status tosa2c_load_files(tosa2c_context *context, size_t count, const char *const *paths,
                                tosa2c_model **model)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *model = model_load_files(context, count, paths);
    return api_leave(&call);
}

static const tosa2c_file *print(const tosa2c_model *model, const tosa2c_options *options)
{
    Text text = {.ctx = model->context->ctx};
    const PrintOptions how = print_options(options);
    print_op(&text, model_module(model), &how);
    return public_file(text.ctx, model->name, text_string(&text), text.length);
}

tosa2c_status tosa2c_print(const tosa2c_model *model, const tosa2c_options *options,
                           const tosa2c_file **text)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *text = print(model, options);
    return api_leave(&call);
}
