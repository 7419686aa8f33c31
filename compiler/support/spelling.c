#include "support/spelling.h"

#include <string.h>

#include "support/integer.h"

enum { COMPARED_LENGTH = 64 };

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static int edit_distance(const char *a, const char *b)
{
    const int rows = (int)strnlen(a, COMPARED_LENGTH);
    const int columns = (int)strnlen(b, COMPARED_LENGTH);
    int64_t edits[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1];
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = min64(min64(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = min64(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return (int)edits[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    /* An edit costs 2. Typing only part of a name costs 3, a little more than one slip. */
    int distance = 2 * edit_distance(suggestion->typed, name);
    if (distance > 3 && strlen(suggestion->typed) > 2 && strstr(name, suggestion->typed))
        distance = 3;
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}
