/* Attributes in MLIR text. Tensor constants are in constants.c. */
#include <string.h>

#include "import/elements.h"
#include "import/syntax.h"
#include "import/text/parser.h"

/* The name is consumed; parameters and a type may follow. */
static const Attr *finish_opaque_attr(Parser *p, const char *start)
{
    while (*p->at == '<' || *p->at == '[')
        skip_brackets(p);
    if (accept(p, ":"))
        parse_type(p);
    return opaque_attr(p->ctx, text_since(p, start));
}

/* number-attribute ::= number (`:` type)? */
static const Attr *parse_number_attr(Parser *p)
{
    const Number number = parse_number(p);
    Elem elem = number.is_float ? ELEM_F64 : ELEM_I64;
    if (accept(p, ":")) {
        const Type *type = parse_type(p);
        if (type->kind != TYPE_SCALAR)
            return opaque_attr(p->ctx, text_since(p, number.at));
        elem = type->elem;
    }
    const char *end = p->token_end;
    p->at = number.at;
    const uint64_t bits = parse_element_bits(p, elem);
    advance_to(p, end);
    return attr_scalar(p->ctx, elem, scalar_from_bits(elem, bits));
}

/* dense-array ::= `array` `<` type (`:` element (`,` element)*)? `>` */
static const Attr *parse_dense_array(Parser *p, const char *start)
{
    const char *parameters = p->at;
    expect(p, "<");
    const Type *type = parse_type(p);
    if (type->kind != TYPE_SCALAR || elem_is_float(type->elem)) {
        p->at = parameters;
        return finish_opaque_attr(p, start);
    }
    VEC(int64_t) ints = {0};
    for (bool more = accept(p, ":"); more; more = accept(p, ","))
        VEC_PUSH(p->ctx, &ints, scalar_from_bits(type->elem, parse_element_bits(p, type->elem)).i);
    expect(p, ">");
    return attr_ints(p->ctx, type->elem, ints.count, ints.items);
}

static const Attr *parse_array(Parser *p)
{
    VEC(const Attr *) items = {0};
    expect(p, "[");
    for (int i = 0; list_goes_on(p, i, "]"); i++)
        VEC_PUSH(p->ctx, &items, parse_attr_or_keyword(p));
    return attr_array(p->ctx, items.count, items.items);
}

void parse_entries(Parser *p, AttrList *attrs, const char *closer)
{
    for (int i = 0; list_goes_on(p, i, closer); i++) {
        const char *name = parse_word_or_string(p);
        const Attr *value = accept(p, "=") ? parse_attr_or_keyword(p) : attr_unit(p->ctx);
        VEC_PUSH(p->ctx, attrs, (NamedAttr){name, value});
    }
}

void parse_attr_entries(Parser *p, AttrList *attrs)
{
    expect(p, "{");
    parse_entries(p, attrs, "}");
}

static const Attr *parse_dict(Parser *p)
{
    const Loc loc = loc_at(p, p->at);
    AttrList attrs = {0};
    parse_attr_entries(p, &attrs);
    return reader_dict(p->reader, loc, NULL, attrs.count, attrs.items);
}

/* tosa-parameters ::= `<` (keyword | name `=` attribute (`,` name `=` attribute)*) `>`
 * NULL for any other form. */
static const Attr *accept_tosa_parameters(Parser *p, const char *name)
{
    const char *start = p->at;
    expect(p, "<");
    const char *first = p->at;
    const char *word = peek_word(p).length ? parse_word(p) : NULL;
    if (word && accept(p, ">"))
        return attr_enum(p->ctx, name, word);
    if (!word || *p->at != '=') {
        p->at = start;
        return NULL;
    }
    AttrList attrs = {0};
    p->at = first;
    parse_entries(p, &attrs, ">");
    /* The keyword `none` has been read as a type. */
    for (int i = 0; i < attrs.count; i++)
        if (attrs.items[i].value->kind == ATTR_TYPE && attrs.items[i].value->type->text)
            attrs.items[i].value = attr_enum(p->ctx, "", attrs.items[i].value->type->text);
    return reader_dict(p->reader, loc_at(p, start), name, attrs.count, attrs.items);
}

const Alias *use_alias(Parser *p, const char *name, const char *at)
{
    const Alias *alias = map_get(&p->aliases, name);
    if (!alias)
        fail_at(p, at, "alias %s is not defined", quoted_name(p->ctx, name));
    reader_expand(p->reader, loc_at(p, at), alias->expansion);
    return alias;
}

/* dialect-attribute ::= `#` alias | `#` dialect `.` name parameters? | `#` dialect parameters */
static const Attr *parse_dialect_attr(Parser *p)
{
    const char *start = p->at;
    const char *name = parse_sigil_name(p, '#');
    if (*p->at != '<' && !strchr(name, '.')) {
        const Alias *alias = use_alias(p, name, start);
        return alias->attr ? alias->attr : origin_attr(p->ctx, alias->origin);
    }
    const Attr *attr = NULL;
    if (*p->at == '<' && has_prefix(name, "#tosa."))
        attr = accept_tosa_parameters(p, name + 1);
    return attr ? attr : finish_opaque_attr(p, start);
}

const char *parse_symbol_name(Parser *p)
{
    if (p->at[0] == '@' && p->at[1] == '"') {
        p->at++;
        return parse_word_or_string(p);
    }
    return intern(p->ctx, parse_sigil_name(p, '@') + 1);
}

/* symbol ::= `@` name (`::` `@` name)* */
static const Attr *parse_symbol(Parser *p)
{
    const char *start = p->at;
    const char *name = parse_symbol_name(p);
    if (!accept(p, "::"))
        return attr_symbol(p->ctx, name);
    do
        parse_symbol_name(p);
    while (accept(p, "::"));
    return opaque_attr(p->ctx, text_since(p, start));
}

static const Attr *parse_string_attr(Parser *p)
{
    const Span string = parse_string(p);
    if (accept(p, ":"))
        parse_type(p);
    return attr_bytes(p->ctx, ATTR_STRING, string.bytes, string.length);
}

/* LLVM 13 to 15 print an elided constant as opaque<"dialect", "0xDEADBEEF"> : type. */
static const Attr *parse_opaque_elements(Parser *p)
{
    skip_brackets(p);
    expect(p, ":");
    const Loc loc = loc_at(p, p->at);
    const Type *type = parse_type(p);
    check_constant_type(p->ctx, loc, type);
    return attr_dense(p->ctx, type, NULL);
}

/* NULL if no attribute starts with the next word. */
static const Attr *accept_named_attr(Parser *p)
{
    static const char *const carried_along[] = {"affine_map", "affine_set", "distinct", "sparse",
                                                "strided"};
    const Span word = peek_word(p);
    if (span_is(word, "dense"))
        return parse_dense(p);
    if (span_is(word, "dense_resource"))
        return parse_dense_resource(p);
    if (span_is(word, "loc"))
        return origin_attr(p->ctx, parse_location(p));
    if (accept_word(p, "array"))
        return parse_dense_array(p, word.bytes);
    if (accept_word(p, "true") || accept_word(p, "false"))
        return attr_bool(p->ctx, span_is(word, "true"));
    if (accept_word(p, "unit"))
        return attr_unit(p->ctx);
    if (accept_word(p, "opaque"))
        return parse_opaque_elements(p);
    for (int i = 0; i < COUNT_OF(carried_along); i++)
        if (accept_word(p, carried_along[i]))
            return finish_opaque_attr(p, word.bytes);
    return type_is_next(p) ? attr_type(p->ctx, parse_type(p)) : NULL;
}

static const Attr *accept_attr(Parser *p)
{
    const Attr *attr;
    reader_enter(p->reader, loc_at(p, p->at));
    switch (*p->at) {
    case '"': attr = parse_string_attr(p); break;
    case '@': attr = parse_symbol(p); break;
    case '#': attr = parse_dialect_attr(p); break;
    case '[': attr = parse_array(p); break;
    case '{': attr = parse_dict(p); break;
    default: attr = *p->at == '-' || is_digit(*p->at) ? parse_number_attr(p) : accept_named_attr(p);
    }
    reader_leave(p->reader);
    return attr;
}

const Attr *parse_attr(Parser *p)
{
    const Attr *attr = accept_attr(p);
    if (!attr)
        fail_expecting(p, "an attribute");
    return attr;
}

const Attr *parse_attr_or_keyword(Parser *p)
{
    if (!peek_word(p).length)
        return parse_attr(p);
    const Attr *attr = accept_attr(p);
    return attr ? attr : attr_enum(p->ctx, "", parse_word(p));
}
