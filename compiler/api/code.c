/* Compiling a model to files, and writing them. */
#include "api/compile.h"
#include "emit/folder.h"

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

static void write_code(Context *ctx, const tosa2c_code *code, const char *directory)
{
    OutputFile *files = NEW_ARRAY(ctx, OutputFile, code->file_count);
    for (size_t i = 0; i < code->file_count; i++)
        files[i] = (OutputFile){code->files[i]->name, code->files[i]->bytes, code->files[i]->size};
    write_generated_files(ctx, directory, code->prefix, (int)code->file_count, files);
}

tosa2c_status tosa2c_code_write(tosa2c_context *context, const tosa2c_code *code,
                                const char *directory)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        write_code(context->ctx, code, directory);
    return api_leave(&call);
}
