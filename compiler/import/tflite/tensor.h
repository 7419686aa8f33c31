/* The tensors of a .tflite file: their types and their data. */
#ifndef TOSA2C_IMPORT_TFLITE_TENSOR_H
#define TOSA2C_IMPORT_TFLITE_TENSOR_H

#include "import/flatbuffer/table.h"

/* The fields of the schema's Tensor. */
enum {
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_BUFFER,
    TENSOR_NAME,
    TENSOR_QUANTIZATION,
    TENSOR_IS_VARIABLE,
    TENSOR_SPARSITY,
    TENSOR_SHAPE_SIGNATURE,
    TENSOR_EXTERNAL_BUFFER = 10
};

typedef struct {
    const char *bytes;
    size_t length;
} Bytes;

/* Bytes that a table holds in the vector `field`. In a file of over 2 GB they lie after the
 * flatbuffer instead, where `offset_field` and the field after it say. */
Bytes stored_bytes_of(Table table, int field, int offset_field);

const char *tensor_label(Table tensor); /* "the tensor 'name'" */

/* The tensor's type, with its quantization. Extents that the file leaves open are DYNAMIC. */
const Type *read_tensor_type(Table tensor);

/* The type with the extents that the file stores, which hold until a runtime resizes the tensor. */
const Type *with_stored_shape(Table tensor, const Type *type);

/* The axis that has a scale for each index, or -1. */
int tensor_scale_axis(Table tensor);

Bytes tensor_bytes(Table tensor, Vector buffers);

/* `type` is static, and its elements are of a known type. */
const Attr *read_tensor_elements(Table tensor, const Type *type, Bytes data);

/* The same for a tensor that has `sparsity`; `values` are the elements that it stores. */
const Attr *densify(Table tensor, const Type *type, const Attr *values);

/* The same for a result of TFLM_DECODE, from its two operands. */
const Attr *decompress(Table tensor, const Type *type, Bytes codes, Bytes tables);

#endif
