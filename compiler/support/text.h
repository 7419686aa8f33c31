/* A growing, zero-terminated text. */
#ifndef TOSA2C_SUPPORT_TEXT_H
#define TOSA2C_SUPPORT_TEXT_H

#include <stdarg.h>

#include "support/context.h"

/* Start one as `Text text = {.ctx = ctx}`. */
typedef struct {
    Context *ctx;
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_puts(Text *text, const char *string);
void text_putc(Text *text, char c);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Room for `length` more bytes, already counted in the text. */
char *text_extend(Text *text, size_t length);

/* Valid until the text changes. */
const char *text_string(const Text *text);

/* Copies the text into the arena and frees the buffer. */
const char *text_finish(Text *text);
void text_free(Text *text);

const char *format_string(Context *ctx, const char *format, ...) PRINTF_LIKE(2, 3);

bool has_prefix(const char *string, const char *prefix);

/* `list` has spaces between its words, and may be NULL. */
bool has_word(const char *list, const char *word);

/* `words` ends with NULL, or is NULL. */
bool is_listed(const char *const *words, const char *word);

/* At most `limit` bytes of `string`, as they would stand between MLIR's quotes. */
void text_escape(Text *text, const char *string, size_t limit);

/* A name from the model, in single quotes and fit for a message. */
const char *quoted_name(Context *ctx, const char *name);

/* A word of a command that a message suggests. It is quoted if a POSIX shell would interpret it. */
const char *shell_word(Context *ctx, const char *word);

#endif
