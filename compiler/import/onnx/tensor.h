/* ONNX's tensors and the types of its values. */
#ifndef TOSA2C_IMPORT_ONNX_TENSOR_H
#define TOSA2C_IMPORT_ONNX_TENSOR_H

#include "import/onnx/external.h"

enum { TENSOR_NAME = 8 };
enum { SPARSE_VALUES = 1, SPARSE_INDICES, SPARSE_DIMS };

/* Each returns dense elements, or the dictionary that onnx/ops.h describes. The message's memory
 * may be released, so it can be read only once. */
const Attr *read_onnx_tensor(ExternalFiles *files, Message tensor, Loc loc);
const Attr *read_onnx_sparse_tensor(ExternalFiles *files, Message sparse, Loc loc);

/* Reads a TypeProto. Any type but a tensor becomes ONNX_VALUE. */
const Type *read_onnx_type(Message type);

/* A string for each extent of such a tensor, or NULL if none has a name. */
const Attr *read_extent_names(Message type);

#endif
