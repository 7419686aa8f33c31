#include "views/view.h"

#include <stdlib.h>

void print_html_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

void *or_die(void *memory)
{
    if (!memory) {
        fputs("tosa2c: error: out of memory\n", stderr);
        exit(TOSA2C_REFUSED);
    }
    return memory;
}
