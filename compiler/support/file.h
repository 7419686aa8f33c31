/* Files, read whole. */
#ifndef TOSA2C_SUPPORT_FILE_H
#define TOSA2C_SUPPORT_FILE_H

#include "support/diagnostic.h"

/* For the user's files, which no output may then replace. The path "-" is standard input. Failure
 * is a fatal diagnostic, here and below. */
Source *source_read(Context *ctx, const char *path);

/* For a file in a temporary directory. */
Source *read_scratch_file(Context *ctx, const char *path);

/* At most that many bytes of a regular file, and a zero. */
const char *read_file_head(Context *ctx, const char *path, size_t bytes);

/* Copies both the name and the bytes. */
Source *source_from_bytes(Context *ctx, const char *name, const void *bytes, size_t length);

#endif
