/* The binary encodings of builtin and quantized types. */
#include <inttypes.h>
#include <string.h>

#include "import/bytecode/bytecode.h"
#include "import/elements.h"
#include "import/syntax.h"

enum {
    CODE_INTEGER = 0,
    CODE_FUNCTION = 2,
    CODE_RANKED_TENSOR = 13,
    CODE_UNRANKED_TENSOR = 18,
    QUANT_UNIFORM = 4,
    QUANT_UNIFORM_PER_AXIS = 5,
    QUANT_IS_SIGNED = 1
};

/* Indexed by the type's code. Up to LLVM 22 the 8-bit floats are stored as text. */
static const char *const plain_types[] = {
    [1] = "index", [3] = "bf16", [4] = "f16",   [5] = "f32",     [6] = "f64",
    [7] = "f80",   [8] = "f128", [12] = "none", [22] = "f8E5M2", [24] = "f8E4M3FN",
};

static const Type *unread(const Bytecode *file)
{
    return opaque_type(file->ctx, "!tosa2c.unread");
}

/* width << 2 | signedness */
static const Type *decode_integer(const Bytecode *file, Cursor *c)
{
    static const char *const prefixes[] = {"i", "si", "ui"};
    const uint64_t packed = read_varint(c);
    const char *prefix = prefixes[check_index(c, packed & 3, COUNT_OF(prefixes), "signedness")];
    const char *name = format_string(file->ctx, "%s%" PRIu64, prefix, packed >> 2);
    return named_type(file->ctx, name, strlen(name));
}

static const Type **read_types(Bytecode *file, Cursor *c, int *count)
{
    *count = read_count(c);
    const Type **types = NEW_ARRAY(file->ctx, const Type *, *count);
    for (int i = 0; i < *count; i++)
        types[i] = read_type(file, c);
    return types;
}

static const Type *decode_function(Bytecode *file, Cursor *c)
{
    int input_count;
    int result_count;
    const Type **inputs = read_types(file, c, &input_count);
    const Type **results = read_types(file, c, &result_count);
    return type_function(file->ctx, input_count, inputs, result_count, results);
}

static int64_t *read_integers(const Bytecode *file, Cursor *c, int count)
{
    int64_t *integers = NEW_ARRAY(file->ctx, int64_t, count);
    for (int i = 0; i < count; i++)
        integers[i] = read_signed_varint(c);
    return integers;
}

static const Type *decode_tensor(Bytecode *file, Cursor *c, bool is_ranked)
{
    const int rank = is_ranked ? read_count(c) : UNRANKED;
    const int64_t *dims = is_ranked ? read_integers(file, c, rank) : NULL;
    const Type *element = read_type(file, c);
    return reader_shaped_type(file->reader, cursor_loc(c), TYPE_TENSOR, element, rank, dims);
}

static void read_scales(const Bytecode *file, Cursor *c, UniformQuant *quant, bool per_axis)
{
    quant->count = per_axis ? read_count(c) : 1;
    double *scales = NEW_ARRAY(file->ctx, double, quant->count);
    for (int i = 0; i < quant->count; i++)
        scales[i] = scalar_from_bits(ELEM_F64, (uint64_t)read_signed_varint(c)).f;
    quant->scales = scales;
    if (quant->count == 0 || (per_axis && read_count(c) != quant->count))
        cursor_fail(c, "a quantized type needs scales, and a zero point for each");
    quant->zero_points = read_integers(file, c, quant->count);
}

/* flags storage expressed (scale zero-point min max | axis min max scales zero-points) */
static const Type *decode_uniform(Bytecode *file, Cursor *c, bool per_axis)
{
    UniformQuant quant = {.is_signed = read_varint(c) & QUANT_IS_SIGNED, .axis = -1};
    const Elem storage = read_type(file, c)->elem;
    const Elem expressed = read_type(file, c)->elem;
    if (!storage || elem_is_float(storage) || elem_bits(storage) > 63 || !expressed)
        return unread(file);
    quant.bits = elem_bits(storage);
    quant.expressed_type = elem_name(expressed);
    if (per_axis)
        quant.axis = read_index(c, MAX_RANK, "axis");
    else
        read_scales(file, c, &quant, false);
    quant.min = read_signed_varint(c);
    quant.max = read_signed_varint(c);
    if (per_axis)
        read_scales(file, c, &quant, true);
    return quant_element_type(file->ctx, &quant);
}

static const Type *decode_builtin(Bytecode *file, Cursor *c, uint64_t code)
{
    switch (code) {
    case CODE_INTEGER: return decode_integer(file, c);
    case CODE_FUNCTION: return decode_function(file, c);
    case CODE_RANKED_TENSOR: return decode_tensor(file, c, true);
    case CODE_UNRANKED_TENSOR: return decode_tensor(file, c, false);
    default:
        if (code < (uint64_t)COUNT_OF(plain_types) && plain_types[code])
            return named_type(file->ctx, plain_types[code], strlen(plain_types[code]));
        return unread(file);
    }
}

const Type *decode_type(Bytecode *file, Cursor *c, const char *dialect)
{
    if (strcmp(dialect, "builtin") == 0)
        return decode_builtin(file, c, read_varint(c));
    const uint64_t code = strcmp(dialect, "quant") == 0 ? read_varint(c) : 0;
    if (code == QUANT_UNIFORM || code == QUANT_UNIFORM_PER_AXIS)
        return decode_uniform(file, c, code == QUANT_UNIFORM_PER_AXIS);
    return unread(file);
}
