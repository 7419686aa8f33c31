/* Compiling a model to files, and writing them. */
#include <string.h>
#include <unistd.h>

#include "api/compile.h"
#include "support/output.h"

static const tosa2c_code *compile(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    const CodegenOptions codegen = codegen_options(model, options, FOR_ANY_MACHINE);
    const EmittedModel emitted = compile_model(model, options, &codegen, NULL).code;
    const tosa2c_file **files = NEW_ARRAY(ctx, const tosa2c_file *, emitted.files.count);
    for (int i = 0; i < emitted.files.count; i++) {
        const EmittedFile *file = &emitted.files.items[i];
        files[i] = public_file(ctx, file->name, file->bytes, file->length);
    }
    const tosa2c_code code = {
        .prefix = emitted.prefix,
        .target = codegen.target->name,
        .cflags = codegen.target->cflags,
        .workspace_bytes = emitted.workspace_bytes,
        .state_bytes = emitted.state_bytes,
        .weight_bytes = emitted.weight_bytes,
        .needs_libm = emitted.needs_libm,
        .has_parallel_loops = emitted.has_parallel_loops,
        .file_count = (size_t)emitted.files.count,
        .files = files,
        .cross_compiler = cross_compiler(codegen.target),
    };
    return COPY_ARRAY(ctx, tosa2c_code, &code, 1);
}

tosa2c_status tosa2c_compile(const tosa2c_model *model, const tosa2c_options *options,
                             const tosa2c_code **code)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *code = compile(model, options);
    return api_leave(&call);
}

static bool has_file(const tosa2c_code *code, const char *name)
{
    for (size_t i = 0; i < code->file_count; i++)
        if (strcmp(code->files[i]->name, name) == 0)
            return true;
    return false;
}

/* An earlier compile may have needed more files, and those would break a build of every C file. */
static void remove_stale_weights(Context *ctx, const tosa2c_code *code, const char *directory)
{
    for (int number = 1;; number++) {
        const char *name =
            format_string(ctx, "%s%s", code->prefix, weight_source_ending(ctx, number));
        if (!has_file(code, name) && unlink(format_string(ctx, "%s/%s", directory, name)) != 0)
            return;
    }
}

static void write_code(Context *ctx, const tosa2c_code *code, const char *directory)
{
    OutputFile *files = NEW_ARRAY(ctx, OutputFile, code->file_count);
    for (size_t i = 0; i < code->file_count; i++)
        files[i] = (OutputFile){code->files[i]->name, code->files[i]->bytes, code->files[i]->size};
    output_files(ctx, directory, (int)code->file_count, files);
    remove_stale_weights(ctx, code, directory);
}

tosa2c_status tosa2c_code_write(tosa2c_context *context, const tosa2c_code *code,
                                const char *directory)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        write_code(context->ctx, code, directory);
    return api_leave(&call);
}
