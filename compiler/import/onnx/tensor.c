#include "import/onnx/tensor.h"

#include <inttypes.h>

#include "import/elements.h"
#include "ir/collector.h"
#include "onnx/ops.h"
#include "support/integer.h"
#include "support/pages.h"

/* Fields of ONNX's schema. */
enum {
    TENSOR_DIMS = 1,
    TENSOR_DATA_TYPE,
    TENSOR_FLOATS = 4,
    TENSOR_INT32S,
    TENSOR_INT64S = 7,
    TENSOR_RAW = 9,
    TENSOR_DOUBLES,
    TENSOR_UINT64S,
    TENSOR_LOCATION = 14
};
enum { TYPE_OF_TENSOR = 1 };
enum { TENSOR_TYPE_ELEMENT = 1, TENSOR_TYPE_SHAPE };
enum { SHAPE_DIMS = 1 };
enum { DIM_VALUE = 1, DIM_NAME };
enum { LOCATION_EXTERNAL = 1 };

static const Type *stored_type(Message m, int dims_field, Loc loc, const Type *element)
{
    const Attr *dims = message_ints(m, dims_field);
    const Type *type =
        reader_shaped_type(m.reader, loc, TYPE_TENSOR, element, dims->count, dims->ints);
    check_constant_type(m.reader->ctx, loc, type);
    return type;
}

/* The elements of a tensor that lists them as numbers, as the bytes that raw_data would hold. */
static Text listed_bytes(Message tensor, DataType type)
{
    const size_t size = (size_t)ceil_div(data_types[type].bits, 8);
    switch (type) {
    case ONNX_FLOAT: return message_numbers(tensor, TENSOR_FLOATS, NUMBER_FIXED32, size);
    case ONNX_DOUBLE: return message_numbers(tensor, TENSOR_DOUBLES, NUMBER_FIXED64, size);
    case ONNX_INT64: return message_numbers(tensor, TENSOR_INT64S, NUMBER_VARINT, size);
    case ONNX_UINT32: return message_numbers(tensor, TENSOR_UINT64S, NUMBER_VARINT, size);
    default: return message_numbers(tensor, TENSOR_INT32S, NUMBER_VARINT, size);
    }
}

/* The first element of a byte is in its low bits. */
static const Attr *unpacked(Context *ctx, const Type *type, int bits, const uint8_t *bytes)
{
    const int64_t count = type_count(type);
    void *data = arena_alloc(ctx, (size_t)count + 1, 1);
    for (int64_t i = 0; i < count; i++) {
        const int code = bytes[i * bits / 8] >> (i * bits % 8) & ((1 << bits) - 1);
        elem_store(type->elem, data, i, (Scalar){.i = code});
    }
    return attr_dense_collected(ctx, type, data);
}

static const void *tensor_data(ExternalFiles *files, Message tensor, Loc loc, DataType type,
                               size_t *length)
{
    if (message_int(tensor, TENSOR_LOCATION, 0) == LOCATION_EXTERNAL)
        return external_bytes(files, tensor, loc, length);
    const Message raw = message_child(tensor, TENSOR_RAW);
    const Text listed = raw.length ? (Text){0} : listed_bytes(tensor, type);
    *length = raw.length + listed.length;
    return raw.length ? (const void *)raw.bytes : listed.length ? listed.bytes : "";
}

static const Attr *read_elements(ExternalFiles *files, Message tensor, Loc loc, DataType data_type)
{
    Reader *reader = tensor.reader;
    const DataTypeInfo *info = &data_types[data_type];
    const Elem elem = info->elem ? info->elem : ELEM_U8;
    const Type *type = stored_type(tensor, TENSOR_DIMS, loc, type_scalar(reader->ctx, elem));
    const int64_t count = type_count(type);
    const size_t needed =
        (size_t)(info->bits < 8 ? ceil_div(count, 8 / info->bits) : type_bytes(type));
    size_t length = needed;
    const void *bytes = tensor_data(files, tensor, loc, data_type, &length);
    if (length != needed)
        diag_fatal(reader->ctx, loc,
                   "the tensor holds %zu bytes, but its %" PRId64 " elements of %s take %zu",
                   length, count, info->name, needed);
    if (info->bits < 8)
        reader_expand(reader, loc, (Expansion){.bytes = (int64_t)length});
    const Attr *dense =
        info->bits < 8 ? unpacked(reader->ctx, type, info->bits, bytes)
                       : elements_from_bytes(reader, loc, type, PACKING_RESOURCE, bytes, length);
    /* The format aligns nothing, so most weights have to be copied. The original is then
     * released, or they would take twice their size. */
    if ((uintptr_t)dense->data - (uintptr_t)tensor.bytes > tensor.length)
        release_pages(tensor.bytes, tensor.length);
    return dense;
}

const Attr *read_onnx_tensor(ExternalFiles *files, Message tensor, Loc loc)
{
    Context *ctx = tensor.reader->ctx;
    const DataType type = data_type_numbered(message_int(tensor, TENSOR_DATA_TYPE, 0));
    const Attr *elements = data_types[type].bits ? read_elements(files, tensor, loc, type) : NULL;
    if (data_types[type].elem)
        return elements;
    const NamedAttr entries[] = {{ONNX_DATA_TYPE_KEY, attr_int(ctx, ELEM_I64, type)},
                                 {ONNX_CODES_KEY, elements}};
    return attr_dict(ctx, NULL, elements ? 2 : 1, entries);
}

/* Indices are offsets, or rows of coordinates. */
static int64_t sparse_offset(Message sparse, const Type *type, const Attr *indices, int64_t row)
{
    const bool is_flat = indices->type->rank == 1;
    const int depth = is_flat ? 1 : type->rank;
    int64_t offset = 0;
    for (int d = 0; d < depth; d++) {
        const int64_t extent = is_flat ? type_count(type) : type->dims[d];
        const int64_t index = dense_at(indices, row * depth + d).i;
        if (index < 0 || index >= extent)
            message_fail(sparse, "a sparse tensor's index %" PRId64 " is out of range", index);
        offset = offset * extent + index;
    }
    return offset;
}

const Attr *read_onnx_sparse_tensor(ExternalFiles *files, Message sparse, Loc loc)
{
    Context *ctx = sparse.reader->ctx;
    const Attr *values = read_onnx_tensor(files, message_child(sparse, SPARSE_VALUES), loc);
    const Attr *indices = read_onnx_tensor(files, message_child(sparse, SPARSE_INDICES), loc);
    if (values->kind != ATTR_DENSE || indices->kind != ATTR_DENSE ||
        elem_is_float(indices->type->elem))
        message_fail(sparse, "a sparse tensor needs plain values and integer indices");
    const Elem elem = values->type->elem;
    const Type *type = stored_type(sparse, SPARSE_DIMS, loc, type_scalar(ctx, elem));
    if (indices->count != values->count * (indices->type->rank == 1 ? 1 : type->rank))
        message_fail(sparse, "a sparse tensor's indices do not match its values");
    reader_expand(sparse.reader, loc, (Expansion){.bytes = type_bytes(type)});
    void *data = arena_alloc(ctx, (size_t)type_count(type) + 1, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < values->count; i++)
        elem_store(elem, data, sparse_offset(sparse, type, indices, i), dense_at(values, i));
    return attr_dense_collected(ctx, type, data);
}

static Message shape_message(Message type)
{
    return message_child(message_child(type, TYPE_OF_TENSOR), TENSOR_TYPE_SHAPE);
}

/* Some exporters write an open extent as -1. */
const Type *read_onnx_type(Message type)
{
    Context *ctx = type.reader->ctx;
    const Message tensor = message_child(type, TYPE_OF_TENSOR);
    const int64_t element = message_int(tensor, TENSOR_TYPE_ELEMENT, 0);
    if (!element)
        return onnx_value_type(ctx);
    const Message shape = shape_message(type);
    VEC(int64_t) dims = {0};
    FOR_EACH_ITEM (dim, shape, SHAPE_DIMS) {
        const int64_t extent = message_int(dim, DIM_VALUE, -1);
        VEC_PUSH(ctx, &dims, extent < 0 ? DYNAMIC : extent);
    }
    return reader_shaped_type(type.reader, message_loc(type), TYPE_TENSOR,
                              data_element_type(ctx, data_type_numbered(element)),
                              shape.is_present ? dims.count : UNRANKED, dims.items);
}

const Attr *read_extent_names(Message type)
{
    Context *ctx = type.reader->ctx;
    VEC(const Attr *) names = {0};
    bool has_name = false;
    FOR_EACH_ITEM (dim, shape_message(type), SHAPE_DIMS) {
        VEC_PUSH(ctx, &names, attr_string(ctx, message_string(dim, DIM_NAME)));
        has_name |= VEC_LAST(&names)->count > 0;
    }
    return has_name ? attr_array(ctx, names.count, names.items) : NULL;
}
