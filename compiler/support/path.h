/* Paths as text. */
#ifndef TOSA2C_SUPPORT_PATH_H
#define TOSA2C_SUPPORT_PATH_H

#include <string.h>

#include "support/context.h"

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#else
#define PATH_SEPARATORS "/"
#endif

static inline bool is_separator(char c)
{
    return c && strchr(PATH_SEPARATORS, c);
}

/* What follows the last separator. */
static inline const char *base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

/* What comes before the base name, or "." if nothing does. Only a root keeps its last separator. */
const char *folder_of(Context *ctx, const char *path);

#endif
