/* The tool's own errors, and its JSON. */
#include <stdarg.h>
#include <stdlib.h>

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

static _Noreturn void out_of_memory(void)
{
    exit((int)fail(TOSA2C_REFUSED, "out of memory"));
}

void *or_die(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

/* main() reports a failure to write. */
void print_json(json_t *value)
{
    if (json_dumpf(or_die(value), stdout, JSON_INDENT(2)) != 0 && !ferror(stdout))
        out_of_memory();
    putchar('\n');
    json_decref(value);
}
