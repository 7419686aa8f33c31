/* Types and attributes as text. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/print.h"

enum { MOST_DECIMAL_ELEMENTS = 100 }; /* MLIR prints longer constants in hexadecimal too */

static void put_hex_byte(char *to, unsigned char byte)
{
    static const char digits[] = "0123456789ABCDEF";
    to[0] = digits[byte >> 4];
    to[1] = digits[byte & 15];
}

/* Written by hand because most of a module's text is numbers, and printf() is several times
 * slower. */
void print_integer(Text *out, int64_t value)
{
    char digits[24];
    char *first = digits + sizeof digits;
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        *--first = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        *--first = '-';
    text_append(out, first, (size_t)(digits + sizeof digits - first));
}

void print_quoted(Text *out, const char *bytes, size_t length)
{
    text_putc(out, '"');
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\\') {
            text_puts(out, "\\\\");
        } else if (byte < ' ' || byte > '~' || byte == '"') {
            text_putc(out, '\\');
            put_hex_byte(text_extend(out, 2), byte);
        } else {
            text_putc(out, (char)byte);
        }
    }
    text_putc(out, '"');
}

static bool is_identifier(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const char c = bytes[i];
        const bool may_start = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
        const bool may_follow = (c >= '0' && c <= '9') || c == '$' || c == '.';
        if (!may_start && !(may_follow && i > 0))
            return false;
    }
    return length > 0;
}

void print_identifier(Text *out, const char *bytes, size_t length)
{
    if (is_identifier(bytes, length))
        text_append(out, bytes, length);
    else
        print_quoted(out, bytes, length);
}

void print_symbol(Text *out, const Attr *name)
{
    text_putc(out, '@');
    print_identifier(out, name->string, (size_t)name->count);
}

static void print_element_type(Text *out, const Type *type)
{
    if (type->quant)
        text_puts(out, type->quant->text);
    else
        text_puts(out, type->elem == ELEM_NONE ? type->text : elem_name(type->elem));
}

static void print_shaped_type(Text *out, const char *opening, const Type *type)
{
    text_puts(out, opening);
    if (type->rank == UNRANKED)
        text_puts(out, "*x");
    for (int d = 0; d < type->rank; d++) {
        if (type->dims[d] == DYNAMIC)
            text_putc(out, '?');
        else
            print_integer(out, type->dims[d]);
        text_putc(out, 'x');
    }
    print_element_type(out, type);
    text_putc(out, '>');
}

static void print_type_tuple(Text *out, int count, const Type *const *types)
{
    text_putc(out, '(');
    for (int i = 0; i < count; i++) {
        text_puts(out, i ? ", " : "");
        print_type(out, types[i]);
    }
    text_putc(out, ')');
}

void print_result_types(Text *out, int count, const Type *const *types)
{
    if (count == 1 && types[0]->kind != TYPE_FUNCTION)
        print_type(out, types[0]);
    else
        print_type_tuple(out, count, types);
}

void print_type(Text *out, const Type *type)
{
    switch (type->kind) {
    case TYPE_SCALAR: print_element_type(out, type); break;
    case TYPE_TENSOR: print_shaped_type(out, "tensor<", type); break;
    case TYPE_BUFFER: print_shaped_type(out, "memref<", type); break;
    case TYPE_OPAQUE: text_puts(out, type->text); break;
    case TYPE_SHAPE:
        text_puts(out, "!tosa.shape<");
        print_integer(out, type->dims[0]);
        text_putc(out, '>');
        break;
    case TYPE_FUNCTION:
        print_type_tuple(out, type->input_count, type->inputs);
        text_puts(out, " -> ");
        print_result_types(out, type->result_count, type->results);
        break;
    }
}

const char *type_string(Context *ctx, const Type *type)
{
    Text text = {.ctx = ctx};
    print_type(&text, type);
    return text_finish(&text);
}

/* The element's bits, whatever the host's byte order. */
static uint64_t element_bits(Elem elem, const void *data, int64_t index)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits;
    const int size = elem_bytes(elem);
    memcpy(&bits, (const char *)data + index * size, (size_t)size);
    return size == 1 ? bits.u8 : size == 2 ? bits.u16 : size == 4 ? bits.u32 : bits.u64;
}

/* Prints seven digits if they read back exactly, and otherwise enough for any value. MLIR reads
 * a number as a float only if it has a decimal point. */
static void print_finite(Text *out, Elem elem, double value)
{
    const int precision = elem == ELEM_F64 ? 17 : 9;
    char digits[40];
    snprintf(digits, sizeof digits, "%.6e", value);
    if (elem_narrow(elem, (Scalar){.f = strtod(digits, NULL)}).f != value) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (!strchr(digits, '.'))
            snprintf(digits, sizeof digits, "%.*e", precision - 1, value);
    }
    text_puts(out, digits);
}

static void print_element(Text *out, Elem elem, const void *data, int64_t index)
{
    const Scalar value = elem_load(elem, data, index);
    if (elem == ELEM_I1)
        text_puts(out, value.i ? "true" : "false");
    else if (!elem_is_float(elem))
        print_integer(out, value.i);
    else if (isfinite(value.f))
        print_finite(out, elem, value.f);
    else
        text_printf(out, "0x%0*llX", 2 * elem_bytes(elem),
                    (unsigned long long)element_bits(elem, data, index));
}

void print_scalar(Text *out, Elem elem, Scalar value)
{
    Scalar storage;
    elem_store(elem, &storage, 0, value);
    print_element(out, elem, &storage, 0);
}

/* Returns the index of the first element that it did not print. */
static int64_t print_nested(Text *out, const Attr *dense, int dim, int64_t index)
{
    if (dim == dense->type->rank) {
        print_element(out, dense->type->elem, dense->data, index);
        return index + 1;
    }
    text_putc(out, '[');
    for (int64_t i = 0; i < dense->type->dims[dim]; i++) {
        text_puts(out, i ? ", " : "");
        index = print_nested(out, dense, dim + 1, index);
    }
    text_putc(out, ']');
    return index;
}

static void print_packed_bools(Text *out, const Attr *dense)
{
    for (int64_t first = 0; first < dense->count; first += 8) {
        unsigned byte = 0;
        for (int bit = 0; bit < 8 && first + bit < dense->count; bit++)
            byte |= (unsigned)dense_at(dense, first + bit).i << bit;
        put_hex_byte(text_extend(out, 2), (unsigned char)byte);
    }
}

static void print_little_endian(Text *out, const Attr *dense)
{
    const Elem elem = dense->type->elem;
    const int width = elem == ELEM_I48 ? 6 : elem_bytes(elem);
    const uint64_t mask = elem == ELEM_I4 ? 15 : UINT64_MAX;
    char *next = text_extend(out, 2 * (size_t)width * (size_t)dense->count);
    for (int64_t i = 0; i < dense->count; i++) {
        uint64_t bits = element_bits(elem, dense->data, i) & mask;
        for (int byte = 0; byte < width; byte++, bits >>= 8, next += 2)
            put_hex_byte(next, (unsigned char)bits);
    }
}

static void print_dense(Text *out, const Attr *dense, int64_t most_elements)
{
    const bool is_uniform = dense_is_uniform(dense);
    if (dense->count && !is_uniform && (!dense->data || dense->count > most_elements)) {
        text_puts(out, "dense_resource<__elided__");
    } else if (is_uniform) {
        text_puts(out, "dense<");
        print_element(out, dense->type->elem, dense->data, 0);
    } else if (dense->count > MOST_DECIMAL_ELEMENTS) {
        text_puts(out, "dense<\"0x");
        (dense->type->elem == ELEM_I1 ? print_packed_bools : print_little_endian)(out, dense);
        text_putc(out, '"');
    } else {
        text_puts(out, "dense<");
        if (dense->count)
            print_nested(out, dense, 0, 0);
    }
    text_puts(out, "> : ");
    print_type(out, dense->type);
}

static void print_typed_scalar(Text *out, const Attr *attr)
{
    print_scalar(out, attr->type->elem, attr->scalar);
    if (attr->type->elem != ELEM_I1) {
        text_puts(out, " : ");
        print_type(out, attr->type);
    }
}

static void print_ints(Text *out, const Attr *attr)
{
    text_puts(out, "array<");
    print_type(out, attr->type);
    for (int64_t i = 0; i < attr->count; i++) {
        text_puts(out, i ? ", " : ": ");
        print_scalar(out, attr->type->elem, (Scalar){.i = attr->ints[i]});
    }
    text_putc(out, '>');
}

/* Prints an item of an array or a parameter of a dialect's attribute. MLIR leaves out the type
 * of an i64 in the first, and of any integer in the second. */
static void print_item(Text *out, const Attr *item, bool any_integer, int64_t most_elements)
{
    if (item->kind == ATTR_SCALAR && !elem_is_float(item->type->elem) &&
        (any_integer || item->type->elem == ELEM_I64))
        print_scalar(out, item->type->elem, item->scalar);
    else
        print_attr_eliding(out, item, most_elements);
}

static void print_array(Text *out, const Attr *array, int64_t most_elements)
{
    text_putc(out, '[');
    for (int64_t i = 0; i < array->count; i++) {
        text_puts(out, i ? ", " : "");
        print_item(out, array->items[i], false, most_elements);
    }
    text_putc(out, ']');
}

/* MLIR reads the parameters of #tosa.target_env only in this order. */
static const NamedAttr *entry_to_print(const Attr *dict, int64_t position)
{
    static const char *const order[] = {"specification_version", "level", "profiles", "extensions"};
    if (!dict->dialect_name || strcmp(dict->dialect_name, "tosa.target_env") != 0 ||
        dict->count != COUNT_OF(order))
        return &dict->entries[position];
    for (int64_t i = 0; i < dict->count; i++)
        if (strcmp(dict->entries[i].name, order[position]) == 0)
            return &dict->entries[i];
    return &dict->entries[position];
}

static void print_dict(Text *out, const Attr *dict, int64_t most_elements)
{
    if (dict->dialect_name)
        text_printf(out, "#%s", dict->dialect_name);
    text_putc(out, dict->dialect_name ? '<' : '{');
    for (int64_t i = 0; i < dict->count; i++) {
        const NamedAttr *entry = entry_to_print(dict, i);
        text_puts(out, i ? ", " : "");
        print_identifier(out, entry->name, strlen(entry->name));
        if (entry->value->kind == ATTR_UNIT)
            continue;
        text_puts(out, " = ");
        if (dict->dialect_name)
            print_item(out, entry->value, true, most_elements);
        else
            print_attr_eliding(out, entry->value, most_elements);
    }
    text_putc(out, dict->dialect_name ? '>' : '}');
}

static void print_enum(Text *out, const Attr *attr)
{
    if (attr->dialect_name && *attr->dialect_name)
        text_printf(out, "#%s<%s>", attr->dialect_name, attr->string);
    else
        text_puts(out, attr->string);
}

void print_attr_eliding(Text *out, const Attr *attr, int64_t most_elements)
{
    switch (attr->kind) {
    case ATTR_UNIT: text_puts(out, "unit"); break;
    case ATTR_SCALAR: print_typed_scalar(out, attr); break;
    case ATTR_STRING: print_quoted(out, attr->string, (size_t)attr->count); break;
    case ATTR_SYMBOL: print_symbol(out, attr); break;
    case ATTR_ENUM: print_enum(out, attr); break;
    case ATTR_TYPE: print_type(out, attr->type); break;
    case ATTR_INTS: print_ints(out, attr); break;
    case ATTR_ARRAY: print_array(out, attr, most_elements); break;
    case ATTR_DICT: print_dict(out, attr, most_elements); break;
    case ATTR_DENSE: print_dense(out, attr, most_elements); break;
    case ATTR_OPAQUE: text_puts(out, attr->string); break;
    }
}

void print_attr(Text *out, const Attr *attr)
{
    print_attr_eliding(out, attr, INT64_MAX);
}
