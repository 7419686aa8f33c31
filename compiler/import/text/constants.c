/* Tensor constants in MLIR text: lists of numbers, hex strings and resources. */
#include <inttypes.h>
#include <string.h>

#include "import/elements.h"
#include "import/syntax.h"
#include "import/text/parser.h"
#include "ir/collector.h"
#include "support/pages.h"

enum {
    /* A long hex string is decoded over its own digits, to save memory. This many digits stay
     * intact at each end, since a diagnostic may quote them. */
    DIGITS_KEPT = 256,
    HEX_BLOCK = 64,
    /* A resource starts with its alignment, which is no part of the data. */
    RESOURCE_HEADER = 4
};

static uint64_t float_bits(const Parser *p, Number number, Elem elem)
{
    if (number.is_hex) {
        if (number.is_negative || number.magnitude > UINT64_MAX >> (64 - elem_bits(elem)))
            fail_at(p, number.at, "this is not the bit pattern of an %s", elem_name(elem));
        return number.magnitude;
    }
    union {
        uint64_t bits;
        double f64;
        float f32;
        uint16_t half;
    } storage = {0};
    elem_store(elem, &storage, 0, (Scalar){.f = number.real});
    return storage.bits;
}

/* A signless integer may be written as signed or as unsigned. */
static uint64_t integer_bits(const Parser *p, Number number, Elem elem)
{
    if (number.is_float)
        fail_at(p, number.at,
                "expected integer elements, but parsed floating-point; the type is %s",
                elem_name(elem));
    const uint64_t all_ones = UINT64_MAX >> (64 - elem_bits(elem));
    const uint64_t most_negative = elem_is_unsigned(elem) ? 0 : all_ones / 2 + 1;
    if (number.magnitude > (number.is_negative ? most_negative : all_ones))
        fail_at(p, number.at, "%s%" PRIu64 " does not fit in %s", number.is_negative ? "-" : "",
                number.magnitude, elem_name(elem));
    const uint64_t bits = number.is_negative ? 0 - number.magnitude : number.magnitude;
    return (uint64_t)scalar_from_bits(elem, bits).i;
}

/* Returns the element's bits as they lie in memory, in the low bytes. */
uint64_t parse_element_bits(Parser *p, Elem elem)
{
    if (elem == ELEM_I1 && accept_word(p, "true"))
        return 1;
    if (elem == ELEM_I1 && accept_word(p, "false"))
        return 0;
    const Number number = parse_number(p);
    return elem_is_float(elem) ? float_bits(p, number, elem) : integer_bits(p, number, elem);
}

/* Without a branch or a table, so that the C compiler can vectorise it. */
static bool decode_hex_block(uint8_t *restrict out, const uint8_t *restrict digits)
{
    uint8_t nibbles[2 * HEX_BLOCK];
    uint8_t invalid = 0;
    for (int i = 0; i < 2 * HEX_BLOCK; i++) {
        const uint8_t decimal = (uint8_t)(digits[i] - '0');
        const uint8_t letter = (uint8_t)((digits[i] | ('a' - 'A')) - 'a');
        invalid |= (uint8_t)((decimal > 9) & (letter > 5));
        nibbles[i] = decimal > 9 ? (uint8_t)(letter + 10) : decimal;
    }
    for (size_t i = 0; i < HEX_BLOCK; i++)
        out[i] = (uint8_t)(nibbles[2 * i] << 4 | nibbles[2 * i + 1]);
    return !invalid;
}

/* `out` may overlap the digits if it does not lie after them. */
static void decode_hex(const Parser *p, uint8_t *out, const char *digits, size_t count)
{
    uint8_t block[HEX_BLOCK];
    for (; count >= HEX_BLOCK && decode_hex_block(block, (const uint8_t *)digits);
         count -= HEX_BLOCK, out += HEX_BLOCK, digits += 2 * sizeof block)
        memcpy(out, block, sizeof block);
    for (; count; count--, digits += 2) {
        const int high = hex_digit(digits[0]);
        const int low = hex_digit(digits[1]);
        if (high < 0 || low < 0)
            fail_at(p, digits + (high >= 0), "expected a hex digit");
        *out++ = (uint8_t)(high << 4 | low);
    }
}

/* Decodes a string "0x..." without its first `skipped` bytes. The result is aligned for any
 * element. */
static Span hex_string_bytes(const Parser *p, Span string, size_t skipped)
{
    const size_t prefix = strlen("0x") + 2 * skipped;
    if (string.length < prefix || string.length % 2 || memcmp(string.bytes, "0x", 2) != 0)
        fail_at(p, string.bytes, "expected \"0x\" and two hex digits for each byte");
    const char *digits = string.bytes + prefix;
    const size_t count = (string.length - prefix) / 2;
    Source *source = p->reader->source;
    if (count < MIN_RELEASED_BYTES) {
        uint8_t *bytes = arena_alloc(p->ctx, count, 1);
        decode_hex(p, bytes, digits, count);
        return (Span){(const char *)bytes, count};
    }
    const Loc loc = loc_at(p, digits);
    /* Indexes the lines now, before a decoded byte can look like a line break. */
    loc_line(p->ctx, loc);
    uint8_t *bytes = (uint8_t *)source->storage + loc.offset + DIGITS_KEPT;
    bytes -= (uintptr_t)bytes % sizeof(int64_t);
    uint8_t head[DIGITS_KEPT];
    decode_hex(p, head, digits, sizeof head);
    decode_hex(p, bytes + sizeof head, digits + 2 * sizeof head, count - sizeof head);
    memcpy(bytes, head, sizeof head);
    release_pages(bytes + count, count - 2 * sizeof head);
    return (Span){(const char *)bytes, count};
}

/* list ::= `[` (element (`,` element)* | list (`,` list)*)? `]`; returns the end of the data. */
static char *parse_list(Parser *p, const Type *type, int axis, char *data)
{
    if (axis == type->rank) {
        const uint64_t bits = parse_element_bits(p, type->elem);
        const size_t size = (size_t)elem_bytes(type->elem);
        return (char *)memcpy(data, &bits, size) + size;
    }
    const char *start = p->at;
    const int64_t extent = type->dims[axis];
    int64_t count = 0;
    expect(p, "[");
    for (; list_goes_on(p, count > 0, "]"); count++) {
        if (count == extent)
            fail_at(p, p->at, "the list has more than the %" PRId64 " items of dimension %d",
                    extent, axis);
        data = parse_list(p, type, axis + 1, data);
    }
    if (count != extent)
        fail_at(p, start,
                "inferred shape of elements literal does not match type: the list has %" PRId64
                " items, but dimension %d has size %" PRId64,
                count, axis, extent);
    return data;
}

/* `length` is that of the literal, which bounds how many elements it can list. */
static const Attr *parse_elements(Parser *p, const Type *type, size_t length)
{
    const Loc loc = loc_at(p, p->at);
    const int64_t count = type_count(type);
    if (*p->at == '"') {
        const Span bytes = hex_string_bytes(p, skip_string(p), 0);
        return elements_from_bytes(p->reader, loc, type,
                                   p->booleans_in_bits ? PACKING_DENSE_BITS : PACKING_DENSE,
                                   bytes.bytes, bytes.length);
    }
    if (*p->at == '>' && count == 0)
        return attr_dense(p->ctx, type, NEW(p->ctx, int64_t));
    if (*p->at != '[') {
        const uint64_t bits = parse_element_bits(p, type->elem);
        return splat_from_bytes(p->ctx, type, COPY_ARRAY(p->ctx, uint64_t, &bits, 1));
    }
    char *data = arena_alloc(p->ctx, (uint64_t)count < length ? (size_t)count : length,
                             (size_t)elem_bytes(type->elem));
    parse_list(p, type, 0, data);
    return attr_dense_collected(p->ctx, type, data);
}

static const Type *parse_constant_type(Parser *p)
{
    expect(p, ":");
    const Loc loc = loc_at(p, p->at);
    const Type *type = parse_type(p);
    if (type->elem)
        check_constant_type(p->ctx, loc, type);
    return type;
}

/* dense ::= `dense` `<` (element | list | hex-string)? `>` `:` type
 * The type comes last but gives the literal its meaning, so it is read first. */
const Attr *parse_dense(Parser *p)
{
    const char *start = p->at;
    expect_word(p, "dense");
    const char *literal = p->at;
    if (*literal != '<')
        fail_expecting(p, "'<'");
    skip_brackets(p);
    const Type *type = parse_constant_type(p);
    if (!type->elem)
        return opaque_attr(p->ctx, text_since(p, start));
    const char *end = p->token_end;
    advance_to(p, literal + 1);
    const Attr *dense = parse_elements(p, type, (size_t)(end - literal));
    expect(p, ">");
    advance_to(p, end);
    return dense;
}

/* dense-resource ::= `dense_resource` `<` name `>` `:` type */
const Attr *parse_dense_resource(Parser *p)
{
    const char *start = p->at;
    expect_word(p, "dense_resource");
    expect(p, "<");
    const char *name = parse_word_or_string(p);
    expect(p, ">");
    const Type *type = parse_constant_type(p);
    if (!type->elem)
        return opaque_attr(p->ctx, text_since(p, start));
    Attr *dense = COPY_ARRAY(p->ctx, Attr, attr_dense(p->ctx, type, NULL), 1);
    VEC_PUSH(p->ctx, &p->pending_resources, (Pending){.name = name, .at = start, .attr = dense});
    return dense;
}

static const char *parse_key(Parser *p)
{
    const char *key = parse_word_or_string(p);
    expect(p, ":");
    return key;
}

static void parse_resource_group(Parser *p, bool is_builtin)
{
    expect(p, "{");
    for (int i = 0; list_goes_on(p, i, "}"); i++) {
        const char *name = parse_key(p);
        if (is_builtin) {
            const Span bytes = hex_string_bytes(p, skip_string(p), RESOURCE_HEADER);
            map_put(p->ctx, &p->resources, name, COPY_ARRAY(p->ctx, Span, &bytes, 1));
        } else if (!accept_word(p, "true") && !accept_word(p, "false")) {
            skip_string(p);
        }
    }
}

/* metadata ::= `{-#` (section `:` `{` (group `:` `{` (name `:` value),* `}`),* `}`),* `#-}` */
void parse_file_metadata(Parser *p)
{
    expect(p, "{-#");
    for (int section = 0; list_goes_on(p, section, "#-}"); section++) {
        const bool of_dialects = strcmp(parse_key(p), "dialect_resources") == 0;
        expect(p, "{");
        for (int group = 0; list_goes_on(p, group, "}"); group++)
            parse_resource_group(p, strcmp(parse_key(p), "builtin") == 0 && of_dialects);
    }
}

/* A resource that the file does not define stays without data, as an elided one. */
void resolve_resources(Parser *p)
{
    for (int i = 0; i < p->pending_resources.count; i++) {
        const Pending *use = &p->pending_resources.items[i];
        const Span *bytes = map_get(&p->resources, use->name);
        if (bytes)
            *use->attr = *elements_from_bytes(p->reader, loc_at(p, use->at), use->attr->type,
                                              PACKING_RESOURCE, bytes->bytes, bytes->length);
    }
}
