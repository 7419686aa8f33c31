/* A .tflite file goes through the official converter. That drops the names, scales and zero points
 * of the inputs and outputs, so they are read from the file itself. */
#include <stdlib.h>
#include <string.h>

#include "import/elements.h"
#include "import/flatbuffer/table.h"
#include "import/syntax.h"
#include "ir/builtin.h"
#include "support/file.h"
#include "support/output.h"
#include "support/process.h"

#define CONVERTER "tosa-converter-for-tflite"
#define TESTED_VERSION "2026.2.0"
#define CONVERTER_VARIABLE "TOSA2C_TFLITE_CONVERTER"

/* Fields of TensorFlow Lite's schema. */
enum { MODEL_SUBGRAPHS = 2, MODEL_BUFFERS = 4 };
enum { BUFFER_DATA };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS };
enum { TENSOR_NAME = 3, TENSOR_QUANTIZATION };
enum { QUANTIZATION_SCALES = 2, QUANTIZATION_ZERO_POINTS };

static const Attr *describe_tensor(Context *ctx, Table tensor)
{
    const Table quantization = table_child(tensor, TENSOR_QUANTIZATION);
    const Vector scales = table_vector(quantization, QUANTIZATION_SCALES, sizeof(float));
    const Vector zero_points =
        table_vector(quantization, QUANTIZATION_ZERO_POINTS, sizeof(int64_t));
    const NamedAttr name = {"ml_program.identifier",
                            attr_string(ctx, table_string(tensor, TENSOR_NAME))};
    if (scales.count != 1)
        return attr_dict(ctx, NULL, 1, &name);
    const Scalar scale = scalar_from_bits(ELEM_F32, (uint64_t)vector_int(scales, 0));
    const int64_t zero_point = zero_points.count ? vector_int(zero_points, 0) : 0;
    const NamedAttr entries[] = {name,
                                 {"tosa2c.scale", attr_scalar(ctx, ELEM_F64, scale)},
                                 {"tosa2c.zero_point", attr_int(ctx, ELEM_I64, zero_point)}};
    return attr_dict(ctx, NULL, COUNT_OF(entries), entries);
}

static const Attr *describe_ports(Context *ctx, Table subgraph, int field)
{
    const Vector tensors = table_vector(subgraph, SUBGRAPH_TENSORS, OFFSET_SIZE);
    const Vector indices = table_vector(subgraph, field, sizeof(int32_t));
    const Attr **dicts = NEW_ARRAY(ctx, const Attr *, indices.count);
    for (int i = 0; i < indices.count; i++)
        dicts[i] = describe_tensor(ctx, vector_table(tensors, (int)vector_int(indices, i)));
    return attr_array(ctx, indices.count, dicts);
}

/* The weights take up most of a file, so this finds nearly every truncation before the converter
 * does, and says where it is. */
static void check_buffers(Table model)
{
    const Vector buffers = table_vector(model, MODEL_BUFFERS, OFFSET_SIZE);
    for (int i = 0; i < buffers.count; i++)
        table_vector(vector_table(buffers, i), BUFFER_DATA, 1);
}

/* Works on a copy, since the model may have come through a pipe. */
static Source *run_converter(Context *ctx, Source *source)
{
    const Loc loc = {.source = source};
    const char *chosen = getenv(CONVERTER_VARIABLE);
    const char *program = chosen && *chosen ? chosen : CONVERTER;
    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    const char *input = temp_path(&dir, "model.tflite");
    const char *output = temp_path(&dir, "model.mlir");
    write_scratch_file(ctx, input, source->bytes, source->length);
    const char *const words[] = {program, input, "--text", "--emit-debug-info", "-o", output};
    Command command = {0};
    for (int i = 0; i < COUNT_OF(words); i++)
        command_add(ctx, &command, words[i]);
    const ProcessResult result = process_run(&dir, &command);
    if (result.start_error)
        diag_fatal(ctx, loc,
                   "a .tflite model needs the converter '%s', which cannot be started: %s; install "
                   "it with `pipx install " CONVERTER "==" TESTED_VERSION
                   "`, or set " CONVERTER_VARIABLE " to its path",
                   program, strerror(result.start_error));
    if (!process_succeeded(&result))
        diag_fatal(ctx, loc, "the model cannot be converted to TOSA: '%s' %s", program,
                   process_failure(ctx, &result));
    Source *converted = read_scratch_file(ctx, output);
    cleanup_pop(ctx);
    return converted;
}

/* The converter's text and its temporary paths mean nothing to the user, and differ from run to
 * run, so an op is placed by its layer alone. */
static void relocate(Op *op, void *user)
{
    const Reader *reader = user;
    const char *layer = op->loc.origin ? op->loc.origin->layer : NULL;
    op->loc = (Loc){.source = reader->source,
                    .origin = layer ? origin_name(reader->ctx, layer, NULL) : NULL};
}

Op *read_tflite(Reader *reader)
{
    Context *ctx = reader->ctx;
    const Table model = flatbuffer_open(reader, ".tflite file");
    const Table subgraph = vector_table(table_vector(model, MODEL_SUBGRAPHS, OFFSET_SIZE), 0);
    const Attr *inputs = describe_ports(ctx, subgraph, SUBGRAPH_INPUTS);
    const Attr *outputs = describe_ports(ctx, subgraph, SUBGRAPH_OUTPUTS);
    check_buffers(model);

    Source *converted = run_converter(ctx, reader->source);
    converted->name = format_string(ctx, "%s (as TOSA)", reader->source->name);
    Reader text_reader = reader_create(ctx, converted);
    Op *module = read_text(&text_reader);
    op_walk(module, relocate, reader);
    relocate(module, reader);

    /* The first function is the first subgraph. */
    Op *func = module->regions[0].first;
    while (func && builtin_code(func) != BUILTIN_FUNC)
        func = func->next;
    if (func) {
        op_set_attr(ctx, func, "arg_attrs", inputs);
        op_set_attr(ctx, func, "res_attrs", outputs);
    }
    return module;
}
