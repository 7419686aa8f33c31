#include "execute/execute.h"

#include <string.h>

#include "execute/layer_dump.h"
#include "loops/schedule_file.h"
#include "runtime/tosa2c_base.h"
#include "support/file.h"
#include "support/output.h"
#include "support/text.h"

static void gather_files(Runner *runner, const CompiledModel *model)
{
    Context *ctx = runner->folder.ctx;
    Program *program = &runner->program;
    const char *header = format_string(ctx, "%s.h", model->code.prefix);
    for (int i = 0; i < model->code.files.count; i++) {
        const EmittedFile file = model->code.files.items[i];
        const bool needs_hooks =
            (runner->layer_count || model->options.dump_layers) && strcmp(file.name, header) == 0;
        VEC_PUSH(ctx, &program->files, needs_hooks ? header_with_hooks(ctx, model, file) : file);
    }
    VEC_PUSH(ctx, &program->files, harness_file(ctx, "run.c"));
    if (runner->measure)
        VEC_PUSH(ctx, &program->files, harness_file(ctx, "measure.h"));
    VEC_PUSH(ctx, &program->files,
             harness_header(ctx, model, runner->calls,
                            runner->measure ? runner->layer_count : NOT_MEASURED));
}

static void write_inputs(Context *ctx, const char *path, int64_t count, const Attr *const *inputs)
{
    Text bytes = {.ctx = ctx};
    for (int64_t i = 0; i < count; i++)
        text_append(&bytes, inputs[i]->data, (size_t)type_bytes(inputs[i]->type));
    write_scratch_file(ctx, path, bytes.bytes, bytes.length);
    text_free(&bytes);
}

const char *status_meaning(int32_t status)
{
    if (status & TOSA2C_ERROR_INDEX)
        return "an index of 'tosa.gather' or 'tosa.scatter' is out of range";
    if (status & TOSA2C_ERROR_WEIGHTS)
        return "the weights are not those of this compile";
    if (status & TOSA2C_ERROR_CUSTOM)
        return "a custom operator failed";
    if (status & TOSA2C_ERROR_ROUNDING)
        return "floats do not round to nearest";
    return "see tosa2c_base.h";
}

typedef struct {
    Context *ctx;
    const Source *file;
    size_t offset;
} Reader;

static const char *take(Reader *reader, size_t bytes)
{
    if (bytes > reader->file->length - reader->offset)
        diag_fatal(reader->ctx, NO_LOC, "the compiled model ended before it wrote its results");
    reader->offset += bytes;
    return reader->file->bytes + reader->offset - bytes;
}

static void read_call(const Runner *runner, Reader *reader, int call, const Attr **outputs)
{
    Context *ctx = reader->ctx;
    int32_t status = 0;
    memcpy(&status, take(reader, sizeof status), sizeof status);
    if (status)
        diag_fatal(ctx, NO_LOC, "the model returned error %d%s: %s", (int)status,
                   runner->calls > 1
                       ? format_string(ctx, " in call %d of %d", call + 1, runner->calls)
                       : "",
                   status_meaning(status));
    const int64_t count = runner->signature->result_count;
    for (int i = 0; i < count; i++) {
        const Type *type = runner->signature->results[i];
        const size_t bytes = (size_t)type_bytes(type);
        const char *data = take(reader, bytes);
        if (outputs)
            outputs[call * count + i] = attr_dense(ctx, type, arena_copy(ctx, data, bytes, 1));
    }
}

static void read_outputs(Runner *runner, const Attr **outputs)
{
    Context *ctx = runner->folder.ctx;
    Reader reader = {ctx, read_scratch_file(ctx, temp_path(&runner->folder, "outputs.bin")), 0};
    for (int call = 0; call < runner->calls; call++)
        read_call(runner, &reader, call, outputs);
    while (runner->measure && (!runner->samples.count || reader.offset < reader.file->length)) {
        for (int i = 0; i <= runner->layer_count; i++) {
            double cost = 0;
            memcpy(&cost, take(&reader, sizeof cost), sizeof cost);
            VEC_PUSH(ctx, &runner->samples, cost);
        }
    }
    heap_free(ctx, reader.file->storage);
}

static Runner build(const TempDir *dir, const CompiledModel *model, const BuildOptions *options,
                    int calls, const Attr *const *inputs, Measure measure)
{
    Context *ctx = dir->ctx;
    Runner runner = {
        .folder = temp_dir_inside(dir),
        .program = {model->options.target, COPY_ARRAY(ctx, BuildOptions, options, 1),
                    model->code.prefix, .uses_openmp = model->code.has_parallel_loops,
                    .builds_side_by_side = model->code.has_kernel_files},
        .signature = model->signature,
        .calls = calls,
        .measure = measure,
        .layer_count = measure == MEASURE_LAYERS ? model->options.record->layer_count : 0,
    };
    gather_files(&runner, model);
    runner.path = program_build(&runner.folder, &runner.program);
    runner.program.files.count = 0;

    const char *inputs_path = temp_path(&runner.folder, "inputs.bin");
    write_inputs(ctx, inputs_path, (int64_t)calls * model->signature->input_count, inputs);
    command_add(ctx, &runner.arguments, inputs_path);
    command_add(ctx, &runner.arguments, temp_path(&runner.folder, "outputs.bin"));
    if (model->options.weights_in_file)
        command_add(
            ctx, &runner.arguments,
            temp_path(&runner.folder, format_string(ctx, "%s.weights", model->code.prefix)));
    return runner;
}

Runner runner_build(const TempDir *dir, const CompiledModel *model, const BuildOptions *options,
                    const Attr *const *inputs, Measure measure)
{
    return build(dir, model, options, 1, inputs, measure);
}

void runner_run(Runner *runner, const Attr **outputs)
{
    program_run(&runner->folder, &runner->program, runner->path, &runner->arguments);
    read_outputs(runner, outputs);
}

int runner_sample_count(const Runner *runner)
{
    return runner->samples.count / (1 + runner->layer_count);
}

void execute_model(Context *ctx, const CompiledModel *model, const BuildOptions *options, int calls,
                   const Attr *const *inputs, const Attr **outputs)
{
    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    Runner runner = build(&dir, model, options, calls, inputs, MEASURE_NOTHING);
    runner_run(&runner, outputs);
    if (model->options.dump_layers)
        write_layer_dump(ctx, model->module, temp_path(&runner.folder, "outputs.bin.layers"),
                         model->options.dump_layers);
    cleanup_pop(ctx);
}
