/* JSON on standard output. */
#ifndef TOSA2C_CLI_JSON_H
#define TOSA2C_CLI_JSON_H

#include <jansson.h>

#include "cli/cli.h"

/* By the flag --format. */
bool wants_json(const Invocation *invocation);

/* Null for NULL. Text that is not UTF-8, as a path may be, keeps only its ASCII. */
json_t *text_to_json(const char *text);

/* Of a list that ends with NULL. */
json_t *names_to_json(const char *const *names);

/* Releases the value, too. */
void print_json(json_t *value);

#endif
