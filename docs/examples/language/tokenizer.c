#include "tokenizer.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t length; /* 0 at the end of the text, and where it is not UTF-8 */
    CharacterKind kind;
} Character;

static Text after(Text text, size_t length)
{
    return (Text){text.bytes + length, text.length - length};
}

static bool starts_with(Text text, Text start)
{
    return text.length >= start.length && memcmp(text.bytes, start.bytes, start.length) == 0;
}

static CharacterKind kind_of(uint32_t code)
{
    size_t low = 0;
    for (size_t high = character_run_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(character_runs[middle].first <= code ? &low : &high) = middle;
    }
    return character_runs[low].kind;
}

static Character first_character(Text text)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    const Character none = {0, OTHER};
    if (!text.length)
        return none;
    if (bytes[0] < 0x80)
        return (Character){1, kind_of(bytes[0])};
    const size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || length > text.length)
        return none;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return none;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    const bool is_valid = code >= least_code[length] && code <= 0x10FFFF && code >> 11 != 0x1B;
    return is_valid ? (Character){length, kind_of(code)} : none;
}

static size_t contraction_length(Text text)
{
    static const Text contractions[] = {{"'s", 2}, {"'t", 2},  {"'re", 3}, {"'ve", 3},
                                        {"'m", 2}, {"'ll", 3}, {"'d", 2}};
    for (size_t i = 0; i < sizeof contractions / sizeof *contractions; i++)
        if (starts_with(text, contractions[i]))
            return contractions[i].length;
    return 0;
}

/* Single digits are cut out first, so what comes before one ends there. */
static bool may_follow_a_space(Character c)
{
    return c.length && c.kind != SPACE && c.kind != SINGLE_DIGIT;
}

/* A word is a contraction, or a run of one kind with at most one blank before it. Spaces leave
 * their last to the word that follows. */
static size_t word_length(Text text)
{
    Character c = first_character(text);
    if (!c.length || c.kind == SINGLE_DIGIT)
        return c.length;
    if (contraction_length(text))
        return contraction_length(text);
    size_t length = text.bytes[0] == ' ' && may_follow_a_space(first_character(after(text, 1)));
    size_t last_start = 0;
    c = first_character(after(text, length));
    const CharacterKind kind = c.kind;
    for (; c.length && c.kind == kind; c = first_character(after(text, length))) {
        last_start = length;
        length += c.length;
    }
    return kind == SPACE && last_start && may_follow_a_space(c) ? last_start : length;
}

static int compare_pairs(const void *pair, const void *element)
{
    const int32_t *tokens = pair;
    const Merge *merge = element;
    return tokens[0] != merge->left ? tokens[0] - merge->left : tokens[1] - merge->right;
}

static const Merge *merge_of(const int32_t *pair)
{
    return bsearch(pair, merges, merge_count, sizeof *merges, compare_pairs);
}

static const Merge *first_merge(const int32_t *tokens, size_t count)
{
    const Merge *first = NULL;
    for (size_t i = 0; i + 1 < count; i++) {
        const Merge *merge = merge_of(tokens + i);
        if (merge && (!first || merge->rank < first->rank))
            first = merge;
    }
    return first;
}

static size_t encode_word(Text word, int32_t *tokens)
{
    size_t count = 0;
    for (size_t i = 0; i < word.length; i++) {
        tokens[count] = byte_tokens[(unsigned char)word.bytes[i]];
        count += tokens[count] != NO_TOKEN;
    }
    for (const Merge *merge; (merge = first_merge(tokens, count));) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const bool merges_here = i + 1 < count && compare_pairs(tokens + i, merge) == 0;
            tokens[kept++] = merges_here ? merge->token : tokens[i];
            i += merges_here;
        }
        count = kept;
    }
    return count;
}

static int32_t added_token_at(Text text)
{
    for (size_t i = 0; i < added_token_count; i++)
        if (starts_with(text, token_texts[added_tokens[i]]))
            return added_tokens[i];
    return NO_TOKEN;
}

ptrdiff_t tokenize(Text text, int32_t *tokens)
{
    size_t count = 0;
    while (text.length) {
        Text plain = {text.bytes, 0};
        while (plain.length < text.length && added_token_at(after(text, plain.length)) == NO_TOKEN)
            plain.length++;
        text = after(text, plain.length);
        while (plain.length) {
            const Text word = {plain.bytes, word_length(plain)};
            if (!word.length)
                return -1;
            count += encode_word(word, tokens + count);
            plain = after(plain, word.length);
        }
        if (text.length) {
            tokens[count] = added_token_at(text);
            text = after(text, token_texts[tokens[count++]].length);
        }
    }
    return (ptrdiff_t)count;
}
