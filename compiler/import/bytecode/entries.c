/* Attributes and locations in MLIR bytecode. Those of the builtin dialect are binary; TOSA's are
 * text. */
#include <inttypes.h>
#include <string.h>

#include "import/bytecode/bytecode.h"
#include "import/elements.h"
#include "import/syntax.h"
#include "import/text/parser.h"

typedef enum {
    CODE_ARRAY,
    CODE_DICTIONARY,
    CODE_STRING,
    CODE_TYPED_STRING,
    CODE_SYMBOL,
    CODE_NESTED_SYMBOL,
    CODE_TYPE,
    CODE_UNIT,
    CODE_INTEGER,
    CODE_FLOAT,
    CODE_CALLSITE_LOC,
    CODE_FILE_LOC,
    CODE_FUSED_LOC,
    CODE_FUSED_LOC_WITH_METADATA,
    CODE_NAME_LOC,
    CODE_UNKNOWN_LOC,
    CODE_DENSE_RESOURCE,
    CODE_DENSE_ARRAY,
    CODE_DENSE,
    CODE_FILE_RANGE_LOC = 22
} AttrCode;

/* Stands for a binary encoding that tosa2c has no use for. */
static const Attr *unread(const Bytecode *file)
{
    return opaque_attr(file->ctx, "#tosa2c.unread");
}

static const char *read_string_attr(Bytecode *file, Cursor *c)
{
    const Attr *attr = read_attr(file, c);
    if (attr->kind != ATTR_STRING)
        cursor_fail(c, "expected a string attribute");
    return attr->string;
}

static const Attr *decode_array(Bytecode *file, Cursor *c)
{
    const int count = read_count(c);
    const Attr **items = NEW_ARRAY(file->ctx, const Attr *, count);
    for (int i = 0; i < count; i++)
        items[i] = read_attr(file, c);
    return attr_array(file->ctx, count, items);
}

static const Attr *decode_dictionary(Bytecode *file, Cursor *c)
{
    const int count = read_count(c);
    NamedAttr *entries = NEW_ARRAY(file->ctx, NamedAttr, count);
    for (int i = 0; i < count; i++) {
        entries[i].name = read_string_attr(file, c);
        entries[i].value = read_attr(file, c);
    }
    return reader_dict(file->reader, cursor_loc(c), NULL, count, entries);
}

static const Attr *decode_number(Bytecode *file, Cursor *c)
{
    const Type *type = read_type(file, c);
    if (type->kind != TYPE_SCALAR)
        return unread(file);
    const uint64_t bits =
        elem_bits(type->elem) <= 8 ? read_byte(c) : (uint64_t)read_signed_varint(c);
    return attr_scalar(file->ctx, type->elem, scalar_from_bits(type->elem, bits));
}

static const Attr *decode_dense_array(Bytecode *file, Cursor *c)
{
    const Elem elem = read_type(file, c)->elem;
    const int count = read_count(c);
    Cursor data = read_blob(c);
    if (!elem || elem_is_float(elem))
        return unread(file);
    const int size = (elem_bits(elem) + 7) / 8;
    int64_t *ints = NEW_ARRAY(file->ctx, int64_t, count);
    for (int i = 0; i < count; i++) {
        const Cursor item = read_bytes(&data, (uint64_t)size);
        ints[i] = scalar_from_bits(elem, load_little_endian(cursor_bytes(&item), size)).i;
    }
    return attr_ints(file->ctx, elem, count, ints);
}

static const Attr *decode_elements(Bytecode *file, Cursor *c, Packing packing)
{
    const Type *type = read_type(file, c);
    if (!type->elem)
        return unread(file);
    check_constant_type(file->ctx, cursor_loc(c), type);
    const Cursor data =
        packing == PACKING_RESOURCE
            ? file->resources.items[read_index(c, file->resources.count, "resource")]
            : read_blob(c);
    if (!data.reader)
        return attr_dense(file->ctx, type, NULL);
    return elements_from_bytes(file->reader, cursor_loc(&data), type, packing, cursor_bytes(&data),
                               data.end - data.at);
}

static const Attr *decode_attr(Bytecode *file, Cursor *c, uint64_t code)
{
    switch (code) {
    case CODE_ARRAY: return decode_array(file, c);
    case CODE_DICTIONARY: return decode_dictionary(file, c);
    case CODE_STRING:
    case CODE_TYPED_STRING: return read_string(file, c);
    case CODE_SYMBOL: return attr_symbol(file->ctx, read_string_attr(file, c));
    case CODE_TYPE: return attr_type(file->ctx, read_type(file, c));
    case CODE_UNIT: return attr_unit(file->ctx);
    case CODE_INTEGER:
    case CODE_FLOAT: return decode_number(file, c);
    case CODE_DENSE_RESOURCE: return decode_elements(file, c, PACKING_RESOURCE);
    case CODE_DENSE_ARRAY: return decode_dense_array(file, c);
    case CODE_DENSE: return decode_elements(file, c, PACKING_DENSE);
    default: return unread(file);
    }
}

/* A location has up to four numbers: a line, a column, and the end of a range. The end is a
 * column, or a line and a column. */
static const Origin *decode_file_loc(Bytecode *file, Cursor *c, bool is_range)
{
    static const char *const separators[][4] = {
        {""}, {":"}, {":", ":"}, {":", ":", " to :"}, {":", ":", " to ", ":"}};
    const char *name = read_string_attr(file, c);
    const int count = is_range ? read_index(c, COUNT_OF(separators), "form of range") : 2;
    Text position = {.ctx = file->ctx};
    text_puts(&position, count ? "" : ":0");
    for (int i = 0; i < count; i++)
        text_printf(&position, "%s%" PRIu64, separators[count][i], read_varint(c));
    return origin_file(file->ctx, name, text_finish(&position));
}

static const Origin *decode_fused_loc(Bytecode *file, Cursor *c, bool has_metadata)
{
    const int count = read_count(c);
    const Origin **parts = NEW_ARRAY(file->ctx, const Origin *, count);
    for (int i = 0; i < count; i++)
        parts[i] = read_origin(file, c);
    const Attr *metadata = has_metadata ? read_attr(file, c) : NULL;
    return origin_fused(file->ctx,
                        metadata && metadata->kind == ATTR_STRING ? metadata->string : NULL, count,
                        parts);
}

/* NULL if the code is not a location's. */
static const Origin *decode_origin(Bytecode *file, Cursor *c, uint64_t code)
{
    switch (code) {
    case CODE_CALLSITE_LOC: {
        const Origin *callee = read_origin(file, c);
        return origin_callsite(file->ctx, callee, read_origin(file, c));
    }
    case CODE_NAME_LOC: {
        const char *name = read_string_attr(file, c);
        return origin_name(file->ctx, name, read_origin(file, c));
    }
    case CODE_FILE_LOC: return decode_file_loc(file, c, false);
    case CODE_FILE_RANGE_LOC: return decode_file_loc(file, c, true);
    case CODE_FUSED_LOC: return decode_fused_loc(file, c, false);
    case CODE_FUSED_LOC_WITH_METADATA: return decode_fused_loc(file, c, true);
    case CODE_UNKNOWN_LOC: return origin_unknown();
    default: return NULL;
    }
}

static void decode_entry(Bytecode *file, Entry *entry, bool is_type)
{
    Cursor c = entry->bytes;
    if (entry->is_text) {
        if (c.at == c.end)
            cursor_fail(&c, "an attribute or type is empty");
        Parser parser = parser_create(file->reader, c.at, c.end - 1);
        if (is_type)
            entry->type = parse_type(&parser);
        else
            entry->attr = parse_attr(&parser);
    } else if (is_type) {
        entry->type = decode_type(file, &c, entry->dialect);
    } else if (strcmp(entry->dialect, "builtin") != 0) {
        entry->attr = unread(file);
    } else {
        const uint64_t code = read_varint(&c);
        entry->origin = decode_origin(file, &c, code);
        entry->attr = entry->origin ? NULL : decode_attr(file, &c, code);
    }
}

/* An entry that refers to itself runs into the limit on nesting. */
static const Entry *use_entry(Bytecode *file, const Cursor *c, uint64_t index, bool is_type)
{
    const EntryList *list = is_type ? &file->types : &file->attrs;
    Entry *entry = &list->items[check_index(c, index, list->count, is_type ? "type" : "attribute")];
    if (!entry->attr && !entry->origin && !entry->type) {
        const Expansion begun = expansion_begin(file->reader);
        reader_enter(file->reader, cursor_loc(&entry->bytes));
        decode_entry(file, entry, is_type);
        reader_leave(file->reader);
        /* All uses of a constant share its elements, so those do not count as expansion. */
        const bool is_dense = entry->attr && entry->attr->kind == ATTR_DENSE;
        const size_t size = is_dense ? 0 : entry->bytes.end - entry->bytes.at;
        entry->expansion = expansion_end(file->reader, begun, size);
    }
    if (!entry->origin)
        reader_expand(file->reader, cursor_loc(c), entry->expansion);
    return entry;
}

const Attr *attr_at(Bytecode *file, const Cursor *c, uint64_t index)
{
    const Entry *entry = use_entry(file, c, index, false);
    return entry->attr ? entry->attr : origin_attr(file->ctx, entry->origin);
}

const Attr *read_attr(Bytecode *file, Cursor *c)
{
    return attr_at(file, c, read_varint(c));
}

/* A location of another dialect reads as unknown. */
const Origin *read_origin(Bytecode *file, Cursor *c)
{
    const Entry *entry = use_entry(file, c, read_varint(c), false);
    return entry->origin ? entry->origin : origin_unknown();
}

const Type *type_at(Bytecode *file, const Cursor *c, uint64_t index)
{
    return use_entry(file, c, index, true)->type;
}

const Type *read_type(Bytecode *file, Cursor *c)
{
    return type_at(file, c, read_varint(c));
}
