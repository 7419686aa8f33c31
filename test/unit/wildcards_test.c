/* Against the C library's fnmatch(). */
#include "support/wildcards.h"

#include <fnmatch.h>
#include <stdio.h>

#include "support/context.h"
#include "test/unit/suite.h"

static const char *const parts[] = {"", "a", "*", "?", "[ab]", "[!a]", "[a-c]", "\\*", "\\["};
static const char *const letters[] = {"", "a", "b", "d", "*", "["};

enum { PARTS = COUNT_OF(parts), LETTERS = COUNT_OF(letters), LONGEST = 32 };

/* The four words that the number's digits choose. */
static void spell(char *out, int number, const char *const *words, int base)
{
    snprintf(out, LONGEST, "%s%s%s%s", words[number % base], words[number / base % base],
             words[number / base / base % base], words[number / base / base / base]);
}

START_TEST(short_patterns_match_alike)
{
    char pattern[LONGEST];
    char text[LONGEST];
    for (int t = 0; t < LETTERS * LETTERS * LETTERS; t++) {
        spell(text, t, letters, LETTERS);
        for (int p = 0; p < PARTS * PARTS * PARTS * PARTS; p++) {
            spell(pattern, p, parts, PARTS);
            if (matches_wildcards(pattern, text) != (fnmatch(pattern, text, 0) == 0))
                ck_abort_msg("'%s' on '%s'", pattern, text);
        }
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("wildcards");
    tcase_add_test(tests, short_patterns_match_alike);
    return run_suite("wildcards", tests);
}
