/* The primitives of MLIR bytecode. */
#include <inttypes.h>

#include "import/bytecode/bytecode.h"
#include "import/elements.h"

enum { PADDING_BYTE = 0xCB, SECTION_IS_ALIGNED = 0x80 };

Loc cursor_loc(const Cursor *c)
{
    return reader_loc(c->reader, c->at);
}

const char *cursor_bytes(const Cursor *c)
{
    return c->reader->source->bytes + c->at;
}

void cursor_fail(const Cursor *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(c->reader->ctx, SEVERITY_ERROR, cursor_loc(c),
                "the MLIR bytecode is truncated or damaged; copy or export it again: ", format,
                arguments);
    va_end(arguments);
    context_escape(c->reader->ctx);
}

Cursor read_bytes(Cursor *c, uint64_t length)
{
    if (length > c->end - c->at)
        cursor_fail(c, "%" PRIu64 " bytes are needed here, but %zu remain", length, c->end - c->at);
    c->at += (size_t)length;
    return (Cursor){c->reader, c->at - (size_t)length, c->at};
}

Cursor read_blob(Cursor *c)
{
    return read_bytes(c, read_varint(c));
}

static uint64_t read_fixed(Cursor *c, int size)
{
    const Cursor bytes = read_bytes(c, (uint64_t)size);
    return load_little_endian(cursor_bytes(&bytes), size);
}

uint8_t read_byte(Cursor *c)
{
    return (uint8_t)read_fixed(c, 1);
}

/* The trailing zeros of the first byte count the bytes that follow it. */
uint64_t read_varint(Cursor *c)
{
    const uint8_t first = read_byte(c);
    if (first == 0)
        return read_fixed(c, sizeof(uint64_t));
    const int more = __builtin_ctz(first);
    return (read_fixed(c, more) << 8 | first) >> (more + 1);
}

int64_t read_signed_varint(Cursor *c)
{
    const uint64_t zigzag = read_varint(c);
    return (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

uint64_t read_flagged_varint(Cursor *c, bool *flag)
{
    const uint64_t value = read_varint(c);
    *flag = value & 1;
    return value >> 1;
}

int read_count(Cursor *c)
{
    const uint64_t count = read_varint(c);
    if (count > c->end - c->at || count > INT32_MAX / 2)
        cursor_fail(c, "%" PRIu64 " items cannot fit in %zu bytes", count, c->end - c->at);
    return (int)count;
}

void skip_padding(Cursor *c, uint64_t alignment)
{
    if (alignment == 0 || (alignment & (alignment - 1)))
        cursor_fail(c, "the alignment %" PRIu64 " is no power of two", alignment);
    while (c->at % alignment)
        if (read_byte(c) != PADDING_BYTE)
            cursor_fail(c, "expected padding");
}

/* section ::= id length (alignment padding)? data */
Cursor read_section(Cursor *c, Section *id)
{
    const uint8_t header = read_byte(c);
    *id = (Section)check_index(c, header & ~SECTION_IS_ALIGNED, SECTION_COUNT, "kind of section");
    const uint64_t length = read_varint(c);
    if (header & SECTION_IS_ALIGNED)
        skip_padding(c, read_varint(c));
    return read_bytes(c, length);
}
