#include "views/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

json_t *with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *text_to_json(const char *text)
{
    errno = 0;
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text || errno == ENOMEM)
        return value;
    char *ascii = strdup(text);
    for (char *c = ascii; c && *c; c++)
        if (*c & 0x80)
            *c = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

json_t *names_to_json(const char *const *names)
{
    json_t *array = json_array();
    for (; *names; names++)
        array = with_item(array, text_to_json(*names));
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
