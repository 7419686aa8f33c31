#include "support/wildcards.h"

#include <string.h>

static bool is_in_set(const char *set, const char *end, char c)
{
    for (; set < end; set++) {
        const char first = *set;
        set += set + 2 < end && set[1] == '-' ? 2 : 0;
        if (c >= first && c <= *set)
            return true;
    }
    return false;
}

/* If the pattern's first element matches `c`, returns the rest of the pattern; else NULL. */
static const char *after_match(const char *pattern, char c)
{
    const char *end = *pattern == '[' ? strchr(pattern, ']') : NULL;
    if (end) {
        const bool is_negated = pattern[1] == '!';
        const char *set = pattern + 1 + is_negated;
        return is_in_set(set, end, c) != is_negated ? end + 1 : NULL;
    }
    if (*pattern == '?')
        return pattern + 1;
    pattern += *pattern == '\\';
    return *pattern == c ? pattern + 1 : NULL;
}

/* After a mismatch, the latest star takes one more character. */
bool matches_wildcards(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
            continue;
        }
        const char *rest = after_match(pattern, *text);
        if (!rest && !after_star)
            return false;
        pattern = rest ? rest : after_star;
        text = rest ? text + 1 : ++star_end;
    }
    return !pattern[strspn(pattern, "*")];
}
