/* The library's results as JSON. As jansson's own do, these functions give NULL when memory runs
 * out or when a part that they are given is NULL, so only the outermost value needs a check. */
#ifndef TOSA2C_VIEWS_JSON_H
#define TOSA2C_VIEWS_JSON_H

#include <jansson.h>

#include "views/view.h"

/* Both take over their arguments' references, and give the first argument back. */
json_t *with_item(json_t *array, json_t *item);
json_t *with_member(json_t *object, const char *key, json_t *value);

/* A NULL text gives JSON's null. Text that is not UTF-8, as a path may be, keeps only its ASCII. */
json_t *text_to_json(const char *text);

/* The list ends with NULL. */
json_t *names_to_json(const char *const *names);

json_t *code_to_json(const tosa2c_code *code, const char *directory);
json_t *needs_to_json(const tosa2c_needs *needs); /* NULL needs give JSON's null */
json_t *diagnostic_to_json(const tosa2c_diagnostic *diagnostic);

#endif
