#include "support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void reserve(Text *text, size_t length)
{
    if (length < text->capacity - text->length)
        return;
    const size_t capacity = text->length + length + text->capacity / 2 + 64;
    text->bytes = heap_resize(text->ctx, text->bytes, capacity, 1);
    text->capacity = capacity;
}

char *text_extend(Text *text, size_t length)
{
    reserve(text, length);
    char *room = text->bytes + text->length;
    text->length += length;
    text->bytes[text->length] = '\0';
    return room;
}

void text_append(Text *text, const char *bytes, size_t length)
{
    if (length)
        memcpy(text_extend(text, length), bytes, length);
}

void text_puts(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_putc(Text *text, char c)
{
    *text_extend(text, 1) = c;
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    reserve(text, 0);
    const size_t room = text->capacity - text->length;
    va_copy(again, arguments);
    const size_t length = (size_t)vsnprintf(text->bytes + text->length, room, format, again);
    va_end(again);
    if (length < room)
        text->length += length;
    else
        vsnprintf(text_extend(text, length), length + 1, format, arguments);
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

const char *text_finish(Text *text)
{
    const char *string = arena_copy(text->ctx, text_string(text), text->length + 1, 1);
    text_free(text);
    return string;
}

void text_free(Text *text)
{
    heap_free(text->ctx, text->bytes);
    *text = (Text){.ctx = text->ctx};
}

const char *format_string(Context *ctx, const char *format, ...)
{
    Text text = {.ctx = ctx};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_finish(&text);
}

bool has_word(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = list; at && length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool is_listed(const char *const *words, const char *word)
{
    for (; words && *words; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}

bool has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

void text_escape(Text *text, const char *string, size_t limit)
{
    for (; *string && limit; string++, limit--) {
        const unsigned char c = (unsigned char)*string;
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            text_printf(text, "\\%02X", c);
        else
            text_putc(text, *string);
    }
    if (*string)
        text_puts(text, "...");
}

const char *quoted_name(Context *ctx, const char *name)
{
    enum { MAX_QUOTED_NAME = 80 };
    Text text = {.ctx = ctx};
    text_putc(&text, '\'');
    text_escape(&text, name, MAX_QUOTED_NAME);
    text_putc(&text, '\'');
    return text_finish(&text);
}

const char *shell_word(Context *ctx, const char *word)
{
    Text text = {.ctx = ctx};
    bool is_plain = true;
    for (const char *c = word; *c; c++) {
        is_plain &= isalnum((unsigned char)*c) || strchr("_-+./:,=", *c);
        if (*c == '\'')
            text_puts(&text, "'\\'");
        text_putc(&text, *c);
    }
    return format_string(ctx, is_plain ? "%s" : "'%s'", text_finish(&text));
}
