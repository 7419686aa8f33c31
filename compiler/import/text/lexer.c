/* The tokens of MLIR text. */
#include <stdlib.h>
#include <string.h>

#include "import/text/parser.h"
#include "support/saved_text.h"

enum { MAX_QUOTED_TOKEN = 40 };

Parser parser_create(Reader *reader, size_t begin, size_t end)
{
    const char *bytes = reader->source->bytes + begin;
    const size_t length = end - begin;
    if (bytes[length] != '\0')
        bytes = memcpy(arena_alloc(reader->ctx, length + 1, 1), bytes, length);
    Parser p = {.ctx = reader->ctx,
                .reader = reader,
                .begin = bytes,
                .end = bytes + length,
                .begin_offset = begin};
    advance_to(&p, after_byte_order_mark(bytes));
    return p;
}

Loc loc_at(const Parser *p, const char *at)
{
    return reader_loc(p->reader, p->begin_offset + (size_t)(at - p->begin));
}

void fail_at(const Parser *p, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(p->ctx, SEVERITY_ERROR, loc_at(p, at), "", format, arguments);
    va_end(arguments);
    context_escape(p->ctx);
}

static void check_character(const Parser *p, const char *at)
{
    if (*at == '\0' || !character_length(at))
        fail_at(p, at,
                "byte 0x%02X is not UTF-8 text; save the file as UTF-8, or export it again if it "
                "is damaged",
                (unsigned char)*at);
}

void fail_expecting(const Parser *p, const char *what)
{
    if (p->at == p->end)
        fail_at(p, p->token_end, "expected %s, but the file ends here; it may be truncated", what);
    check_character(p, p->at);
    const char *advice = stray_character_advice(p->at);
    if (advice)
        fail_at(p, p->at, "expected %s, but %s", what, advice);
    size_t length = peek_word(p).length;
    if (length == 0)
        length = (size_t)character_length(p->at);
    const char *token =
        intern_bytes(p->ctx, p->at, length < MAX_QUOTED_TOKEN ? length : MAX_QUOTED_TOKEN);
    fail_at(p, p->at, "expected %s, found %s", what, quoted_name(p->ctx, token));
}

static const char *skip_trivia(const Parser *p, const char *at)
{
    for (;;) {
        while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
            at++;
        if (at[0] != '/' || at[1] != '/')
            return at;
        while (at < p->end && *at != '\n' && *at != '\r')
            at++;
    }
}

void advance_to(Parser *p, const char *token_end)
{
    p->token_end = token_end;
    p->at = skip_trivia(p, token_end);
}

bool accept(Parser *p, const char *punctuation)
{
    const char *at = p->at;
    for (; *punctuation; punctuation++, at++)
        if (*at != *punctuation)
            return false;
    advance_to(p, at);
    return true;
}

void expect(Parser *p, const char *punctuation)
{
    if (!accept(p, punctuation))
        fail_expecting(p, format_string(p->ctx, "'%s'", punctuation));
}

bool list_goes_on(Parser *p, int index, const char *closer)
{
    if (accept(p, closer))
        return false;
    if (index > 0 && !accept(p, ","))
        fail_expecting(p, format_string(p->ctx, "',' or '%s'", closer));
    return true;
}

bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

int hex_digit(char c)
{
    const int lower = c | ('a' - 'A');
    if (is_digit(c))
        return c - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool starts_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool continues_word(char c)
{
    return starts_word(c) || is_digit(c) || c == '.' || c == '$';
}

Span peek_word(const Parser *p)
{
    Span word = {p->at, 0};
    if (starts_word(*p->at))
        while (continues_word(p->at[word.length]))
            word.length++;
    return word;
}

bool span_is(Span span, const char *string)
{
    return span.length == strlen(string) && memcmp(span.bytes, string, span.length) == 0;
}

bool accept_word(Parser *p, const char *word)
{
    if (*p->at != *word || !span_is(peek_word(p), word))
        return false;
    advance_to(p, p->at + strlen(word));
    return true;
}

void expect_word(Parser *p, const char *word)
{
    if (!accept_word(p, word))
        fail_expecting(p, format_string(p->ctx, "'%s'", word));
}

static const char *take(Parser *p, size_t length)
{
    const char *token = intern_bytes(p->ctx, p->at, length);
    advance_to(p, p->at + length);
    return token;
}

const char *parse_word(Parser *p)
{
    const size_t length = peek_word(p).length;
    if (!length)
        fail_expecting(p, "a name");
    return take(p, length);
}

int64_t value_number(const Parser *p, const char *name, size_t length)
{
    int64_t number = 0;
    if (name[0] != '%' || length > 8 || (name[1] == '0' && length > 2))
        return -1;
    for (size_t i = 1; i < length; i++) {
        if (!is_digit(name[i]))
            return -1;
        number = 10 * number + name[i] - '0';
    }
    return number < numbered_value_limit(p) ? number : -1;
}

const char *parse_sigil_name(Parser *p, char sigil)
{
    size_t length = *p->at == sigil;
    while (length &&
           (continues_word(p->at[length]) || (p->at[length] == '-' && p->at[length + 1] != '>')))
        length++;
    if (length < 2)
        fail_expecting(p, format_string(p->ctx, "a name that starts with '%c'", sigil));
    if (value_number(p, p->at, length) < 0)
        return take(p, length);
    const char *name = memcpy(arena_alloc(p->ctx, length + 1, 1), p->at, length);
    advance_to(p, p->at + length);
    return name;
}

Span skip_string(Parser *p)
{
    if (*p->at != '"')
        fail_expecting(p, "a string");
    const char *first = p->at + 1;
    const char *at = first + strcspn(first, "\"\\\n");
    while (*at == '\\' && at[1] && at[1] != '\n')
        at += 2 + strcspn(at + 2, "\"\\\n");
    if (at + (*at == '\\') == p->end)
        fail_at(p, p->at, "the file ends inside this string; it may be truncated");
    if (*at != '"') {
        check_character(p, at);
        fail_at(p, p->at, "the string is not closed on its line");
    }
    advance_to(p, at + 1);
    return (Span){first, (size_t)(at - first)};
}

/* `at` is on the backslash. Returns what follows the escape. */
static const char *unescape(const Parser *p, const char *at, Text *out)
{
    static const char letters[] = "\"\\nt";
    const char *letter = strchr(letters, at[1]);
    if (letter) {
        text_putc(out, "\"\\\n\t"[letter - letters]);
        return at + 2;
    }
    if (hex_digit(at[1]) < 0 || hex_digit(at[2]) < 0)
        fail_at(p, at, "unknown escape in a string; write a backslash as \\\\");
    text_putc(out, (char)(16 * hex_digit(at[1]) + hex_digit(at[2])));
    return at + 3;
}

Span parse_string(Parser *p)
{
    const Span raw = skip_string(p);
    Text text = {.ctx = p->ctx};
    for (const char *at = raw.bytes; at < raw.bytes + raw.length;) {
        if (*at == '\\') {
            at = unescape(p, at, &text);
            continue;
        }
        const char *run = at;
        for (; *at != '\\' && *at != '"'; at += character_length(at))
            check_character(p, at);
        text_append(&text, run, (size_t)(at - run));
    }
    const Span string = {intern_bytes(p->ctx, text.bytes, text.length), text.length};
    text_free(&text);
    return string;
}

const char *parse_word_or_string(Parser *p)
{
    const char *at = p->at;
    if (*at != '"')
        return parse_word(p);
    const Span name = parse_string(p);
    if (!name.length || strlen(name.bytes) != name.length)
        fail_at(p, at, "a name cannot be empty or hold a zero byte");
    return name.bytes;
}

void skip_brackets(Parser *p)
{
    int64_t depth = 0;
    do {
        const char *at = p->at + strcspn(p->at, "<([{}])>\"/");
        p->at = skip_trivia(p, at);
        if (p->at != at)
            continue;
        if (*at == '\0')
            fail_expecting(p, "a closing bracket");
        if (*at == '"') {
            skip_string(p);
            continue;
        }
        const bool is_operator = *at == '>' && (at[-1] == '-' || (depth > 1 && at[1] == '='));
        if (*at != '/' && !is_operator)
            depth += strchr("<([{", *at) ? 1 : -1;
        advance_to(p, at + 1);
    } while (depth > 0);
}

const char *text_since(const Parser *p, const char *start)
{
    Text text = {.ctx = p->ctx};
    bool in_string = false;
    for (const char *at = start; at < p->token_end;) {
        const char *next = in_string ? at : skip_trivia(p, at);
        if (next != at) {
            text_putc(&text, ' ');
        } else {
            check_character(p, at);
            in_string ^= *at == '"';
            const bool escapes = in_string && *at == '\\' && (at[1] == '"' || at[1] == '\\');
            next += escapes ? 2 : character_length(at);
            text_append(&text, at, (size_t)(next - at));
        }
        at = next;
    }
    const char *string = intern_bytes(p->ctx, text.bytes, text.length);
    text_free(&text);
    return string;
}

static bool starts_exponent(const char *at)
{
    return (*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '+' || at[1] == '-')]);
}

/* number ::= `-`? (digits (`.` digits? exponent?)? | `0x` hex-digits) */
Number parse_number(Parser *p)
{
    Number number = {.at = p->at};
    number.is_negative = accept(p, "-");
    const char *at = p->at;
    if (!is_digit(*at))
        fail_expecting(p, "a number");
    number.is_hex = at[0] == '0' && at[1] == 'x' && hex_digit(at[2]) >= 0;
    const int base = number.is_hex ? 16 : 10;
    bool overflows = false;
    for (at += number.is_hex ? 2 : 0; hex_digit(*at) >= 0 && hex_digit(*at) < base; at++) {
        overflows |= __builtin_mul_overflow(number.magnitude, base, &number.magnitude);
        overflows |= __builtin_add_overflow(number.magnitude, hex_digit(*at), &number.magnitude);
    }
    number.is_float = !number.is_hex && *at == '.';
    if (number.is_float) {
        char *end;
        number.real = strtod(p->at, &end);
        at = end;
    } else if (!number.is_hex && starts_exponent(at)) {
        fail_at(p, at, "MLIR needs a decimal point before an exponent, as in 1.0e-5");
    } else if (overflows) {
        fail_at(p, number.at, "the integer does not fit in 64 bits");
    } else {
        number.real = (double)number.magnitude;
    }
    number.real = number.is_negative ? -number.real : number.real;
    advance_to(p, at);
    return number;
}

int64_t parse_integer(Parser *p)
{
    const Number number = parse_number(p);
    if (number.is_float || number.magnitude > (uint64_t)INT64_MAX + number.is_negative)
        fail_at(p, number.at, "expected an integer that fits in 64 bits");
    return (int64_t)(number.is_negative ? 0 - number.magnitude : number.magnitude);
}
