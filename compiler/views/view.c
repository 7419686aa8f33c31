#include "views/view.h"

#include <string.h>

const char *severity_name(tosa2c_severity severity)
{
    static const char *const names[] = {
        [TOSA2C_NOTE] = "note", [TOSA2C_WARNING] = "warning", [TOSA2C_ERROR] = "error"};
    return names[severity];
}

static void print_escaped(FILE *out, const char *text, const char *kept_controls)
{
    for (; *text; text++) {
        const unsigned char c = (unsigned char)*text;
        if ((c < ' ' && !strchr(kept_controls, c)) || c == 0x7F)
            fprintf(out, "\\%02X", c);
        else
            fputc(c, out);
    }
}

void print_terminal_text(FILE *out, const char *text)
{
    print_escaped(out, text, "");
}

void print_html_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

static void print_excerpt(FILE *out, const char *excerpt, int column)
{
    print_escaped(out, excerpt, "\t");
    fputc('\n', out);
    for (int i = 0; i < column - 1 && excerpt[i]; i++)
        if ((excerpt[i] & 0xC0) != 0x80) /* one space for each character, not for each byte */
            fputc(' ', out);
    fputs("^\n", out);
}

void print_diagnostic(FILE *out, const tosa2c_diagnostic *diagnostic)
{
    print_terminal_text(out, diagnostic->file ? diagnostic->file : "tosa2c");
    if (diagnostic->line)
        fprintf(out, ":%d:%d", diagnostic->line, diagnostic->column);
    fprintf(out, ": %s: ", severity_name(diagnostic->severity));
    print_escaped(out, diagnostic->message, "\n\t");
    if (diagnostic->file && !diagnostic->line && diagnostic->offset)
        fprintf(out, " (at byte %zu)", diagnostic->offset);
    if (diagnostic->layer) {
        fputs(" (in layer '", out);
        print_terminal_text(out, diagnostic->layer);
        fputs("')", out);
    }
    fputc('\n', out);
    if (diagnostic->excerpt)
        print_excerpt(out, diagnostic->excerpt, diagnostic->excerpt_column);
}
