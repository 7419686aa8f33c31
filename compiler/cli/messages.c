/* What the tool writes to standard error. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

const char *severity_name(tosa2c_severity severity)
{
    static const char *const names[] = {
        [TOSA2C_NOTE] = "note", [TOSA2C_WARNING] = "warning", [TOSA2C_ERROR] = "error"};
    return names[severity];
}

/* Names from a model must not drive the user's terminal. */
static void print_escaped(const char *text, const char *kept_controls)
{
    for (; *text; text++) {
        const unsigned char c = (unsigned char)*text;
        if ((c < ' ' && !strchr(kept_controls, c)) || c == 0x7F)
            fprintf(stderr, "\\%02X", c);
        else
            fputc(c, stderr);
    }
}

static void print_excerpt(const char *excerpt, int column)
{
    print_escaped(excerpt, "\t");
    fputc('\n', stderr);
    for (int i = 0; i < column - 1 && excerpt[i]; i++)
        if ((excerpt[i] & 0xC0) != 0x80) /* one space for each character, not for each byte */
            fputc(' ', stderr);
    fputs("^\n", stderr);
}

void print_diagnostic(const tosa2c_diagnostic *diagnostic)
{
    print_escaped(diagnostic->file ? diagnostic->file : "tosa2c", "");
    if (diagnostic->line)
        fprintf(stderr, ":%d:%d", diagnostic->line, diagnostic->column);
    fprintf(stderr, ": %s: ", severity_name(diagnostic->severity));
    print_escaped(diagnostic->message, "\n\t");
    if (diagnostic->file && !diagnostic->line && diagnostic->offset)
        fprintf(stderr, " (at byte %zu)", diagnostic->offset);
    if (diagnostic->layer) {
        fputs(" (in layer '", stderr);
        print_escaped(diagnostic->layer, "");
        fputs("')", stderr);
    }
    fputc('\n', stderr);
    if (diagnostic->excerpt)
        print_excerpt(diagnostic->excerpt, diagnostic->excerpt_column);
}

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

void *or_die(void *memory)
{
    if (!memory)
        exit((int)fail(TOSA2C_REFUSED, "out of memory"));
    return memory;
}
