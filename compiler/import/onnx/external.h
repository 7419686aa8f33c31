/* Tensors whose elements lie in a file beside the model. */
#ifndef TOSA2C_IMPORT_ONNX_EXTERNAL_H
#define TOSA2C_IMPORT_ONNX_EXTERNAL_H

#include "import/onnx/message.h"

/* The data files that have been read, so that each is read once. A zeroed struct is empty. */
typedef struct {
    Map sources; /* by interned real path */
} ExternalFiles;

/* The external data of a TensorProto. `*length` comes in as the size that the tensor needs, and
 * is replaced if the message states a length. */
const void *external_bytes(ExternalFiles *files, Message tensor, Loc loc, size_t *length);

#endif
