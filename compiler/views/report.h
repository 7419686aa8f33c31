/* A report as text, as a page and as JSON. */
#ifndef TOSA2C_VIEWS_REPORT_H
#define TOSA2C_VIEWS_REPORT_H

#include "views/json.h"

void print_report_text(FILE *out, const tosa2c_report *report);
void print_report_html(FILE *out, const char *model, const tosa2c_report *report);
json_t *report_to_json(const char *model, const tosa2c_report *report);

/* The parts that the text and the page share. `print` writes what may hold any character. */
typedef void TextPrinter(FILE *out, const char *text);
void print_totals(FILE *out, const tosa2c_report *report, TextPrinter *print);
void print_schedule(FILE *out, const tosa2c_layer *layer, TextPrinter *print);
void print_streaming(FILE *out, const tosa2c_report *report, TextPrinter *print);

#endif
