#include "support/diagnostic.h"

#include <string.h>

#include "support/saved_text.h"
#include "support/text.h"

enum { EXCERPT_BYTES = 200 };

static const char *find_byte(const char *from, const char *end, char byte)
{
    const char *found = memchr(from, byte, (size_t)(end - from));
    return found ? found : end;
}

/* A line ends in LF, CRLF or CR. */
static void index_lines(Context *ctx, Source *source)
{
    Source indexed = *source;
    const char *end = source->bytes + source->length;
    const char *lf = find_byte(source->bytes, end, '\n');
    const char *cr = find_byte(source->bytes, end, '\r');
    VEC_PUSH(ctx, &indexed.line_offsets, 0);
    while (lf < end || cr < end) {
        const char *next = (lf < cr || (cr + 1 == lf && lf < end) ? lf : cr) + 1;
        VEC_PUSH(ctx, &indexed.line_offsets, (size_t)(next - source->bytes));
        lf = lf < next ? find_byte(next, end, '\n') : lf;
        cr = cr < next ? find_byte(next, end, '\r') : cr;
    }
    *source = indexed;
}

int loc_line(Context *ctx, Loc loc)
{
    if (!loc.source || loc.source->is_binary)
        return 0;
    if (!loc.source->line_offsets.count)
        index_lines(ctx, loc.source);
    int first = 0;
    int last = loc.source->line_offsets.count;
    while (last - first > 1) {
        const int middle = first + (last - first) / 2;
        if (loc.source->line_offsets.items[middle] <= loc.offset)
            first = middle;
        else
            last = middle;
    }
    return first + 1;
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Control characters become spaces, so that a model cannot drive the user's terminal. A byte
 * that is not UTF-8 becomes a question mark, so that a program can decode the message. */
static void quote_line(Diagnostic *diagnostic, Text *excerpt, Loc loc, size_t line_start)
{
    const char *bytes = loc.source->bytes;
    size_t at = line_start;
    if (loc.offset - line_start > EXCERPT_BYTES / 2) {
        for (at = loc.offset - EXCERPT_BYTES / 2;
             at < loc.offset && continues_character(bytes[at]);)
            at++;
        text_puts(excerpt, "...");
    }
    diagnostic->excerpt_column = (int)(excerpt->length + loc.offset - at) + 1;
    for (; at < loc.source->length && bytes[at] != '\n' && bytes[at] != '\r';) {
        if (excerpt->length >= EXCERPT_BYTES) {
            text_puts(excerpt, "...");
            break;
        }
        const size_t length = (size_t)character_length(bytes + at);
        if (length && (unsigned char)bytes[at] >= ' ')
            text_append(excerpt, bytes + at, length);
        else
            text_putc(excerpt, length ? ' ' : '?');
        at += length ? length : 1;
    }
    diagnostic->excerpt = text_string(excerpt);
}

void diag_deliver(Context *ctx, const Diagnostic *diagnostic)
{
    ctx->error_count += diagnostic->severity == SEVERITY_ERROR;
    if (ctx->handler)
        ctx->handler(diagnostic, ctx->handler_user);
}

void diag_report(Context *ctx, Severity severity, Loc loc, const char *prefix, const char *format,
                 va_list arguments)
{
    Text message = {.ctx = ctx};
    Text excerpt = {.ctx = ctx};
    text_puts(&message, prefix);
    text_vprintf(&message, format, arguments);
    Diagnostic diagnostic = {
        .severity = severity,
        .message = text_string(&message),
        .file = loc.source ? loc.source->name : NULL,
        .line = loc_line(ctx, loc),
        .offset = loc.offset,
        .layer = loc.origin ? loc.origin->layer : NULL,
    };
    if (loc.source && diagnostic.line) {
        const size_t line_start = loc.source->line_offsets.items[diagnostic.line - 1];
        diagnostic.column = (int)(loc.offset - line_start) + 1;
        quote_line(&diagnostic, &excerpt, loc, line_start);
    }
    diag_deliver(ctx, &diagnostic);
    text_free(&excerpt);
    text_free(&message);
}

void diag_error(Context *ctx, Loc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_ERROR, loc, "", format, arguments);
    va_end(arguments);
}

void diag_warning(Context *ctx, Loc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_WARNING, loc, "", format, arguments);
    va_end(arguments);
}

void diag_note(Context *ctx, Loc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_NOTE, loc, "", format, arguments);
    va_end(arguments);
}

void diag_fatal(Context *ctx, Loc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_ERROR, loc, "", format, arguments);
    va_end(arguments);
    context_escape(ctx);
}
