/* Pieces of C source: types, literals, and text from the model made harmless. */
#ifndef TOSA2C_EMIT_C_TEXT_H
#define TOSA2C_EMIT_C_TEXT_H

#include "ir/type.h"
#include "support/text.h"

/* C compilers slow down more than linearly in a function's length. */
enum { MAX_CALLS_IN_FUNCTION = 200 };

/* How elements lie in memory: "int8_t", and "i8" in the runtime's names. */
const char *c_storage_type(Elem storage);
const char *c_storage_suffix(Elem storage);

/* For floats stored as bit patterns, the name in tosa_decode_f16() and its kin; else NULL. */
const char *c_small_float(Elem storage);

void c_literal(Text *out, Elem type, Scalar value); /* of a compute type; exact */

/* The extents in braces; {1} for rank 0, as C has no empty arrays. */
void c_shape(Text *out, const Type *type);

/* Letters, digits and single underscores, starting with a letter; `fallback` if nothing is left. */
const char *c_identifier(Context *ctx, const char *text, const char *fallback);

/* Likewise, to follow a prefix, so it may start with a digit. */
const char *c_identifier_tail(Context *ctx, const char *text);

const char *c_upper_case(Context *ctx, const char *identifier);
void c_comment_text(Text *out, const char *text);

/* Prints as many bytes as fit in about `width` columns, in quotes, and gives their number. */
size_t c_string(Text *out, const char *bytes, size_t length, size_t width);

void c_indent(Text *out, int depth);
void c_line(Text *out, int depth, const char *format, ...) PRINTF_LIKE(3, 4); /* ends the line */

/* An `if` around one statement, which is given without its semicolon. */
void c_if(Text *out, int depth, const char *condition, const char *statement);

/* Prints `head(items)` and wraps it below the first item. The text must end in the current line. */
void c_list(Text *out, const char *head, int count, const char *const *items);

#endif
