/* Expands the weights that TensorFlow Lite Micro's operator TFLM_DECODE would expand at run time.
 * It takes two constants for each tensor: a string of bits, and a header with tables after it. */
#include "import/elements.h"
#include "import/tflite/tensor.h"

enum { HEADER_METHOD, HEADER_VERSION, HEADER_METHOD_VERSION = 4, HEADER_WIDTHS, HEADER_STRIDE };
enum { HEADER_SIZE = 16, VERSION = 1, ONE_TABLE = 15 };
enum { METHOD_LOOKUP, METHOD_HUFFMAN, METHOD_PRUNING, METHOD_COUNT };

typedef struct {
    Table tensor;
    const Type *type;
    const uint8_t *header;
    Bytes codes, tables;
    size_t bits_taken;
    size_t values_taken; /* by a method that goes through its table in order */
} Decoder;

/* Returns the bits of the next element, which belongs to `channel`. */
typedef uint64_t Method(Decoder *d, int64_t channel);

static _Noreturn void fail_as_short(Table tensor, const char *part)
{
    table_fail(tensor, "%s is compressed, and its %s too short", tensor_label(tensor), part);
}

/* Each byte is read from its highest bit. Bits past the end read as zeros. */
static size_t peek_bits(const Decoder *d, int count)
{
    size_t bits = 0;
    for (size_t at = d->bits_taken; count--; at++) {
        const uint8_t byte = at / 8 < d->codes.length ? (uint8_t)d->codes.bytes[at / 8] : 0;
        bits = bits << 1 | (byte >> (7 - at % 8) & 1);
    }
    return bits;
}

static size_t take_bits(Decoder *d, int count)
{
    const size_t bits = peek_bits(d, count);
    d->bits_taken += (size_t)count;
    if (d->bits_taken > 8 * d->codes.length)
        fail_as_short(d->tensor, "codes are");
    return bits;
}

static uint64_t table_entry(const Decoder *d, size_t index, int size)
{
    if (index >= d->tables.length / (size_t)size)
        fail_as_short(d->tensor, "table is");
    return load_little_endian(d->tables.bytes + index * (size_t)size, size);
}

/* Each channel has a table of its own. */
static uint64_t looked_up(Decoder *d, int64_t channel)
{
    const size_t index = take_bits(d, d->header[HEADER_WIDTHS] & 7);
    return table_entry(d, (size_t)channel * d->header[HEADER_STRIDE] + index,
                       elem_bytes(d->type->elem));
}

/* A bit says whether the element is the table's next value, or the zero point. */
static uint64_t unpruned(Decoder *d, int64_t channel)
{
    const Quant *quant = d->type->quant;
    if (take_bits(d, 1))
        return table_entry(d, d->values_taken++, elem_bytes(d->type->elem));
    if (!quant)
        return 0;
    return (uint64_t)(quant->per_axis ? quant->zero_points[channel] : quant->zero_point);
}

/* From its highest bit down, a table entry holds a flag, a count of four bits, and a value. If
 * the flag is set, the value is the element, and the count is the length of its code. Otherwise
 * the value is the distance to a further table, whose index has count + 1 bits. */
static uint64_t huffman_decoded(Decoder *d, int64_t channel)
{
    (void)channel;
    const int size = d->header[HEADER_WIDTHS] & 1 ? 4 : 2;
    const int value_bits = 8 * size - 5;
    int index_bits = (d->header[HEADER_WIDTHS] >> 4) + 1;
    for (size_t at = 0;;) {
        at += peek_bits(d, index_bits);
        const uint64_t entry = table_entry(d, at, size);
        const uint64_t value = entry & ((1U << value_bits) - 1);
        const int count = (int)(entry >> value_bits & 15);
        const bool is_element = entry >> (value_bits + 4);
        take_bits(d, is_element && count < index_bits ? count : index_bits);
        if (is_element)
            return value;
        at += (size_t)value;
        index_bits = count + 1;
    }
}

static Method *method_of(Table tensor, const uint8_t *header)
{
    static Method *const methods[METHOD_COUNT] = {looked_up, huffman_decoded, unpruned};
    if (header[HEADER_METHOD] >= METHOD_COUNT || header[HEADER_VERSION] != VERSION ||
        header[HEADER_METHOD_VERSION] != VERSION)
        diag_fatal(table_context(tensor), table_loc(tensor),
                   "%s is compressed by a method that tosa2c lacks; use the .tflite file from "
                   "before that step",
                   tensor_label(tensor));
    return methods[header[HEADER_METHOD]];
}

/* The axis that has a look-up table for each index, or -1. Older tools always wrote axis 0, and
 * had a table for each scale. */
static int lookup_axis(const Decoder *d)
{
    const Type *type = d->type;
    const int axis = d->header[HEADER_WIDTHS] >> 4;
    const int scale_axis = tensor_scale_axis(d->tensor);
    const size_t table_size = (size_t)d->header[HEADER_STRIDE] * (size_t)elem_bytes(type->elem);
    if (axis == ONE_TABLE || (!axis && scale_axis < 0 && d->tables.length < 2 * table_size))
        return -1;
    if (axis >= type->rank)
        table_fail(d->tensor, "%s has tables along axis %d, but its rank is %d",
                   tensor_label(d->tensor), axis, type->rank);
    const bool follows_scales =
        !axis && scale_axis > 0 && d->tables.length == table_size * (size_t)type->dims[scale_axis];
    return follows_scales ? scale_axis : axis;
}

const Attr *decompress(Table tensor, const Type *type, Bytes codes, Bytes tables)
{
    if (!type->elem || type->elem == ELEM_I4)
        table_fail(tensor, "%s has a type that cannot be compressed", tensor_label(tensor));
    if (tables.length < HEADER_SIZE)
        fail_as_short(tensor, "header is");
    const int64_t count = type_count(type);
    if ((uint64_t)count > 8 * (uint64_t)codes.length)
        fail_as_short(tensor, "codes are");
    Decoder d = {tensor, type, (const uint8_t *)tables.bytes, codes,
                 .tables = {tables.bytes + HEADER_SIZE, tables.length - HEADER_SIZE}};
    Method *const next = method_of(tensor, d.header);

    const int axis = next == looked_up ? lookup_axis(&d) : tensor_scale_axis(tensor);
    int64_t run = 1;
    for (int later = axis + 1; later < type->rank; later++)
        run *= type->dims[later];
    const int size = elem_bytes(type->elem);
    uint8_t *bytes = arena_alloc(table_context(tensor), (size_t)count + 1, (size_t)size);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = next(&d, axis < 0 ? 0 : i / run % type->dims[axis]);
        for (int byte = 0; byte < size; byte++)
            bytes[i * size + byte] = (uint8_t)(bits >> 8 * byte);
    }
    return read_tensor_elements(tensor, type, (Bytes){(char *)bytes, (size_t)(count * size)});
}
