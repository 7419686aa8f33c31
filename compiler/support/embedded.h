/* The files below runtime/, which the build copies into the library so that it needs none beside
 * it. */
#ifndef TOSA2C_SUPPORT_EMBEDDED_H
#define TOSA2C_SUPPORT_EMBEDDED_H

#include "support/context.h"

typedef struct {
    const char *name;  /* from runtime/, such as "tosa2c_base.h" or "harness/run.c" */
    const char *bytes; /* followed by a zero byte */
    size_t length;
} EmbeddedFile;

/* Ends with a NULL name. */
extern const EmbeddedFile embedded_files[];

/* The file must exist. */
const EmbeddedFile *embedded_file(Context *ctx, const char *name);

#endif
