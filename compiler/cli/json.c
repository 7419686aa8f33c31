#include "cli/json.h"

#include <stdlib.h>
#include <string.h>

bool wants_json(const Invocation *invocation)
{
    return strcmp(flag_value(invocation, "format", "text"), "json") == 0;
}

json_t *text_to_json(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    char *ascii = or_die(strdup(text));
    for (char *c = ascii; *c; c++)
        if (*c & 0x80)
            *c = '?';
    value = json_string(ascii);
    free(ascii);
    return or_die(value);
}

json_t *names_to_json(const char *const *names)
{
    json_t *array = or_die(json_array());
    for (; *names; names++)
        json_array_append_new(array, text_to_json(*names));
    return array;
}

void print_json(json_t *value)
{
    json_dumpf(or_die(value), stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}
