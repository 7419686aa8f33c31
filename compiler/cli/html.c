/* Text in HTML pages. */
#include "cli/cli.h"

void print_html_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
            printf("&#%d;", *text);
        else
            putchar(*text);
    }
}
