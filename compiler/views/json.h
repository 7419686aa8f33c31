/* The library's results as JSON. */
#ifndef TOSA2C_VIEWS_JSON_H
#define TOSA2C_VIEWS_JSON_H

#include <jansson.h>

#include "views/view.h"

/* Null for NULL. Text that is not UTF-8, as a path may be, keeps only its ASCII. */
json_t *text_to_json(const char *text);

/* Of a list that ends with NULL. */
json_t *names_to_json(const char *const *names);

json_t *code_to_json(const tosa2c_code *code, const char *directory);
json_t *needs_to_json(const tosa2c_needs *needs); /* null for NULL */
json_t *diagnostic_to_json(const tosa2c_diagnostic *diagnostic);

/* Releases the value, too. */
void print_json(FILE *out, json_t *value);

#endif
