#include "import/tflite/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "import/elements.h"
#include "import/syntax.h"
#include "support/integer.h"
#include "tflite/ops.h"

enum { BUFFER_DATA, BUFFER_OFFSET };
enum {
    QUANTIZATION_SCALES = 2,
    QUANTIZATION_ZERO_POINTS,
    QUANTIZATION_DETAILS,
    QUANTIZATION_AXIS = 6
};

/* In the order of the schema's TensorType. */
static const char *const element_names[] = {
    "f32",      "f16",        "i32",
    "ui8",      "i64",        "!tf_type.string",
    "i1",       "i16",        TFL_COMPLEX,
    "i8",       "f64",        "complex<f64>",
    TFL_UINT64, TFL_RESOURCE, "!tf_type.variant",
    "ui32",     "ui16",       "i4",
    "bf16",     "i2",         "ui4",
    "f8E4M3FN", "f8E5M2",
};

Bytes stored_bytes_of(Table table, int field, int offset_field)
{
    const uint64_t offset = (uint64_t)table_int(table, offset_field, sizeof(uint64_t), 0);
    const uint64_t length = (uint64_t)table_int(table, offset_field + 1, sizeof(uint64_t), 0);
    /* A writer puts 1 where it has nothing to store. */
    if (offset > 1)
        return (Bytes){flatbuffer_bytes(table.file, table.at, offset, length), (size_t)length};
    const Vector data = table_vector(table, field, 1);
    return (Bytes){vector_bytes(data), (size_t)data.count};
}

const char *tensor_label(Table tensor)
{
    Context *ctx = table_context(tensor);
    return format_string(ctx, "the tensor %s", quoted_name(ctx, table_string(tensor, TENSOR_NAME)));
}

static const Type *shaped(Table tensor, const Type *element, Vector extents, bool may_be_open)
{
    int64_t dims[MAX_RANK] = {0};
    for (int d = 0; d < extents.count && d < MAX_RANK; d++)
        dims[d] = may_be_open && vector_int(extents, d) == -1 ? DYNAMIC : vector_int(extents, d);
    return reader_shaped_type(tensor.file->reader, table_loc(tensor), TYPE_TENSOR, element,
                              extents.count, dims);
}

static const double *read_scales(Table tensor, Vector stored)
{
    double *scales = NEW_ARRAY(table_context(tensor), double, stored.count);
    for (int i = 0; i < stored.count; i++) {
        scales[i] = scalar_from_bits(ELEM_F32, (uint64_t)vector_int(stored, i)).f;
        if (!isfinite(scales[i]) || scales[i] < 0)
            table_fail(tensor, "%s has the scale %g", tensor_label(tensor), scales[i]);
    }
    return scales;
}

static const int64_t *read_zero_points(Table tensor, Vector stored, int count, Elem elem)
{
    if (stored.count > 1 && stored.count != count)
        table_fail(tensor, "%s has %d scales but %d zero points", tensor_label(tensor), count,
                   stored.count);
    int64_t *zero_points = NEW_ARRAY(table_context(tensor), int64_t, count);
    for (int i = 0; i < count && stored.count; i++) {
        zero_points[i] = vector_int(stored, i % stored.count);
        if (zero_points[i] < elem_min(elem) || zero_points[i] > elem_max(elem))
            table_fail(tensor, "%s has the zero point %" PRId64 ", which %s cannot hold",
                       tensor_label(tensor), zero_points[i], elem_name(elem));
    }
    return zero_points;
}

/* Old converters gave a bias the axis of its weights, so the axis of a tensor of rank 1 is
 * ignored. */
int tensor_scale_axis(Table tensor)
{
    const Table quantization = table_child(tensor, TENSOR_QUANTIZATION);
    const int count = table_vector(quantization, QUANTIZATION_SCALES, sizeof(float)).count;
    if (count < 2)
        return -1;
    const Vector shape = table_vector(tensor, TENSOR_SHAPE, sizeof(int32_t));
    const int64_t axis =
        shape.count == 1 ? 0 : table_int(quantization, QUANTIZATION_AXIS, sizeof(int32_t), 0);
    if (axis < 0 || axis >= shape.count)
        table_fail(tensor, "%s has scales along axis %" PRId64 ", but its rank is %d",
                   tensor_label(tensor), axis, shape.count);
    if (vector_int(shape, (int)axis) != count)
        table_fail(tensor, "%s has %d scales for the %" PRId64 " channels of its axis %" PRId64,
                   tensor_label(tensor), count, vector_int(shape, (int)axis), axis);
    return (int)axis;
}

/* A single scale of zero means that the tensor is not quantized. An i64 is a bias, whose scale
 * is never needed. */
static const Type *with_quantization(Table tensor, const Type *element)
{
    Context *ctx = table_context(tensor);
    const Elem elem = element->elem;
    const Table quantization = table_child(tensor, TENSOR_QUANTIZATION);
    if (table_int(quantization, QUANTIZATION_DETAILS, 1, 0))
        diag_fatal(ctx, table_loc(tensor),
                   "%s is quantized by blocks or by a custom scheme; quantize the model with one "
                   "scale for each tensor or channel",
                   tensor_label(tensor));
    const Vector scales = table_vector(quantization, QUANTIZATION_SCALES, sizeof(float));
    if (!scales.count || !elem || elem_is_float(elem) || elem == ELEM_I1 || elem == ELEM_I64)
        return element;
    UniformQuant quant = {
        .is_signed = !elem_is_unsigned(elem),
        .bits = elem_bits(elem),
        .expressed_type = "f32",
        .axis = tensor_scale_axis(tensor),
        .count = scales.count,
        .scales = read_scales(tensor, scales),
    };
    if (quant.count == 1 && quant.scales[0] == 0)
        return element;
    quant.zero_points = read_zero_points(
        tensor, table_vector(quantization, QUANTIZATION_ZERO_POINTS, sizeof(int64_t)), quant.count,
        elem);
    quant_set_full_range(&quant);
    return quant_element_type(ctx, &quant);
}

const Type *read_tensor_type(Table tensor)
{
    Context *ctx = table_context(tensor);
    const int64_t code = table_int(tensor, TENSOR_TYPE, 1, 0);
    if (code < 0 || code >= COUNT_OF(element_names))
        table_fail(tensor, "%s has the unknown type %" PRId64, tensor_label(tensor), code);
    const Type *element = named_type(ctx, element_names[code], strlen(element_names[code]));
    const Vector signature = table_vector(tensor, TENSOR_SHAPE_SIGNATURE, sizeof(int32_t));
    const Vector shape = table_vector(tensor, TENSOR_SHAPE, sizeof(int32_t));
    return shaped(tensor, with_quantization(tensor, element), signature.count ? signature : shape,
                  true);
}

const Type *with_stored_shape(Table tensor, const Type *type)
{
    return shaped(tensor, type_of_element(table_context(tensor), type),
                  table_vector(tensor, TENSOR_SHAPE, sizeof(int32_t)), false);
}

Bytes tensor_bytes(Table tensor, Vector buffers)
{
    if (table_int(tensor, TENSOR_EXTERNAL_BUFFER, sizeof(uint32_t), 0))
        diag_fatal(table_context(tensor), table_loc(tensor),
                   "the data of %s is in another file; export the model with its weights inside",
                   tensor_label(tensor));
    const uint32_t index = (uint32_t)table_int(tensor, TENSOR_BUFFER, sizeof(uint32_t), 0);
    if (index >= (uint32_t)buffers.count && index)
        table_fail(tensor, "%s has buffer %" PRIu32 ", but there are %d", tensor_label(tensor),
                   index, buffers.count);
    if (!buffers.count)
        return (Bytes){"", 0};
    return stored_bytes_of(vector_table(buffers, (int)index), BUFFER_DATA, BUFFER_OFFSET);
}

const Attr *read_tensor_elements(Table tensor, const Type *type, Bytes data)
{
    Reader *reader = tensor.file->reader;
    const Elem elem = type->elem;
    const int per_byte = elem == ELEM_I4 ? 2 : 1;
    const Type *storage = type_with_elem(reader->ctx, type, elem);
    if (table_child(tensor, TENSOR_SPARSITY).at) {
        const int64_t count = (int64_t)data.length * per_byte / elem_bytes(elem);
        return densify(tensor, storage,
                       elements_from_bytes(reader, table_loc(tensor),
                                           type_tensor_1d(reader->ctx, elem, count),
                                           PACKING_FLATBUFFER, data.bytes, data.length));
    }
    const int64_t needed = ceil_div(type_bytes(type), per_byte);
    if ((int64_t)data.length != needed)
        table_fail(tensor,
                   "%s has a buffer of %zu bytes, but its %" PRId64 " elements of type %s take "
                   "%" PRId64,
                   tensor_label(tensor), data.length, type_count(type), elem_name(elem), needed);
    return elements_from_bytes(reader, table_loc(tensor), storage, PACKING_FLATBUFFER, data.bytes,
                               data.length);
}
