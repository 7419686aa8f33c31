#include "ir/attr.h"

#include <stdlib.h>
#include <string.h>

#include "support/containers.h"
#include "support/integer.h"

static const Attr *create(Context *ctx, Attr attr)
{
    return COPY_ARRAY(ctx, Attr, &attr, 1);
}

const Attr *attr_unit(Context *ctx)
{
    return create(ctx, (Attr){.kind = ATTR_UNIT});
}

const Attr *attr_scalar(Context *ctx, Elem elem, Scalar value)
{
    return create(ctx, (Attr){.kind = ATTR_SCALAR,
                              .type = type_scalar(ctx, elem),
                              .scalar = elem_narrow(elem, value)});
}

const Attr *attr_int(Context *ctx, Elem elem, int64_t value)
{
    return attr_scalar(ctx, elem, (Scalar){.i = value});
}

const Attr *attr_bool(Context *ctx, bool value)
{
    return attr_int(ctx, ELEM_I1, value);
}

const Attr *attr_bytes(Context *ctx, AttrKind kind, const char *bytes, size_t length)
{
    return create(
        ctx,
        (Attr){.kind = kind, .count = (int64_t)length, .string = intern_bytes(ctx, bytes, length)});
}

const Attr *attr_string(Context *ctx, const char *string)
{
    return attr_bytes(ctx, ATTR_STRING, string, strlen(string));
}

const Attr *attr_symbol(Context *ctx, const char *name)
{
    return attr_bytes(ctx, ATTR_SYMBOL, name, strlen(name));
}

const Attr *attr_enum(Context *ctx, const char *dialect_name, const char *keyword)
{
    return create(ctx, (Attr){.kind = ATTR_ENUM,
                              .dialect_name = intern(ctx, dialect_name),
                              .count = (int64_t)strlen(keyword),
                              .string = intern(ctx, keyword)});
}

const Attr *attr_type(Context *ctx, const Type *type)
{
    return create(ctx, (Attr){.kind = ATTR_TYPE, .type = type});
}

const Attr *attr_ints(Context *ctx, Elem elem, int64_t count, const int64_t *ints)
{
    return create(ctx, (Attr){.kind = ATTR_INTS,
                              .type = type_scalar(ctx, elem),
                              .count = count,
                              .ints = COPY_ARRAY(ctx, int64_t, ints, count)});
}

const Attr *attr_array(Context *ctx, int64_t count, const Attr *const *items)
{
    return create(ctx, (Attr){.kind = ATTR_ARRAY,
                              .count = count,
                              .items = COPY_ARRAY(ctx, const Attr *, items, count)});
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const NamedAttr *)a)->name, ((const NamedAttr *)b)->name);
}

const Attr *attr_dict(Context *ctx, const char *dialect_name, int64_t count,
                      const NamedAttr *entries)
{
    NamedAttr *sorted = COPY_ARRAY(ctx, NamedAttr, entries, count);
    qsort(sorted, (size_t)count, sizeof *sorted, compare_names);
    return create(ctx, (Attr){.kind = ATTR_DICT,
                              .dialect_name = dialect_name ? intern(ctx, dialect_name) : NULL,
                              .count = count,
                              .entries = sorted});
}

const Attr *attr_dense(Context *ctx, const Type *type, const void *data)
{
    const int64_t count = type_count(type);
    return create(ctx, (Attr){.kind = ATTR_DENSE,
                              .is_splat = count == 1,
                              .type = type,
                              .count = count,
                              .data = data});
}

const Attr *attr_splat(Context *ctx, const Type *type, Scalar value)
{
    void *data = arena_alloc(ctx, 1, sizeof(Scalar));
    elem_store(type->elem, data, 0, value);
    return create(ctx, (Attr){.kind = ATTR_DENSE,
                              .is_splat = true,
                              .type = type,
                              .count = type_count(type),
                              .data = data});
}

const Attr *attr_dense_ints(Context *ctx, const Type *type, const int64_t *ints)
{
    const int64_t count = type_count(type);
    void *data = arena_alloc(ctx, (size_t)count, (size_t)elem_bytes(type->elem));
    for (int64_t i = 0; i < count; i++)
        elem_store(type->elem, data, i, (Scalar){.i = ints[i]});
    return attr_dense(ctx, type, data);
}

const Attr *dense_with_type(Context *ctx, const Attr *dense, const Type *type)
{
    Attr changed = *dense;
    changed.type = type;
    changed.count = type_count(type);
    return create(ctx, changed);
}

const Attr *dense_copy(Context *ctx, const Attr *dense)
{
    const size_t bytes = (size_t)type_bytes(dense->type);
    const size_t stored = (size_t)stored_bytes(dense);
    char *data = arena_alloc(ctx, bytes + 1, 1);
    for (size_t at = 0; at < bytes; at += stored)
        memcpy(data + at, dense->data, stored);
    return attr_dense(ctx, dense->type, data);
}

const Attr *dense_sealed(Context *ctx, const Attr *dense, int origin)
{
    if (dense->is_splat && dense->count > 1)
        dense = dense_copy(ctx, dense);
    return create(ctx, (Attr){.kind = ATTR_DENSE,
                              .type = dense->type,
                              .count = dense->count,
                              .sealed_data = dense->data,
                              .origin = origin});
}

Scalar dense_at(const Attr *dense, int64_t index)
{
    return elem_load(dense->type->elem, dense->data, dense->is_splat ? 0 : index);
}

int64_t stored_bytes(const Attr *dense)
{
    return dense->is_splat ? elem_bytes(dense->type->elem) : type_bytes(dense->type);
}

bool dense_is_uniform(const Attr *dense)
{
    if (!dense->data || dense->count == 0)
        return false;
    const size_t size = (size_t)elem_bytes(dense->type->elem);
    const char *bytes = dense->data;
    if (!dense->is_splat && dense->uniformity.of != dense) {
        Attr *cache = (Attr *)dense;
        cache->uniformity.of = dense;
        cache->uniformity.holds =
            memcmp(bytes, bytes + size, (size_t)(dense->count - 1) * size) == 0;
    }
    return dense->is_splat || dense->uniformity.holds;
}

uint64_t dense_fingerprint(const Attr *dense)
{
    if (dense_is_sealed(dense))
        return (uint64_t)dense->origin;
    const int64_t size = elem_bytes(dense->type->elem);
    const int64_t bytes = stored_bytes(dense);
    int64_t counts[UINT8_MAX + 2] = {[UINT8_MAX + 1] = size};
    for (int64_t at = 0; at < bytes; at++)
        counts[((const uint8_t *)dense->data)[at]]++;
    return hash_bytes(counts, sizeof counts);
}

void dense_bounds(const Attr *dense, int64_t *least, int64_t *greatest)
{
    Attr *cache = (Attr *)dense;
    if (dense->bounds.of != dense) {
        cache->bounds.of = dense;
        cache->bounds.least = INT64_MAX;
        cache->bounds.greatest = INT64_MIN;
        for (int64_t i = 0; i < (dense->is_splat ? 1 : dense->count); i++) {
            const int64_t value = elem_load(dense->type->elem, dense->data, i).i;
            cache->bounds.least = min64(cache->bounds.least, value);
            cache->bounds.greatest = max64(cache->bounds.greatest, value);
        }
    }
    *least = dense->bounds.least;
    *greatest = dense->bounds.greatest;
}

const Attr *dict_get(const Attr *dict, const char *name)
{
    if (!dict || dict->kind != ATTR_DICT)
        return NULL;
    const NamedAttr *entry = bsearch(&(NamedAttr){.name = name}, dict->entries, (size_t)dict->count,
                                     sizeof *entry, compare_names);
    return entry ? entry->value : NULL;
}

const Attr *array_item(const Attr *array, int index, AttrKind kind)
{
    const bool is_there = array && array->kind == ATTR_ARRAY && index < array->count;
    return is_there && array->items[index]->kind == kind ? array->items[index] : NULL;
}

static bool dense_equal(const Attr *a, const Attr *b)
{
    const size_t size = (size_t)elem_bytes(a->type->elem);
    if (!a->data || !b->data)
        return false;
    if (a->is_splat || b->is_splat)
        return dense_is_uniform(a) && dense_is_uniform(b) && memcmp(a->data, b->data, size) == 0;
    return a->data == b->data || memcmp(a->data, b->data, (size_t)a->count * size) == 0;
}

static bool children_equal(const Attr *a, const Attr *b)
{
    for (int64_t i = 0; i < a->count; i++) {
        if (a->kind == ATTR_ARRAY ? !attr_equal(a->items[i], b->items[i])
                                  : compare_names(&a->entries[i], &b->entries[i]) != 0 ||
                                        !attr_equal(a->entries[i].value, b->entries[i].value))
            return false;
    }
    return true;
}

bool attr_equal(const Attr *a, const Attr *b)
{
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->type != b->type || a->count != b->count ||
        a->dialect_name != b->dialect_name)
        return false;
    switch (a->kind) {
    case ATTR_UNIT:
    case ATTR_TYPE: return true;
    case ATTR_SCALAR: return a->scalar.i == b->scalar.i;
    case ATTR_INTS: return memcmp(a->ints, b->ints, (size_t)a->count * sizeof *a->ints) == 0;
    case ATTR_ARRAY:
    case ATTR_DICT: return children_equal(a, b);
    case ATTR_DENSE: return dense_equal(a, b);
    default: return a->string == b->string;
    }
}
