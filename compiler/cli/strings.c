/* Strings on the C library's heap, since the tool has no context of its own. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = or_die(malloc(size));
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *copy_of(const char *text, size_t length)
{
    return memcpy(or_die(calloc(length + 1, 1)), text, length);
}

const char *next_word(char **list, char separator)
{
    char *word = *list;
    *list = strchr(word, separator);
    if (*list)
        *(*list)++ = '\0';
    return word;
}
