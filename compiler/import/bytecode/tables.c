/* The sections of MLIR bytecode that ops refer to by index. */
#include <inttypes.h>
#include <string.h>

#include "import/bytecode/bytecode.h"

enum { MAGIC_BYTES = 4, RESOURCE_BLOB = 0, MAX_NAME_BYTES = 256 };

const Attr *read_string(const Bytecode *file, Cursor *c)
{
    const Attr *string = file->strings.items[read_index(c, file->strings.count, "string")];
    reader_expand(file->reader, cursor_loc(c), (Expansion){.bytes = string->count});
    return string;
}

/* strings ::= count size* data; the sizes are in reverse order and count each zero byte. */
static void read_strings(Bytecode *file, Cursor c)
{
    const int count = read_count(&c);
    file->strings.items = NEW_ARRAY(file->ctx, const Attr *, count);
    file->strings.count = count;
    for (int i = count - 1; i >= 0; i--) {
        const uint64_t size = read_varint(&c);
        if (size == 0 || size > c.end - c.at)
            cursor_fail(&c, "string %d does not fit in its section", i);
        c.end -= (size_t)size;
        file->strings.items[i] =
            attr_bytes(file->ctx, ATTR_STRING, file->reader->source->bytes + c.end, size - 1);
    }
}

/* Later versions pack a flag into the name's index. */
static const char *read_name(const Bytecode *file, Cursor *c, bool has_flag, bool *flag)
{
    const uint64_t index = has_flag ? read_flagged_varint(c, flag) : read_varint(c);
    const Attr *name = file->strings.items[check_index(c, index, file->strings.count, "string")];
    if (name->count > MAX_NAME_BYTES)
        cursor_fail(c, "the name of a dialect or op is longer than %d bytes", MAX_NAME_BYTES);
    return name->string;
}

static const char *read_dialect(const Bytecode *file, Cursor *c)
{
    return file->dialects.items[read_index(c, file->dialects.count, "dialect")];
}

/* dialects ::= count (name version-section?)* op-name-count? (dialect count op-name*)* */
static void read_dialects(Bytecode *file, Cursor c)
{
    Context *ctx = file->ctx;
    for (int left = read_count(&c); left; left--) {
        bool has_version = false;
        VEC_PUSH(ctx, &file->dialects,
                 read_name(file, &c, file->version >= VERSION_DIALECT_VERSIONS, &has_version));
        if (has_version)
            read_section(&c, &(Section){0});
    }
    if (file->version >= VERSION_OPTIONAL_ARGUMENT_LOCATIONS)
        read_varint(&c);
    while (c.at < c.end) {
        const char *dialect = read_dialect(file, &c);
        for (int left = read_count(&c); left; left--) {
            OpName op = {0};
            op.name = read_name(file, &c, file->version >= VERSION_PROPERTIES, &op.is_registered);
            op.name = intern(ctx, format_string(ctx, "%s.%s", dialect, op.name));
            VEC_PUSH(ctx, &file->op_names, op);
        }
    }
}

/* groups ::= (dialect count (size << 1 | is-binary)*)* */
static void index_entries(const Bytecode *file, EntryList *entries, int count, Cursor *sizes,
                          Cursor *data)
{
    while (entries->count < count) {
        const char *dialect = read_dialect(file, sizes);
        for (int left = read_count(sizes); left; left--) {
            bool is_binary;
            const Cursor bytes = read_bytes(data, read_flagged_varint(sizes, &is_binary));
            VEC_PUSH(file->ctx, entries,
                     (Entry){.bytes = bytes, .dialect = dialect, .is_text = !is_binary});
        }
    }
}

/* group ::= count (key size kind)*; a blob is its alignment, its size, padding and its data. */
static void index_resource_group(Bytecode *file, Cursor *sizes, Cursor *data, bool has_handles)
{
    for (int left = read_count(sizes); left; left--) {
        read_varint(sizes);
        Cursor resource = read_bytes(data, read_varint(sizes));
        Cursor blob = {0};
        if (read_byte(sizes) == RESOURCE_BLOB && resource.at < resource.end) {
            const uint64_t alignment = read_varint(&resource);
            const uint64_t size = read_varint(&resource);
            skip_padding(&resource, alignment);
            blob = read_bytes(&resource, size);
        }
        if (has_handles)
            VEC_PUSH(file->ctx, &file->resources, blob);
    }
}

/* resource-sizes ::= count (external-key group)* (dialect group)* */
static void index_resources(Bytecode *file, Cursor sizes, Cursor data)
{
    const int external_groups = read_count(&sizes);
    for (int group = 0; sizes.at < sizes.end; group++) {
        read_varint(&sizes);
        index_resource_group(file, &sizes, &data, group >= external_groups);
    }
}

static void index_properties(Bytecode *file, Cursor c)
{
    for (int left = c.at < c.end ? read_count(&c) : 0; left; left--)
        VEC_PUSH(file->ctx, &file->properties, read_blob(&c));
}

/* header ::= magic version producer */
static void read_header(Bytecode *file, Cursor *c)
{
    read_bytes(c, MAGIC_BYTES);
    file->version = read_varint(c);
    file->producer = cursor_bytes(c);
    read_bytes(c, strlen(file->producer) + 1);
    if (file->version > VERSION_LATEST)
        diag_fatal(
            file->ctx, reader_loc(file->reader, MAGIC_BYTES),
            "the MLIR bytecode is of version %" PRIu64 ", from %s, and tosa2c reads 0 to %d; "
            "export the model as text, or with --emit-bytecode-version=%d",
            file->version, quoted_name(file->ctx, file->producer), VERSION_LATEST, VERSION_LATEST);
}

static void find_sections(const Bytecode *file, Cursor c, Cursor sections[SECTION_COUNT])
{
    while (c.at < c.end) {
        Section id;
        const Cursor section = read_section(&c, &id);
        if (sections[id].reader)
            cursor_fail(&section, "section %d comes twice", id);
        sections[id] = section;
    }
    for (Section id = 0; id < SECTION_COUNT; id++) {
        const bool is_needed =
            id <= SECTION_IR ||
            (id == SECTION_RESOURCES && sections[SECTION_RESOURCE_SIZES].reader) ||
            (id == SECTION_PROPERTIES && file->version >= VERSION_PROPERTIES);
        if (is_needed && !sections[id].reader)
            cursor_fail(&c, "section %d is missing", id);
    }
}

Bytecode read_tables(Reader *reader)
{
    Bytecode file = {.ctx = reader->ctx, .reader = reader};
    Cursor whole = {reader, 0, reader->source->length};
    Cursor sections[SECTION_COUNT] = {0};
    read_header(&file, &whole);
    find_sections(&file, whole, sections);
    read_strings(&file, sections[SECTION_STRINGS]);
    read_dialects(&file, sections[SECTION_DIALECTS]);
    Cursor *sizes = &sections[SECTION_ENTRY_SIZES];
    const int attr_count = read_count(sizes);
    const int type_count = read_count(sizes);
    index_entries(&file, &file.attrs, attr_count, sizes, &sections[SECTION_ENTRIES]);
    index_entries(&file, &file.types, type_count, sizes, &sections[SECTION_ENTRIES]);
    if (sections[SECTION_RESOURCE_SIZES].reader)
        index_resources(&file, sections[SECTION_RESOURCE_SIZES], sections[SECTION_RESOURCES]);
    index_properties(&file, sections[SECTION_PROPERTIES]);
    file.ir = sections[SECTION_IR];
    return file;
}
