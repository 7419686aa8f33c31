#include "emit/c_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, MAX_IDENTIFIER = 48, MAX_COMMENT = 180 };

static const struct {
    const char *type, *suffix, *small_float;
} storages[ELEM_COUNT] = {
    [ELEM_I1] = {"uint8_t", "u8", NULL},         [ELEM_I4] = {"int8_t", "i8", NULL},
    [ELEM_I8] = {"int8_t", "i8", NULL},          [ELEM_I16] = {"int16_t", "i16", NULL},
    [ELEM_I32] = {"int32_t", "i32", NULL},       [ELEM_I48] = {"int64_t", "i64", NULL},
    [ELEM_I64] = {"int64_t", "i64", NULL},       [ELEM_INDEX] = {"int64_t", "i64", NULL},
    [ELEM_U8] = {"uint8_t", "u8", NULL},         [ELEM_U16] = {"uint16_t", "u16", NULL},
    [ELEM_U32] = {"uint32_t", "u32", NULL},      [ELEM_F8E4M3] = {"uint8_t", "u8", "f8e4m3"},
    [ELEM_F8E5M2] = {"uint8_t", "u8", "f8e5m2"}, [ELEM_F16] = {"uint16_t", "u16", "f16"},
    [ELEM_BF16] = {"uint16_t", "u16", "bf16"},   [ELEM_F32] = {"float", "f32", NULL},
    [ELEM_F64] = {"double", "f64", NULL},        [ELEM_NONE] = {"void", "none", NULL},
};

const char *c_storage_type(Elem storage)
{
    return storages[storage].type;
}

const char *c_storage_suffix(Elem storage)
{
    return storages[storage].suffix;
}

const char *c_small_float(Elem storage)
{
    return storages[storage].small_float;
}

/* The locale of a program that embeds the compiler may write a comma for the point. */
static void float_literal(Text *out, bool is_single, double value)
{
    if (isnan(value) || isinf(value)) {
        text_puts(out, isnan(value) ? "TOSA_NAN" : value > 0 ? "TOSA_INFINITY" : "-TOSA_INFINITY");
        return;
    }
    char digits[40];
    snprintf(digits, sizeof digits, "%.*g", is_single ? 6 : 15, value);
    if ((is_single ? strtof(digits, NULL) : strtod(digits, NULL)) != value)
        snprintf(digits, sizeof digits, "%.*g", is_single ? 9 : 17, value);
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    text_printf(out, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", is_single ? "f" : "");
}

/* cppcheck gives INT32_MIN and INT64_MIN the wrong types. */
void c_literal(Text *out, Elem type, Scalar value)
{
    if (elem_is_float(type))
        float_literal(out, type == ELEM_F32, value.f);
    else if (value.i == elem_min(type))
        text_puts(out, type == ELEM_I64 ? "(-INT64_MAX - 1)" : "(-INT32_MAX - 1)");
    else
        text_printf(out, type == ELEM_I64 ? "INT64_C(%" PRId64 ")" : "%" PRId64, value.i);
}

void c_shape(Text *out, const Type *type)
{
    for (int d = 0; d < type->rank; d++)
        text_printf(out, "%s%" PRId64, d ? ", " : "{", type->dims[d]);
    text_puts(out, type->rank ? "}" : "{1}");
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

const char *c_identifier(Context *ctx, const char *text, const char *fallback)
{
    Text name = {.ctx = ctx};
    bool has_gap = false;
    for (; text && *text && name.length < MAX_IDENTIFIER; text++) {
        if (!is_letter(*text) && !is_digit(*text)) {
            has_gap = name.length > 0;
            continue;
        }
        if (!name.length && is_digit(*text))
            text_printf(&name, "%s_", fallback);
        if (has_gap)
            text_putc(&name, '_');
        text_putc(&name, *text);
        has_gap = false;
    }
    return name.length ? text_finish(&name) : fallback;
}

const char *c_identifier_tail(Context *ctx, const char *text)
{
    return c_identifier(ctx, format_string(ctx, "x_%s", *c_identifier(ctx, text, "") ? text : "x"),
                        "") +
           strlen("x_");
}

const char *c_upper_case(Context *ctx, const char *identifier)
{
    char *upper = COPY_ARRAY(ctx, char, identifier, strlen(identifier) + 1);
    for (char *c = upper; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    return upper;
}

/* Nothing survives that could open or close a comment, splice lines or form a trigraph. */
void c_comment_text(Text *out, const char *text)
{
    for (int i = 0; text[i] && i < MAX_COMMENT; i++) {
        const bool opens_comment = i && text[i] == '/' && text[i - 1] == '/';
        const bool is_plain =
            text[i] >= ' ' && text[i] <= '~' && !strchr("*\\?", text[i]) && !opens_comment;
        text_putc(out, (char)(is_plain ? text[i] : '_'));
    }
}

size_t c_string(Text *out, const char *bytes, size_t length, size_t width)
{
    const size_t room = width + 8;
    char *const start = text_extend(out, room);
    char *next = start;
    size_t i = 0;
    *next++ = '"';
    for (; i < length && (size_t)(next - start) < width; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
            *next++ = (char)byte;
            continue;
        }
        const bool is_padded = i + 1 < length && is_digit(bytes[i + 1]);
        *next++ = '\\';
        if (is_padded || byte >= 0100)
            *next++ = (char)('0' + (byte >> 6));
        if (is_padded || byte >= 010)
            *next++ = (char)('0' + (byte >> 3 & 7));
        *next++ = (char)('0' + (byte & 7));
    }
    *next++ = '"';
    *next = '\0';
    out->length -= room - (size_t)(next - start);
    return i;
}

void c_indent(Text *out, int depth)
{
    memset(text_extend(out, (size_t)depth * 4), ' ', (size_t)depth * 4);
}

void c_line(Text *out, int depth, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    c_indent(out, depth);
    text_vprintf(out, format, arguments);
    text_putc(out, '\n');
    va_end(arguments);
}

void c_if(Text *out, int depth, const char *condition, const char *statement)
{
    c_line(out, depth, "if (%s) {", condition);
    c_line(out, depth + 1, "%s;", statement);
    c_line(out, depth, "}");
}

static size_t column(const Text *out)
{
    size_t start = out->length;
    while (start && out->bytes[start - 1] != '\n')
        start--;
    return out->length - start;
}

void c_list(Text *out, const char *head, int count, const char *const *items)
{
    text_printf(out, "%s(", head);
    const size_t margin = column(out);
    for (int i = 0; i < count; i++) {
        if (i && column(out) + strlen(items[i]) + 4 > LINE_WIDTH)
            text_printf(out, ",\n%*s", (int)margin, "");
        else if (i)
            text_puts(out, ", ");
        text_puts(out, items[i]);
    }
    text_putc(out, ')');
}
