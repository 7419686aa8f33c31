/* Types in MLIR text. */
#include <stdlib.h>
#include <string.h>

#include "import/syntax.h"
#include "import/text/parser.h"

static bool is_scalar_name(Span word)
{
    static const char *const prefixes[] = {"i", "f", "ui", "si", "bf", "tf"};
    for (int i = 0; i < COUNT_OF(prefixes); i++) {
        const size_t length = strlen(prefixes[i]);
        if (word.length > length && memcmp(word.bytes, prefixes[i], length) == 0 &&
            is_digit(word.bytes[length]))
            return true;
    }
    return span_is(word, "index") || span_is(word, "none");
}

static bool is_opaque_name(Span word)
{
    return span_is(word, "vector") || span_is(word, "complex") || span_is(word, "tuple");
}

bool type_is_next(const Parser *p)
{
    const Span word = peek_word(p);
    return *p->at == '(' || *p->at == '!' || span_is(word, "tensor") || span_is(word, "memref") ||
           is_scalar_name(word) || is_opaque_name(word);
}

/* The name is consumed; parameters may follow. */
static const Type *finish_opaque_type(Parser *p, const char *start)
{
    if (*p->at == '<')
        skip_brackets(p);
    return opaque_type(p->ctx, text_since(p, start));
}

/* parse_number() would not do, since it reads the `0x4` of `0x4xf32` as hexadecimal. */
static int64_t parse_extent(Parser *p)
{
    if (accept(p, "?"))
        return DYNAMIC;
    int64_t extent = 0;
    const char *at = p->at;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(extent, 10, &extent) ||
            __builtin_add_overflow(extent, *at - '0', &extent))
            fail_at(p, p->at, "the dimension's size is above the limit of 2^63 - 1");
    advance_to(p, at);
    return extent;
}

/* shaped-type ::= (`tensor` | `memref`) `<` (`*x` | (extent `x`)*) type (`,` attribute)* `>` */
static const Type *parse_shaped_type(Parser *p, const char *start, TypeKind kind)
{
    int64_t dims[MAX_RANK];
    int64_t rank = 0;
    expect(p, "<");
    if (accept(p, "*")) {
        rank = UNRANKED;
        expect(p, "x");
    }
    for (; rank != UNRANKED && (is_digit(*p->at) || *p->at == '?'); rank++) {
        const int64_t extent = parse_extent(p);
        if (rank < MAX_RANK)
            dims[rank] = extent;
        expect(p, "x");
    }
    const Type *element = parse_type(p);
    if (*p->at == ',')
        fail_at(p, p->at, "a type with an encoding or a layout has no meaning in TOSA");
    expect(p, ">");
    return reader_shaped_type(p->reader, loc_at(p, start), kind, element, rank, dims);
}

/* storage ::= (`i` | `u`) bits (`<` min `:` max `>`)? */
static bool accept_quant_storage(Parser *p, UniformQuant *quant)
{
    const Span word = peek_word(p);
    const size_t prefix = strspn(word.bytes, "siu");
    if (!prefix || !is_digit(word.bytes[prefix]))
        return false;
    const long bits = strtol(word.bytes + prefix, NULL, 10);
    if (bits < 1 || bits > 63)
        return false;
    quant->is_signed = word.bytes[0] != 'u';
    quant->bits = (int)bits;
    quant_set_full_range(quant);
    parse_word(p);
    if (accept(p, "<")) {
        quant->min = parse_integer(p);
        expect(p, ":");
        quant->max = parse_integer(p);
        expect(p, ">");
    }
    return true;
}

static double parse_scale(Parser *p)
{
    const Number number = parse_number(p);
    if (number.is_hex)
        fail_at(p, number.at, "a quantization scale must be a finite decimal number");
    return number.real;
}

/* uniform ::= `<` storage `:` type (`,` scale | `:` axis `,` `{` scale (`,` scale)* `}`) `>`
 * scale ::= float (`:` zero-point)?
 * NULL for the other forms: storage in floats, and scales by block. */
static const Type *parse_uniform_parameters(Parser *p)
{
    UniformQuant quant = {.axis = -1};
    expect(p, "<");
    if (!accept_quant_storage(p, &quant))
        return NULL;
    expect(p, ":");
    quant.expressed_type = parse_word(p);
    const bool per_axis = accept(p, ":");
    if (per_axis && !is_digit(*p->at))
        return NULL;
    if (per_axis)
        quant.axis = parse_integer(p);
    expect(p, ",");
    if (per_axis)
        expect(p, "{");
    VEC(double) scales = {0};
    VEC(int64_t) zero_points = {0};
    do {
        VEC_PUSH(p->ctx, &scales, parse_scale(p));
        VEC_PUSH(p->ctx, &zero_points, accept(p, ":") ? parse_integer(p) : 0);
    } while (per_axis && list_goes_on(p, 1, "}"));
    expect(p, ">");
    quant.count = scales.count;
    quant.scales = scales.items;
    quant.zero_points = zero_points.items;
    return quant_element_type(p->ctx, &quant);
}

/* A model repeats such a type, with thousands of scales, at every use. So each text is parsed
 * only once. */
static const Type *parse_quant_type(Parser *p, const char *start)
{
    const char *parameters = p->at;
    skip_brackets(p);
    const char *end = p->token_end;
    const char *key = intern_bytes(p->ctx, parameters, (size_t)(end - parameters));
    const Type *type = map_get(&p->quant_types, key);
    if (type)
        return type;
    p->at = parameters;
    type = parse_uniform_parameters(p);
    advance_to(p, end);
    if (!type)
        type = opaque_type(p->ctx, text_since(p, start));
    map_put(p->ctx, &p->quant_types, key, type);
    return type;
}

/* any ::= `<` storage (`:` type)? `>`, which has no scale */
static const Type *parse_any_quant_type(Parser *p, const char *start)
{
    Parser inside = *p;
    UniformQuant quant = {0};
    const Type *opaque = finish_opaque_type(p, start);
    expect(&inside, "<");
    if (!accept_quant_storage(&inside, &quant))
        return opaque;
    return quant_stored_type(p->ctx, &quant, (Quant){.text = opaque->text});
}

/* dialect-type ::= `!` alias | `!` dialect `.` name parameters? | `!` dialect parameters */
static const Type *parse_dialect_type(Parser *p)
{
    const char *start = p->at;
    const char *name = parse_sigil_name(p, '!');
    const bool has_parameters = *p->at == '<';
    if (!has_parameters && !strchr(name, '.'))
        return use_alias(p, name, start)->type;
    if (has_parameters && strcmp(name, "!quant.uniform") == 0)
        return parse_quant_type(p, start);
    if (has_parameters && strcmp(name, "!quant.any") == 0)
        return parse_any_quant_type(p, start);
    if (strcmp(name, "!tosa.block_scaled") == 0 || strcmp(name, "!tosa.mxint8") == 0)
        refuse_block_scaling(p->ctx, loc_at(p, start), name);
    if (strcmp(name, "!tosa.shape") != 0)
        return finish_opaque_type(p, start);
    expect(p, "<");
    const int64_t length = parse_integer(p);
    if (length < 0 || length > INT32_MAX)
        fail_at(p, start,
                "invalid rank (must be >= 0): the length of a shape is from 0 to 2^31 - 1");
    expect(p, ">");
    return type_shape(p->ctx, length);
}

static const Type *parse_named_type(Parser *p)
{
    const Span word = peek_word(p);
    if (accept_word(p, "tensor"))
        return parse_shaped_type(p, word.bytes, TYPE_TENSOR);
    if (accept_word(p, "memref"))
        return parse_shaped_type(p, word.bytes, TYPE_BUFFER);
    const bool is_scalar = is_scalar_name(word);
    if (!is_scalar && !is_opaque_name(word))
        fail_expecting(p, "a type");
    advance_to(p, word.bytes + word.length);
    return is_scalar ? named_type(p->ctx, word.bytes, word.length)
                     : finish_opaque_type(p, word.bytes);
}

const Type *parse_type(Parser *p)
{
    const Type *type;
    reader_enter(p->reader, loc_at(p, p->at));
    if (*p->at == '(')
        type = parse_function_type(p);
    else
        type = *p->at == '!' ? parse_dialect_type(p) : parse_named_type(p);
    reader_leave(p->reader);
    return type;
}

void parse_types(Parser *p, TypeList *types)
{
    do
        VEC_PUSH(p->ctx, types, parse_type(p));
    while (accept(p, ","));
}

static void parse_parenthesized_types(Parser *p, TypeList *types)
{
    expect(p, "(");
    for (int i = 0; list_goes_on(p, i, ")"); i++)
        VEC_PUSH(p->ctx, types, parse_type(p));
}

void parse_result_types(Parser *p, TypeList *types)
{
    if (*p->at == '(')
        parse_parenthesized_types(p, types);
    else
        VEC_PUSH(p->ctx, types, parse_type(p));
}

/* function-type ::= `(` types? `)` `->` (type | `(` types? `)`) */
const Type *parse_function_type(Parser *p)
{
    TypeList types = {0};
    parse_parenthesized_types(p, &types);
    const int input_count = types.count;
    expect(p, "->");
    parse_result_types(p, &types);
    return type_function(p->ctx, input_count, types.items, types.count - input_count,
                         types.count ? types.items + input_count : NULL);
}
