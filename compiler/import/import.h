/* Reads a model in any format and spelling into today's IR. Errors are fatal diagnostics. The
 * module is not verified. */
#ifndef TOSA2C_IMPORT_IMPORT_H
#define TOSA2C_IMPORT_IMPORT_H

#include "ir/op.h"

/* Tells the format from the content. Large constants stay in the source's storage, and are decoded
 * there, so a source that has storage can be imported only once. */
Op *import_module(Context *ctx, Source *source);

#endif
