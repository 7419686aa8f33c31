/* Tensors whose elements lie in a file beside the model. */
#ifndef TOSA2C_IMPORT_ONNX_EXTERNAL_H
#define TOSA2C_IMPORT_ONNX_EXTERNAL_H

#include "import/onnx/message.h"

/* Each file is read once. A zeroed one has read none. */
typedef struct {
    Map sources; /* by interned real path */
} ExternalFiles;

/* Of a TensorProto that needs `*length` bytes; it may say otherwise, and then changes that. */
const void *external_bytes(ExternalFiles *files, Message tensor, Loc loc, size_t *length);

#endif
