/* Changed bytes seldom leave text that parses, and a changed extent seldom a model that verifies.
 * So most mutations swap a number, a name or a line, often wherever it occurs. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "test/fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

typedef struct {
    const char *bytes;
    size_t length;
} Span;

typedef int Class(int character);

static int is_name(int c)
{
    return isalnum(c) || c == '_' || c == '.' || c == '%';
}

static int is_in_line(int c)
{
    return c != '\n';
}

static int is_in_item(int c)
{
    return !strchr(",\n()", c);
}

static int is_number(int c)
{
    return isdigit(c);
}

static Span run_at(Span text, size_t at, Class *belongs)
{
    size_t end = at;
    while (end < text.length && belongs((unsigned char)text.bytes[end]))
        end++;
    return (Span){text.bytes + at, end - at};
}

/* Empty if none follows the place that chance picks. */
static Span random_run(Span text, Class *belongs, unsigned *seed)
{
    size_t at = (size_t)rand_r(seed) % text.length;
    while (at < text.length && !belongs((unsigned char)text.bytes[at]))
        at++;
    while (at && at < text.length && belongs((unsigned char)text.bytes[at - 1]))
        at--;
    return run_at(text, at, belongs);
}

static Span random_word(const char *words, unsigned *seed)
{
    return random_run((Span){words, strlen(words)}, isgraph, seed);
}

/* Gives the new length, or 0 if it is above `room`. */
static size_t replace(char *out, size_t room, Span text, Span old, Span new, Class *belongs,
                      bool everywhere)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        Span run = run_at(text, at, belongs);
        run.length += !run.length;
        at += run.length;
        const bool is_same = run.length == old.length && !memcmp(run.bytes, old.bytes, old.length);
        const Span piece = is_same && (everywhere || run.bytes == old.bytes) ? new : run;
        if (piece.length > room - length)
            return 0;
        memcpy(out + length, piece.bytes, piece.length);
        length += piece.length;
    }
    return length;
}

static size_t mutate_text(char *out, size_t room, Span text, unsigned *seed)
{
    static const char numbers[] =
        "0 0 0 1 1 1 1 2 2 2 3 3 4 5 7 8 9 ? ? -1 -2 16 17 31 32 33 63 64 "
        "127 128 255 256 1000 8193 32768 65536 1000000 1073741824 "
        "2147483647 2147483648 4294967296 9223372036854775807";
    Class *const classes[] = {is_number, is_number, is_number,  is_name,
                              is_name,   isalpha,   is_in_item, is_in_line};
    Class *belongs = classes[(size_t)rand_r(seed) % (sizeof classes / sizeof *classes)];
    const Span old = random_run(text, belongs, seed);
    Span new = random_run(text, belongs, seed);
    for (int i = 0; belongs == is_name && old.length && i < 20; i++)
        if (!new.length || *new.bytes != *old.bytes)
            new = random_run(text, belongs, seed);
    if (belongs == is_number && rand_r(seed) % 4)
        new = random_word(numbers, seed);
    if (belongs == is_in_line && rand_r(seed) % 2)
        new.length = 0;
    return replace(out, room, text, old, new, belongs, rand_r(seed) % 2);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const bool is_text = size && !memchr(data, 0, size);
    if (!is_text || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    char *out = malloc(max_size);
    const size_t length = out ? mutate_text(out, max_size, (Span){(char *)data, size}, &seed) : 0;
    if (length)
        memcpy(data, out, length);
    free(out);
    return length ? length : LLVMFuzzerMutate(data, size, max_size);
}
