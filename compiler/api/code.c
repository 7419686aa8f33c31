/* Compiling a model to files, and writing them. */
#include "api/compile.h"
#include "api/entry_points.h"
#include "api/pools.h"
#include "emit/folder.h"
#include "emit/package.h"
#include "execute/shared_library.h"
#include "support/input.h"

static const char *faster_target(const tosa2c_options *options, const Target *target)
{
    const Target *best = portable_native_target();
    return !option_value(options, "target") && best != target ? best->name : NULL;
}

static Words files_read(Context *ctx)
{
    Words names = {0};
    for (const Input *input = ctx->inputs; input; input = input->next)
        VEC_PUSH(ctx, &names, input->name);
    return names;
}

tosa2c_status tosa2c_list_sources(tosa2c_context *context, const char *const **paths)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0) {
        Words names = files_read(context->ctx);
        VEC_PUSH(context->ctx, &names, NULL);
        *paths = names.items;
    }
    return api_leave(&call);
}

/* Without `with_bytes`, the files have only their names. */
static const tosa2c_code *public_code(Context *ctx, const CompiledModel *compiled,
                                      const tosa2c_options *options, bool with_bytes)
{
    const EmittedModel emitted = compiled->code;
    const Target *target = compiled->options.target;
    const tosa2c_file **files = NEW_ARRAY(ctx, const tosa2c_file *, emitted.files.count);
    for (int i = 0; i < emitted.files.count; i++) {
        const EmittedFile *file = &emitted.files.items[i];
        const OutputFile whole =
            with_bytes ? output_in_memory(ctx, file) : (OutputFile){.bytes = ""};
        files[i] = public_file(ctx, file->name, whole.bytes, whole.length);
    }
    const Words sources = files_read(ctx);
    const tosa2c_code code = {
        .prefix = emitted.prefix,
        .target = target->name,
        .cflags = target->cflags,
        .workspace_bytes = emitted.workspace_bytes,
        .state_bytes = emitted.state_bytes,
        .weight_bytes = emitted.weight_bytes,
        .needs_libm = emitted.needs_libm,
        .has_parallel_loops = emitted.has_parallel_loops,
        .file_count = (size_t)emitted.files.count,
        .files = files,
        .cross_compiler = cross_compiler(target),
        .faster_target = faster_target(options, target),
        .entry_count = (size_t)emitted.interface->entries.count,
        .entries = public_entries(ctx, emitted.interface),
        .source_count = (size_t)sources.count,
        .sources = sources.items,
        .pool_count = (size_t)compiled->options.pools.count,
        .pools = public_pools(ctx, emitted.interface),
    };
    return COPY_ARRAY(ctx, tosa2c_code, &code, 1);
}

static void advise_on_fpu(Context *ctx, const CompiledModel *compiled)
{
    const Toolchain *toolchain = compiled->options.target->toolchain;
    if (toolchain && toolchain->fpu_flag && compiled->code.needs_libm)
        diag_note(ctx, NO_LOC,
                  "the model computes in floats; if your part has an FPU, build your firmware with "
                  "%s, or they take tens of times as long",
                  toolchain->fpu_flag);
}

static CompiledModel compile_package(const tosa2c_model *model, const tosa2c_options *options,
                                     const CodegenOptions *codegen)
{
    CompiledModel compiled = compile_model(linked_model(model, options), options, codegen, NULL);
    if (option_value(options, "package"))
        add_package(&compiled.code, option_value(options, "package"));
    advise_on_fpu(model->context->ctx, &compiled);
    return compiled;
}

static const tosa2c_code *compile(const tosa2c_model *model, const tosa2c_options *options)
{
    const CodegenOptions codegen = codegen_options(model, options, FOR_ANY_MACHINE);
    const CompiledModel compiled = compile_package(model, options, &codegen);
    return public_code(model->context->ctx, &compiled, options, true);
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
    for (size_t i = 0; i < code->file_count; i++) {
        const tosa2c_file *file = code->files[i];
        if (!file->size)
            diag_fatal(ctx, NO_LOC, "tosa2c_compile_file() has not kept the bytes of '%s'",
                       file->name);
        files[i] = (OutputFile){file->name, file->bytes, .length = file->size};
    }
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

static const tosa2c_code *compile_files(tosa2c_context *context, size_t count,
                                        const char *const *paths, const tosa2c_options *options,
                                        const char *directory)
{
    Context *ctx = context->ctx;
    const Collector collector = collector_start(ctx);
    tosa2c_model *model = model_load_files(context, count, paths);
    const CodegenOptions codegen = codegen_options(model, options, FOR_ANY_MACHINE);
    model->collector = plans_once(&codegen) ? &collector : NULL;
    const CompiledModel compiled = compile_package(model, options, &codegen);
    if (directory)
        write_generated_files(ctx, directory, compiled.code.prefix, compiled.code.files.count,
                              compiled.code.files.items);
    return public_code(ctx, &compiled, options, false);
}

tosa2c_status tosa2c_compile_files(tosa2c_context *context, size_t count, const char *const *paths,
                                   const tosa2c_options *options, const char *directory,
                                   const tosa2c_code **code)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *code = compile_files(context, count, paths, options, directory);
    return api_leave(&call);
}

tosa2c_status tosa2c_compile_file(tosa2c_context *context, const char *path,
                                  const tosa2c_options *options, const char *directory,
                                  const tosa2c_code **code)
{
    return tosa2c_compile_files(context, 1, &path, options, directory, code);
}

static const tosa2c_code *build_library(const tosa2c_model *model, const tosa2c_options *options,
                                        const char *directory)
{
    Context *ctx = model->context->ctx;
    if (option_value(options, "dump-layers"))
        diag_fatal(ctx, NO_LOC, "--dump-layers is for 'run' alone");
    const CodegenOptions codegen = codegen_options(model, options, FOR_THIS_MACHINE);
    require_loadable(ctx, codegen.target);
    const CompiledModel compiled =
        compile_model(linked_model(model, options), options, &codegen, NULL);
    const BuildOptions build = build_options(ctx, options);
    write_shared_library(ctx, &compiled, &build, directory);
    return public_code(ctx, &compiled, options, false);
}

tosa2c_status tosa2c_build_library(const tosa2c_model *model, const tosa2c_options *options,
                                   const char *directory, const tosa2c_code **code)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *code = build_library(model, options, directory);
    return api_leave(&call);
}
