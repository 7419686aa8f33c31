#include "views/json.h"

#include <stdlib.h>
#include <string.h>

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

json_t *needs_to_json(const tosa2c_needs *needs)
{
    if (!needs)
        return json_null();
    return json_pack("{s:o, s:o, s:s, s:s}", "profiles", names_to_json(needs->profiles),
                     "extensions", names_to_json(needs->extensions), "level", needs->level,
                     "tosa_version", needs->version);
}

json_t *diagnostic_to_json(const tosa2c_diagnostic *diagnostic)
{
    return json_pack("{s:s, s:o, s:o, s:i, s:i, s:o}", "severity",
                     severity_name(diagnostic->severity), "message",
                     text_to_json(diagnostic->message), "file", text_to_json(diagnostic->file),
                     "line", diagnostic->line, "column", diagnostic->column, "layer",
                     text_to_json(diagnostic->layer));
}

void print_json(FILE *out, json_t *value)
{
    json_dumpf(or_die(value), stdout, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(value);
}
