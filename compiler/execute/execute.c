#include "execute/execute.h"

#include <string.h>

#include "runtime/tosa2c_base.h"
#include "support/embedded.h"
#include "support/file.h"
#include "support/output.h"
#include "support/text.h"

static Program program_for(Context *ctx, const CompiledModel *model, const BuildOptions *options)
{
    Program program = {
        .target = model->options.target,
        .options = options,
        .uses_openmp = model->code.has_parallel_loops,
    };
    for (int i = 0; i < model->code.files.count; i++)
        VEC_PUSH(ctx, &program.files, model->code.files.items[i]);
    const EmbeddedFile *harness = embedded_file(ctx, "harness/run.c");
    VEC_PUSH(ctx, &program.files, (EmittedFile){"harness-run.c", harness->bytes, harness->length});
    VEC_PUSH(ctx, &program.files, harness_header(ctx, model));
    return program;
}

static void write_inputs(Context *ctx, const char *path, int count, const Attr *const *inputs)
{
    Text bytes = {.ctx = ctx};
    for (int i = 0; i < count; i++)
        text_append(&bytes, inputs[i]->data, (size_t)type_bytes(inputs[i]->type));
    write_scratch_file(ctx, path, bytes.bytes, bytes.length);
    text_free(&bytes);
}

static const char *status_meaning(int32_t status)
{
    if (status & TOSA2C_ERROR_INDEX)
        return "an index of 'tosa.gather' or 'tosa.scatter' is out of range";
    if (status & TOSA2C_ERROR_WEIGHTS)
        return "the weights are not those of this compile";
    if (status & TOSA2C_ERROR_CUSTOM)
        return "a custom operator failed";
    return "see tosa2c_base.h";
}

typedef struct {
    Context *ctx;
    const Source *file;
    size_t offset;
} Reader;

static void *take(Reader *reader, size_t bytes)
{
    if (bytes > reader->file->length - reader->offset)
        diag_fatal(reader->ctx, NO_LOC, "the compiled model ended before it wrote its results");
    reader->offset += bytes;
    return arena_copy(reader->ctx, reader->file->bytes + reader->offset - bytes, bytes, 1);
}

static void read_outputs(Context *ctx, const char *path, const Type *signature,
                         const Attr **outputs)
{
    Reader reader = {ctx, source_read(ctx, path), 0};
    const int32_t *status = take(&reader, sizeof *status);
    if (*status)
        diag_fatal(ctx, NO_LOC, "the model returned error %d: %s", (int)*status,
                   status_meaning(*status));
    for (int i = 0; i < signature->result_count; i++) {
        const Type *type = signature->results[i];
        outputs[i] = attr_dense(ctx, type, take(&reader, (size_t)type_bytes(type)));
    }
    heap_free(ctx, reader.file->storage);
}

void execute_model(Context *ctx, const CompiledModel *model, const BuildOptions *options,
                   const Attr *const *inputs, const Attr **outputs)
{
    const Program program = program_for(ctx, model, options);
    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    const char *path = program_build(&dir, &program);

    const char *inputs_path = temp_path(&dir, "inputs.bin");
    const char *outputs_path = temp_path(&dir, "outputs.bin");
    Command arguments = {0};
    command_add(ctx, &arguments, inputs_path);
    command_add(ctx, &arguments, outputs_path);
    if (model->options.weights_in_file)
        command_add(ctx, &arguments,
                    temp_path(&dir, format_string(ctx, "%s.weights", model->code.prefix)));
    write_inputs(ctx, inputs_path, model->signature->input_count, inputs);
    program_run(&dir, &program, path, &arguments);
    read_outputs(ctx, outputs_path, model->signature, outputs);
    cleanup_pop(ctx);
}
