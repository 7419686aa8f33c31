#include <stdarg.h>

#include "cli/cli.h"

tosa2c_status fail(tosa2c_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tosa2c: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}
