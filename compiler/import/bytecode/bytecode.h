/* The reader of MLIR bytecode, versions 0 to 6. Every read is checked against its section. */
#ifndef TOSA2C_IMPORT_BYTECODE_BYTECODE_H
#define TOSA2C_IMPORT_BYTECODE_BYTECODE_H

#include <inttypes.h>

#include "import/reader.h"

/* What each version added. */
enum {
    VERSION_DIALECT_VERSIONS = 1,
    VERSION_NESTED_SECTIONS = 2,
    VERSION_USE_LIST_ORDERS = 3,
    VERSION_OPTIONAL_ARGUMENT_LOCATIONS = 4,
    VERSION_PROPERTIES = 5,
    VERSION_LATEST = 6
};

typedef enum {
    SECTION_STRINGS,
    SECTION_DIALECTS,
    SECTION_ENTRIES,
    SECTION_ENTRY_SIZES,
    SECTION_IR,
    SECTION_RESOURCES,
    SECTION_RESOURCE_SIZES,
    SECTION_DIALECT_VERSION,
    SECTION_PROPERTIES,
    SECTION_COUNT
} Section;

/* The bytes [at, end) of the file. Reading advances `at`. */
typedef struct {
    Reader *reader;
    size_t at, end;
} Cursor;

typedef VEC(Cursor) CursorList;

typedef struct {
    const char *name;
    bool is_registered; /* the writer knew the op, and so stored its properties without names */
} OpName;

/* An attribute, location or type, decoded at its first use. */
typedef struct {
    Cursor bytes;
    const char *dialect;
    bool is_text;
    const Attr *attr;
    const Origin *origin;
    const Type *type;
    Expansion expansion;
} Entry;

typedef VEC(Entry) EntryList;

typedef struct {
    Context *ctx;
    Reader *reader;
    uint64_t version;
    const char *producer;
    VEC(const Attr *) strings;
    VEC(const char *) dialects;
    VEC(OpName) op_names;
    EntryList attrs, types;
    CursorList resources; /* a zeroed one has no data */
    CursorList properties;
    Cursor ir;
} Bytecode;

/* cursor.c */
Loc cursor_loc(const Cursor *c);
const char *cursor_bytes(const Cursor *c);
_Noreturn void cursor_fail(const Cursor *c, const char *format, ...) PRINTF_LIKE(2, 3);
Cursor read_bytes(Cursor *c, uint64_t length);
Cursor read_blob(Cursor *c); /* its length comes first */
uint8_t read_byte(Cursor *c);
uint64_t read_varint(Cursor *c);
int64_t read_signed_varint(Cursor *c);
uint64_t read_flagged_varint(Cursor *c, bool *flag);
int read_count(Cursor *c); /* of items that follow, and take at least a byte each */
void skip_padding(Cursor *c, uint64_t alignment);
Cursor read_section(Cursor *c, Section *id);

static inline int check_index(const Cursor *c, uint64_t index, int count, const char *of_what)
{
    if (index >= (uint64_t)count)
        cursor_fail(c, "there is no %s %" PRIu64 " among %d", of_what, index, count);
    return (int)index;
}

static inline int read_index(Cursor *c, int count, const char *of_what)
{
    return check_index(c, read_varint(c), count, of_what);
}

/* tables.c */
Bytecode read_tables(Reader *reader);
const Attr *read_string(const Bytecode *file, Cursor *c);

/* entries.c. The read_*() take the index from the cursor. */
const Attr *attr_at(Bytecode *file, const Cursor *c, uint64_t index);
const Attr *read_attr(Bytecode *file, Cursor *c);
const Origin *read_origin(Bytecode *file, Cursor *c);
const Type *type_at(Bytecode *file, const Cursor *c, uint64_t index);
const Type *read_type(Bytecode *file, Cursor *c);

/* types.c */
const Type *decode_type(Bytecode *file, Cursor *c, const char *dialect);

/* properties.c */
void add_properties(Bytecode *file, Op *op, OpName name, Cursor properties);
void add_attr_dict(Bytecode *file, Op *op, Cursor *c);

#endif
