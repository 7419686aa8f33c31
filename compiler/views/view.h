/* What the library gives, in the forms that the tool and the Python module both show. */
#ifndef TOSA2C_VIEWS_VIEW_H
#define TOSA2C_VIEWS_VIEW_H

#include <stdio.h>

#include <tosa2c/tosa2c.h>

/* So that it stays text in a page. */
void print_html_text(FILE *out, const char *text);

const char *severity_name(tosa2c_severity severity);
void print_diagnostic(FILE *out, const tosa2c_diagnostic *diagnostic);

/* Ends the program if the memory is NULL. */
void *or_die(void *memory);

#endif
