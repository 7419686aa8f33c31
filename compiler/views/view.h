/* The library's results, in the forms that the tool and the Python module both show. Nothing here
 * may end the process, which can be Python's. */
#ifndef TOSA2C_VIEWS_VIEW_H
#define TOSA2C_VIEWS_VIEW_H

#include <stdio.h>

#include <tosa2c/tosa2c.h>

/* Both keep a model's text from being taken as markup, or as commands to the terminal. */
void print_html_text(FILE *out, const char *text);
void print_terminal_text(FILE *out, const char *text);

const char *severity_name(tosa2c_severity severity);
void print_diagnostic(FILE *out, const tosa2c_diagnostic *diagnostic);

#endif
