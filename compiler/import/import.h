/* Reads a model in any format and spelling into today's IR. Errors are fatal diagnostics. The
 * module is not verified. */
#ifndef TOSA2C_IMPORT_IMPORT_H
#define TOSA2C_IMPORT_IMPORT_H

#include "ir/op.h"

/* Tells the format from the content. Large constants are decoded in place in the source's
 * storage, so a source can be imported only once. */
Op *import_module(Context *ctx, Source *source);

#endif
