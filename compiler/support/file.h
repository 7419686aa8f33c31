/* Files, read whole. */
#ifndef TOSA2C_SUPPORT_FILE_H
#define TOSA2C_SUPPORT_FILE_H

#include "support/diagnostic.h"

/* The path "-" is standard input. Failure is a fatal diagnostic. */
Source *source_read(Context *ctx, const char *path);

/* Copies both the name and the bytes. */
Source *source_from_bytes(Context *ctx, const char *name, const void *bytes, size_t length);

#endif
