#include "import/flatbuffer/table.h"

#include <inttypes.h>
#include <string.h>

#include "import/elements.h"
#include "support/integer.h"

enum { IDENTIFIER_SIZE = 4, VTABLE_ENTRY_SIZE = 2, VTABLE_HEADER_SIZE = 4, MAX_REACH_FACTOR = 64 };

/* Text may have the same letters there. But writers put the root table near the start, so the
 * top byte of its offset is zero, which text never is. */
bool has_file_identifier(const Source *source, const char *identifier)
{
    return source->length >= OFFSET_SIZE + IDENTIFIER_SIZE && !source->bytes[OFFSET_SIZE - 1] &&
           memcmp(source->bytes + OFFSET_SIZE, identifier, strlen(identifier)) == 0;
}

Loc table_loc(Table table)
{
    return reader_loc(table.file->reader, table.at);
}

void table_fail(Table table, const char *format, ...)
{
    Context *ctx = table_context(table);
    const char *prefix = format_string(
        ctx, "the %s is truncated or damaged; copy or export it again: ", table.file->format);
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_ERROR, table_loc(table), prefix, format, arguments);
    va_end(arguments);
    context_escape(ctx);
}

/* `from` is where the offset was found. */
const char *flatbuffer_bytes(Flatbuffer *file, size_t from, uint64_t at, uint64_t length)
{
    const Source *source = file->reader->source;
    if (at > source->length || length > source->length - at)
        table_fail((Table){file, from},
                   "an offset leads to %" PRIu64 " bytes at %" PRIu64 ", in a file of %zu", length,
                   at, source->length);
    file->reach_left -= (int64_t)length;
    if (file->reach_left < 0)
        diag_fatal(file->reader->ctx, reader_loc(file->reader, from),
                   "shared parts of the %s expand past the limit of %d times its size",
                   file->format, MAX_REACH_FACTOR);
    return source->bytes + at;
}

static uint64_t load(Flatbuffer *file, size_t from, uint64_t at, int size)
{
    return load_little_endian(flatbuffer_bytes(file, from, at, (uint64_t)size), size);
}

static int64_t sign_extend(uint64_t value, int size)
{
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((value ^ sign) - sign);
}

/* Tables, vectors and strings all start with four bytes. */
static size_t follow(Flatbuffer *file, size_t at)
{
    const uint64_t target = at + load(file, at, at, OFFSET_SIZE);
    flatbuffer_bytes(file, at, target, OFFSET_SIZE);
    return (size_t)target;
}

Table flatbuffer_open(Reader *reader, const char *format)
{
    Flatbuffer *file = NEW(reader->ctx, Flatbuffer);
    *file = (Flatbuffer){reader, format,
                         saturating_mul((int64_t)reader->source->length, MAX_REACH_FACTOR)};
    return (Table){file, follow(file, 0)};
}

/* The position of a field, or 0 if it is missing. A table starts with the signed distance back
 * to its vtable. That holds its own size, the table's size, and the offset of each field. */
static size_t field_at(Table table, int field)
{
    if (!table.at)
        return 0;
    const int64_t back =
        sign_extend(load(table.file, table.at, table.at, OFFSET_SIZE), OFFSET_SIZE);
    const uint64_t vtable = table.at - (uint64_t)back;
    const uint64_t entry = VTABLE_HEADER_SIZE + (uint64_t)field * VTABLE_ENTRY_SIZE;
    if (entry + VTABLE_ENTRY_SIZE > load(table.file, table.at, vtable, VTABLE_ENTRY_SIZE))
        return 0;
    const size_t offset = (size_t)load(table.file, table.at, vtable + entry, VTABLE_ENTRY_SIZE);
    flatbuffer_bytes(table.file, table.at, table.at + offset, 1);
    return offset ? table.at + offset : 0;
}

int64_t table_int(Table table, int field, int size, int64_t fallback)
{
    const size_t at = field_at(table, field);
    return at ? sign_extend(load(table.file, table.at, at, size), size) : fallback;
}

Table table_child(Table table, int field)
{
    const size_t at = field_at(table, field);
    return (Table){table.file, at ? follow(table.file, at) : 0};
}

static Vector vector_at(Flatbuffer *file, size_t at, int item_size)
{
    const uint64_t count = at ? load(file, at, at, OFFSET_SIZE) : 0;
    flatbuffer_bytes(file, at, at + OFFSET_SIZE, count * (uint64_t)item_size);
    if (count > INT32_MAX)
        table_fail((Table){file, at}, "a vector is longer than a flatbuffer can be");
    return (Vector){file, at + OFFSET_SIZE, (int)count, item_size};
}

Vector table_vector(Table table, int field, int item_size)
{
    return vector_at(table.file, table_child(table, field).at, item_size);
}

const char *vector_bytes(Vector vector)
{
    return vector.file->reader->source->bytes + vector.at;
}

static const char *intern_vector(Vector characters)
{
    const char *bytes = vector_bytes(characters);
    return intern_bytes(characters.file->reader->ctx, bytes,
                        strnlen(bytes, (size_t)characters.count));
}

const char *table_string(Table table, int field)
{
    return intern_vector(table_vector(table, field, 1));
}

static size_t item_at(Vector vector, int index)
{
    if (index < 0 || index >= vector.count)
        table_fail((Table){vector.file, vector.at}, "there is no item %d among %d", index,
                   vector.count);
    return vector.at + (size_t)index * (size_t)vector.item_size;
}

int64_t vector_int(Vector vector, int index)
{
    const size_t at = item_at(vector, index);
    return sign_extend(load(vector.file, at, at, vector.item_size), vector.item_size);
}

const Attr *table_ints(Table table, int field, Elem elem)
{
    const Vector vector = table_vector(table, field, sizeof(int32_t));
    int64_t *ints = NEW_ARRAY(table_context(table), int64_t, vector.count);
    for (int i = 0; i < vector.count; i++)
        ints[i] = vector_int(vector, i);
    return attr_ints(table_context(table), elem, vector.count, ints);
}

Table vector_table(Vector vector, int index)
{
    return (Table){vector.file, follow(vector.file, item_at(vector, index))};
}

const char *vector_string(Vector vector, int index)
{
    return intern_vector(vector_at(vector.file, vector_table(vector, index).at, 1));
}
