/* Attributes are immutable, so ops share them and constants are never copied. */
#ifndef TOSA2C_IR_ATTR_H
#define TOSA2C_IR_ATTR_H

#include "ir/type.h"

typedef enum {
    ATTR_UNIT,
    ATTR_SCALAR, /* `scalar` of `type`; a bool is an i1 */
    ATTR_STRING, /* `count` bytes of `string`, then a zero byte */
    ATTR_SYMBOL, /* @`string` */
    ATTR_ENUM,   /* #`dialect_name`<`string`>, as in #tosa.nan_mode<IGNORE> */
    ATTR_TYPE,
    ATTR_INTS,  /* array<`type`: `count` `ints`> */
    ATTR_ARRAY, /* `count` `items` */
    ATTR_DICT,  /* `count` `entries`, sorted by name; #`dialect_name`<a = 1> if that is set */
    ATTR_DENSE, /* elements of `type` in `data`, laid out as elem.h says; one if `is_splat` */
    ATTR_OPAQUE /* anything else, kept as its text in `string` */
} AttrKind;

typedef struct Attr Attr;

typedef struct {
    const char *name;
    const Attr *value;
} NamedAttr;

struct Attr {
    AttrKind kind;
    bool is_splat;
    const Type *type;
    const char *dialect_name;
    int64_t count;
    union {
        Scalar scalar;
        const char *string;
        const int64_t *ints;
        const Attr *const *items;
        const NamedAttr *entries;
        const void *data; /* NULL if the file left the elements out */
    };
    /* A sealed constant is a weight that the user may replace after compiling. Its elements are
     * here, and `data` is NULL. Passes know its type and that it stays the same from call to
     * call. They can compute with it and lay it out, which gives other sealed constants, but
     * they cannot read its values. It is never a splat, and it equals only itself. */
    const void *sealed_data;
    /* If not 0, the number of the model's large weight that this constant was made from.
     * Constants of the same origin may share their bytes. */
    int origin;
    /* Cached results of scanning `data`, so that a constant with many uses is scanned once. A
     * result is valid only if its `of` points to this attribute, which a copy's does not. */
    struct {
        const Attr *of;
        bool holds;
    } uniformity;
    struct {
        const Attr *of;
        int64_t least, greatest;
    } bounds;
};

const Attr *attr_unit(Context *ctx);
const Attr *attr_scalar(Context *ctx, Elem elem, Scalar value);
const Attr *attr_int(Context *ctx, Elem elem, int64_t value);
const Attr *attr_bool(Context *ctx, bool value);
const Attr *attr_bytes(Context *ctx, AttrKind kind, const char *bytes, size_t length);
const Attr *attr_string(Context *ctx, const char *string);
const Attr *attr_symbol(Context *ctx, const char *name);
const Attr *attr_enum(Context *ctx, const char *dialect_name, const char *keyword);
const Attr *attr_type(Context *ctx, const Type *type);
const Attr *attr_ints(Context *ctx, Elem elem, int64_t count, const int64_t *ints);
const Attr *attr_array(Context *ctx, int64_t count, const Attr *const *items);
const Attr *attr_dict(Context *ctx, const char *dialect_name, int64_t count,
                      const NamedAttr *entries);

/* Keeps `data`, which must be aligned for its type and live as long as the context. */
const Attr *attr_dense(Context *ctx, const Type *type, const void *data);
const Attr *attr_splat(Context *ctx, const Type *type, Scalar value);
const Attr *attr_dense_ints(Context *ctx, const Type *type, const int64_t *ints);

/* The same bytes under another type of equal size. */
const Attr *dense_with_type(Context *ctx, const Attr *dense, const Type *type);
const Attr *dense_copy(Context *ctx, const Attr *dense); /* with bytes of its own, and no splat */
const Attr *dense_sealed(Context *ctx, const Attr *dense, int origin);

/* The origin that `made` inherits from a constant that it was computed from. A result of less
 * than an eighth of the size, such as a sum, is no longer that weight. */
static inline int dense_origin_for(const Attr *made, const Attr *source)
{
    return source && made->count * 8 >= source->count ? source->origin : 0;
}

static inline bool dense_is_sealed(const Attr *attr)
{
    return attr && attr->sealed_data;
}

/* A key that is the same for a constant and its reshaped forms. */
static inline const void *dense_identity(const Attr *dense)
{
    return dense_is_sealed(dense) ? dense->sealed_data : dense->data;
}

/* The constant must not be sealed. */
Scalar dense_at(const Attr *dense, int64_t index);
int64_t stored_bytes(const Attr *dense); /* a splat stores one element */

/* Whether all elements have the same bits, be it stored as a splat or not. */
bool dense_is_uniform(const Attr *dense);

/* A hash that does not depend on the order of the elements. For a sealed constant it is the
 * origin. */
uint64_t dense_fingerprint(const Attr *dense);

/* The least and the greatest element of an integer constant. */
void dense_bounds(const Attr *dense, int64_t *least, int64_t *greatest);

const Attr *dict_get(const Attr *dict, const char *name); /* NULL if either is absent */

/* NULL unless `array` is an array with an item of that kind at `index`. `array` may be NULL. */
const Attr *array_item(const Attr *array, int index, AttrKind kind);

/* Floats compare by their bits. */
bool attr_equal(const Attr *a, const Attr *b);

#endif
