/* Ops of other dialects, which tosa2c carries along and cannot compile. Their generic form is
 * read like any other op's. A custom form has a grammar that only its dialect knows. It is kept
 * as text, with holes for its operands, if it fits on one line and refers to nothing but values. */
#include <string.h>

#include "import/syntax.h"
#include "import/text/parser.h"
#include "ir/print.h"

/* The properties are the text before each operand, and after the last. */
static void print_as_written(Printer *printer, const Op *op)
{
    const char *const *pieces = op->properties;
    for (int i = 0; i <= op->operand_count; i++) {
        text_puts(printer_text(printer), pieces[i]);
        if (i < op->operand_count)
            print_value(printer, op_operand(op, i));
    }
}

/* NULL if there is none before `end`. */
static const char *next_line_end(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at < end ? at : NULL;
}

/* The name of the op that starts the line, if it looks like one; else NULL. */
static const char *op_name_on_line(Parser *p, const char *line)
{
    p->at = line + strspn(line, " \t");
    if (*p->at == '%') {
        p->at += strcspn(p->at, "=\r\n");
        p->at += strspn(p->at, "= \t");
    }
    p->at += *p->at == '"';
    const Span word = peek_word(p);
    const char *after = word.bytes + word.length + (word.bytes[word.length] == '"');
    const char next = after[strspn(after, " \t")];
    if (!memchr(word.bytes, '.', word.length) || next == '=' || next == ':')
        return NULL;
    return intern_bytes(p->ctx, word.bytes, word.length);
}

/* Parsing cannot go on, so the other unknown ops are found line by line. */
static _Noreturn void refuse_unknown_op(Parser *p, const char *name, const char *at)
{
    VEC(const char *) names = {0};
    VEC_PUSH(p->ctx, &names, name);
    for (const char *line = p->begin; (line = next_line_end(line, p->end));) {
        const char *other = op_name_on_line(p, ++line);
        if (other && !reader_op_def(p->reader, other))
            VEC_PUSH(p->ctx, &names, other);
    }
    refuse_unknown_ops(p->ctx, loc_at(p, at), names.count, names.items);
}

const OpDef *foreign_op_def(Parser *p, const char *name, const char *at)
{
    const bool is_generic = *at == '"';
    if (p->at == p->end)
        fail_expecting(p, "the rest of the op");
    if (!is_generic && !strchr(name, '.')) {
        p->at = at;
        fail_expecting(p, "an op of TOSA in MLIR's syntax");
    }
    if (is_tosa_name(name) || has_prefix(name, "loop."))
        refuse_unknown_op(p, name, at);
    const OpDef def = {name, FAMILY_FOREIGN, .print = is_generic ? NULL : print_as_written};
    return COPY_ARRAY(p->ctx, OpDef, &def, 1);
}

static bool starts_line(const Parser *p)
{
    return p->at == p->end || next_line_end(p->token_end, p->at);
}

/* Skips a token, and returns whether it can be kept as text. A symbol or an alias cannot,
 * because it would be printed without its definition. */
static bool skip_plain_token(Parser *p)
{
    const char first = *p->at;
    if (first == '#' || first == '!')
        return strchr(parse_sigil_name(p, first), '.') || *p->at == '<';
    if (first == '"')
        skip_string(p);
    else
        advance_to(p, p->at + (peek_word(p).length ? peek_word(p).length : 1));
    return first != '@' && first != '^' && first > 0;
}

static bool op_or_end_is_next(const Parser *p)
{
    const Span word = peek_word(p);
    return p->at == p->end || span_is(word, "loc") || strchr("%\"}", *p->at) ||
           memchr(word.bytes, '.', word.length) ||
           reader_op_def(p->reader, intern_bytes(p->ctx, word.bytes, word.length));
}

const Type *unstated_type(const Parser *p)
{
    return opaque_type(p->ctx, "!tosa2c.unstated");
}

void parse_foreign_form(Parser *p, OpState *state, int64_t result_count)
{
    VEC(const char *) pieces = {0};
    const char *start = p->token_end;
    int depth = 0;
    bool is_plain = result_count <= MAX_OPS;
    while (is_plain && !starts_line(p) &&
           (depth || (*p->at != '}' && !span_is(peek_word(p), "loc")))) {
        depth += (*p->at == '{') - (*p->at == '}');
        if (*p->at != '%') {
            is_plain = skip_plain_token(p);
        } else if ((is_plain = operand_is_next(p))) {
            p->token_end = p->at;
            VEC_PUSH(p->ctx, &pieces, text_since(p, start));
            VEC_PUSH(p->ctx, &state->operands, parse_operand(p));
            start = p->token_end;
        }
    }
    if (!is_plain || depth || !op_or_end_is_next(p))
        refuse_unknown_op(p, state->def->name, state->at);
    VEC_PUSH(p->ctx, &pieces, text_since(p, start));
    state->properties = pieces.items;
    for (int64_t i = 0; i < result_count; i++)
        VEC_PUSH(p->ctx, &state->result_types, unstated_type(p));
}
