/* Reads FlatBuffers without their schema compiler. Every offset is checked before it is followed,
 * and a bad one is a fatal diagnostic. Fields are numbered as the schema lists them, from 0; a
 * union takes two numbers, its tag's and its table's. */
#ifndef TOSA2C_IMPORT_FLATBUFFER_TABLE_H
#define TOSA2C_IMPORT_FLATBUFFER_TABLE_H

#include "import/reader.h"

typedef struct {
    Reader *reader;
    const char *format; /* for messages */
    /* Many offsets may lead to the same bytes, so a small file could take for ever to read. This
     * is how many more bytes may be visited. */
    int64_t reach_left;
} Flatbuffer;

/* A missing table is at 0 and has no fields; a missing vector is empty. */
typedef struct {
    Flatbuffer *file;
    size_t at;
} Table;

typedef struct {
    Flatbuffer *file;
    size_t at; /* of the first item */
    int count;
    int item_size;
} Vector;

enum { OFFSET_SIZE = 4 }; /* of a table or string in a vector */

bool has_file_identifier(const Source *source, const char *identifier);
Table flatbuffer_open(Reader *reader, const char *format);
const char *flatbuffer_bytes(Flatbuffer *file, size_t from, uint64_t at, uint64_t length);

static inline Context *table_context(Table table)
{
    return table.file->reader->ctx;
}

Loc table_loc(Table table);
_Noreturn void table_fail(Table table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Integers are signed, of `size` bytes. */
int64_t table_int(Table table, int field, int size, int64_t fallback);
Table table_child(Table table, int field);
Vector table_vector(Table table, int field, int item_size);
const char *table_string(Table table, int field); /* interned; empty if missing */

/* A vector of 32-bit integers, as an array of `elem`. */
const Attr *table_ints(Table table, int field, Elem elem);

const char *vector_bytes(Vector vector);
int64_t vector_int(Vector vector, int index);
Table vector_table(Vector vector, int index);
const char *vector_string(Vector vector, int index);

#endif
