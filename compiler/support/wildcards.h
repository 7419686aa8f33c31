#ifndef TOSA2C_SUPPORT_WILDCARDS_H
#define TOSA2C_SUPPORT_WILDCARDS_H

#include <stdbool.h>

/* As fnmatch(), which Windows lacks, for our own patterns: `*`, `?`, `[a-z]`, `[!abc]` and `\`. */
bool matches_wildcards(const char *pattern, const char *text);

#endif
