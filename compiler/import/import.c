#include "import/import.h"

#include <string.h>

#include "import/flatbuffer/table.h"
#include "import/reader.h"
#include "import/upgrade/upgrade.h"

#define MAGIC(bytes) (bytes), sizeof(bytes) - 1

static const char utf16_advice[] = "the file is UTF-16 or UTF-32 text, not UTF-8; save it as UTF-8";
static const char pytorch_advice[] =
    "the file is a ZIP archive or a pickle, as PyTorch and Keras save their models, not TOSA; "
    "export it to ONNX, to TOSA with torch-mlir or ExecuTorch's Arm back end, or to .tflite";
static const char compressed_advice[] = "the file is compressed; unpack it first";
static const char web_page_advice[] =
    "the file is a web page, not a model; download the raw file instead";

/* Files that people mistake for a TOSA model, by how they start. */
static const struct {
    const char *magic;
    size_t length;
    const char *advice;
} mistaken_formats[] = {
    {MAGIC("version https://git-lfs"),
     "the file is a Git LFS pointer, not the model; fetch the model with `git lfs pull`"},
    {MAGIC("\xFF\xFE"), utf16_advice},
    {MAGIC("\xFE\xFF"), utf16_advice},
    {MAGIC("\0\0\xFE\xFF"), utf16_advice},
    {MAGIC("PK\x03\x04"), pytorch_advice},
    {MAGIC("\x80\x02"), pytorch_advice},
    {MAGIC("\x80\x04"), pytorch_advice},
    {MAGIC("\x89HDF"),
     "the file is HDF5, as Keras saves its models, not TOSA; convert it to .tflite"},
    {MAGIC("\x93NUMPY"), "the file is a NumPy array, not a model; pass it with --input"},
    {MAGIC("\x1F\x8B"), compressed_advice},
    {MAGIC("\x28\xB5\x2F\xFD"), compressed_advice},
    {MAGIC("\xFD"
           "7zXZ"),
     compressed_advice},
    {MAGIC("<!DOCTYPE"), web_page_advice},
    {MAGIC("<!doctype"), web_page_advice},
    {MAGIC("<html"), web_page_advice},
};

static bool starts_with(const Source *source, const char *magic, size_t length)
{
    return source->length >= length && memcmp(source->bytes, magic, length) == 0;
}

/* NULL if the file may be MLIR text. */
static const char *mistaken_format(const Source *source)
{
    const char *bytes = source->bytes;
    if (source->length == 0)
        return "the file is empty; did the export or the download fail?";
    if (has_file_identifier(source, "ET"))
        return "the file is an ExecuTorch program (.pte); give tosa2c the .tosa file that the Arm "
               "back end writes with dump_intermediate_artifacts_to()";
    if (has_file_identifier(source, "ORTM"))
        return "the file is in ONNX Runtime's own format (.ort); give tosa2c the .onnx file";
    if (source->length > 9 && memcmp(bytes + 4, "\0\0\0\0{\"", 6) == 0)
        return "the file is safetensors, which holds PyTorch weights but no graph; load the model "
               "and export it to ONNX, or to TOSA with torch-mlir";
    for (int i = 0; i < COUNT_OF(mistaken_formats); i++)
        if (starts_with(source, mistaken_formats[i].magic, mistaken_formats[i].length))
            return mistaken_formats[i].advice;
    /* ASCII in UTF-16 without a byte-order mark. */
    if (source->length >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
        !bytes[1] == !bytes[3])
        return utf16_advice;
    return NULL;
}

typedef Op *BinaryReader(Reader *reader);

static BinaryReader *binary_reader(const Source *source)
{
    if (starts_with(source, MAGIC("ML\xEFR")))
        return read_bytecode;
    if (has_file_identifier(source, "TOSA"))
        return read_tosa_flatbuffer;
    if (has_file_identifier(source, "TFL3"))
        return read_tflite;
    /* A protocol buffer that starts with its field 1, ir_version. */
    return starts_with(source, MAGIC("\x08")) && !mistaken_format(source) ? read_onnx : NULL;
}

Op *import_module(Context *ctx, Source *source)
{
    BinaryReader *read_binary = binary_reader(source);
    const char *advice = read_binary ? NULL : mistaken_format(source);
    source->is_binary = read_binary || advice;
    if (advice)
        diag_fatal(ctx, (Loc){.source = source}, "%s", advice);
    Reader reader = reader_create(ctx, source);
    Op *module = read_binary ? read_binary(&reader) : read_text(&reader);
    upgrade_module(ctx, module);
    return module;
}
