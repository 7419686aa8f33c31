#include "ir/type.h"

#include <string.h>

#include "support/containers.h"
#include "support/integer.h"

static const void *intern_array(Context *ctx, const void *items, int count, size_t size)
{
    return count > 0 ? intern_bytes(ctx, items, (size_t)count * size) : NULL;
}

static const Quant *intern_quant(Context *ctx, const Quant *quant)
{
    Quant key;
    memset(&key, 0, sizeof key);
    key.text = intern(ctx, quant->text);
    key.scale = quant->scale;
    key.zero_point = quant->zero_point;
    key.per_axis = quant->per_axis;
    if (quant->per_axis) {
        key.axis = quant->axis;
        key.count = quant->count;
        key.scales = intern_array(ctx, quant->scales, quant->count, sizeof(double));
        key.zero_points = intern_array(ctx, quant->zero_points, quant->count, sizeof(int64_t));
    }
    return intern_bytes(ctx, &key, sizeof key);
}

const Type *type_intern(Context *ctx, const Type *type)
{
    Type key;
    memset(&key, 0, sizeof key);
    key.kind = type->kind;
    key.elem = type->elem;
    key.rank = type->rank;
    key.dims = intern_array(ctx, type->dims, type->rank, sizeof(int64_t));
    key.quant = type->quant ? intern_quant(ctx, type->quant) : NULL;
    key.text = type->text ? intern(ctx, type->text) : NULL;
    key.input_count = type->input_count;
    key.result_count = type->result_count;
    key.inputs = intern_array(ctx, type->inputs, type->input_count, sizeof(const Type *));
    key.results = intern_array(ctx, type->results, type->result_count, sizeof(const Type *));
    return intern_bytes(ctx, &key, sizeof key);
}

const Type *type_scalar(Context *ctx, Elem elem)
{
    return type_intern(ctx, &(Type){.kind = TYPE_SCALAR, .elem = elem});
}

const Type *type_tensor(Context *ctx, Elem elem, int rank, const int64_t *dims)
{
    return type_intern(ctx, &(Type){.kind = TYPE_TENSOR, .elem = elem, .rank = rank, .dims = dims});
}

const Type *type_tensor_1d(Context *ctx, Elem elem, int64_t length)
{
    return type_tensor(ctx, elem, 1, &length);
}

const Type *type_shape(Context *ctx, int64_t length)
{
    return type_with_kind(ctx, type_tensor_1d(ctx, ELEM_INDEX, length), TYPE_SHAPE);
}

const Type *type_function(Context *ctx, int input_count, const Type *const *inputs,
                          int result_count, const Type *const *results)
{
    return type_intern(ctx, &(Type){.kind = TYPE_FUNCTION,
                                    .input_count = input_count,
                                    .inputs = inputs,
                                    .result_count = result_count,
                                    .results = results});
}

const Type *type_of_element(Context *ctx, const Type *type)
{
    const TypeKind kind = type->elem == ELEM_NONE ? TYPE_OPAQUE : TYPE_SCALAR;
    return type_with_kind(ctx, type_with_dims(ctx, type, 0, NULL), kind);
}

const Type *type_with_elem(Context *ctx, const Type *type, Elem elem)
{
    return type_intern(
        ctx, &(Type){.kind = type->kind, .elem = elem, .rank = type->rank, .dims = type->dims});
}

const Type *type_with_dims(Context *ctx, const Type *type, int rank, const int64_t *dims)
{
    Type changed = *type;
    changed.rank = rank;
    changed.dims = dims;
    return type_intern(ctx, &changed);
}

const Type *type_with_kind(Context *ctx, const Type *type, TypeKind kind)
{
    Type changed = *type;
    changed.kind = kind;
    return type_intern(ctx, &changed);
}

bool type_is_static(const Type *type)
{
    for (int d = 0; d < type->rank; d++)
        if (type->dims[d] == DYNAMIC)
            return false;
    return type->rank != UNRANKED;
}

int type_unknown_extents(const Type *type)
{
    int count = type->rank == UNRANKED ? MAX_RANK : 0;
    for (int d = 0; d < type->rank; d++)
        count += type->dims[d] == DYNAMIC;
    return count;
}

bool type_same_dims(const Type *a, const Type *b)
{
    return a->rank == b->rank && a->dims == b->dims;
}

bool type_dims_compatible(const Type *a, const Type *b)
{
    if (a->rank == UNRANKED || b->rank == UNRANKED)
        return true;
    if (a->rank != b->rank)
        return false;
    for (int d = 0; d < a->rank; d++)
        if (a->dims[d] != b->dims[d] && a->dims[d] != DYNAMIC && b->dims[d] != DYNAMIC)
            return false;
    return true;
}

int64_t type_count(const Type *type)
{
    int64_t count = 1;
    for (int d = 0; d < type->rank; d++)
        count = saturating_mul(count, type->dims[d]);
    return count;
}

int64_t type_bytes(const Type *type)
{
    return saturating_mul(type_count(type), elem_bytes(type->elem));
}
