/* Follows DWARF's "Call Frame Information", in its 32-bit format. */
#include "execute/call_frames.h"

#include "support/integer.h"

enum { CFA_DEF_CFA = 0x0c, CFA_DEF_CFA_OFFSET = 0x0e, CFA_OFFSET = 0x80, CFA_HIGH_BITS = 0xc0 };

/* The operands of each opcode: a digit stands for so many bytes, and `n` for a LEB128 number. An
 * opcode that is not listed ends the reading. */
static const char *const operands[] = {
    [0x00] = "",  [0x02] = "1",  [0x03] = "2", [0x04] = "4",  [0x05] = "nn",
    [0x06] = "n", [0x07] = "n",  [0x08] = "n", [0x09] = "nn", [0x0a] = "",
    [0x0b] = "",  [0x0c] = "nn", [0x0d] = "n", [0x0e] = "n",  [0x11] = "nn",
};

typedef struct {
    const Source *file;
    uint64_t at;
} Cursor;

static uint64_t take_bytes(Cursor *cursor, int count)
{
    uint64_t value = 0;
    elf_read(cursor->file, cursor->at, &value, (size_t)count);
    cursor->at += (uint64_t)count;
    return value;
}

static uint64_t take_number(Cursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
        const uint64_t byte = take_bytes(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static const char *operands_of(uint64_t opcode)
{
    if (opcode & CFA_HIGH_BITS)
        return (opcode & CFA_HIGH_BITS) == CFA_OFFSET ? "n" : "";
    return opcode < COUNT_OF(operands) ? operands[opcode] : NULL;
}

static int64_t deepest_offset(Cursor *cursor, uint64_t end)
{
    int64_t deepest = 0;
    while (cursor->at < end) {
        const uint64_t opcode = take_bytes(cursor, 1);
        const char *kinds = operands_of(opcode);
        if (!kinds)
            break;
        uint64_t last = 0;
        for (; *kinds; kinds++)
            last = *kinds == 'n' ? take_number(cursor) : take_bytes(cursor, *kinds - '0');
        if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET)
            deepest = max64(deepest, (int32_t)last);
    }
    return deepest;
}

CallFrames call_frames_of(Context *ctx, const Source *file)
{
    const Elf64_Shdr section = elf_section_named(file, ".debug_frame");
    const uint64_t end =
        section.sh_flags & SHF_COMPRESSED ? 0 : section.sh_offset + section.sh_size;
    CallFrames frames = {0};
    for (Cursor cursor = {file, section.sh_offset}; cursor.at < end && end <= file->length;) {
        const uint64_t length = take_bytes(&cursor, 4);
        const uint64_t next = cursor.at + length;
        const bool is_common_part = take_bytes(&cursor, 4) == UINT32_MAX;
        if (length && next <= end && !is_common_part) {
            CallFrame frame = {.start = take_bytes(&cursor, elf_is_wide(file) ? 8 : 4)};
            frame.length = take_bytes(&cursor, elf_is_wide(file) ? 8 : 4);
            frame.bytes = deepest_offset(&cursor, next);
            VEC_PUSH(ctx, &frames, frame);
        }
        cursor.at = next;
    }
    return frames;
}
