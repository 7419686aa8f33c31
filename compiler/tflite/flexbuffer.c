#include "tflite/flexbuffer.h"

#include <string.h>

#include "tflite/ops.h"

/* A value's type byte holds one of these in its upper six bits, and the log2 of a width in the
 * lower two. */
enum { FLEX_NULL, FLEX_INT, FLEX_UINT, FLEX_FLOAT, FLEX_MAP = 9, FLEX_BOOL = 26 };

typedef struct {
    Context *ctx;
    const Op *op;
    const char *bytes;
    uint64_t length;
} Options;

static _Noreturn void fail(const Options *o)
{
    op_fatal(o->ctx, o->op, "has damaged options: %s needs a FlexBuffer map of numbers",
             tfl_operator_name(o->ctx, o->op));
}

/* A position before the start has wrapped around, so the check against the end catches it too. */
static uint64_t read_unsigned(const Options *o, uint64_t at, uint64_t width)
{
    if ((width != 1 && width != 2 && width != 4 && width != 8) || at > o->length ||
        width > o->length - at)
        fail(o);
    uint64_t value = 0;
    while (width--)
        value = value << 8 | (uint8_t)o->bytes[at + width];
    return value;
}

/* Offsets point backwards. */
static uint64_t follow(const Options *o, uint64_t at, uint64_t width)
{
    const uint64_t offset = read_unsigned(o, at, width);
    if (offset > at)
        fail(o);
    return at - offset;
}

static double read_number(const Options *o, uint64_t type, uint64_t at, uint64_t width)
{
    static const Elem integers[] = {[1] = ELEM_I8, [2] = ELEM_I16, [4] = ELEM_I32, [8] = ELEM_I64};
    const uint64_t bits = read_unsigned(o, at, width);
    if (type == FLEX_UINT || type == FLEX_BOOL)
        return (double)bits;
    if (type == FLEX_INT)
        return (double)elem_load(integers[width], &bits, 0).i;
    if (type != FLEX_FLOAT || width < sizeof(float))
        fail(o);
    return elem_load(width == sizeof(float) ? ELEM_F32 : ELEM_F64, &bits, 0).f;
}

/* The buffer ends with its root's offset, type and width. Before a map's values stand the offset
 * of its keys, their width and their count; after them stand their types. */
double custom_option(Context *ctx, const Op *op, const char *key, double fallback)
{
    const Attr *stored = tfl_option(ctx, op, "custom_options");
    const Options o = {ctx, op, stored->string, (uint64_t)stored->count};
    if (!o.length)
        return fallback;
    const uint64_t root_width = read_unsigned(&o, o.length - 1, 1);
    const uint64_t root_type = read_unsigned(&o, o.length - 2, 1);
    if (root_type >> 2 != FLEX_MAP)
        fail(&o);
    const uint64_t width = (uint64_t)1 << (root_type & 3);
    const uint64_t values = follow(&o, o.length - 2 - root_width, root_width);
    const uint64_t keys = follow(&o, values - 3 * width, width);
    const uint64_t key_width = read_unsigned(&o, values - 2 * width, width);
    const uint64_t count = read_unsigned(&o, values - width, width);
    for (uint64_t i = 0; i < count; i++) {
        /* The attribute's string ends with a zero byte, so strcmp() stops even on a damaged key. */
        if (strcmp(o.bytes + follow(&o, keys + i * key_width, key_width), key) != 0)
            continue;
        const uint64_t type = read_unsigned(&o, values + count * width + i, 1) >> 2;
        return type == FLEX_NULL ? fallback : read_number(&o, type, values + i * width, width);
    }
    return fallback;
}
