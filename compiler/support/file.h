/* Files, read whole. */
#ifndef TOSA2C_SUPPORT_FILE_H
#define TOSA2C_SUPPORT_FILE_H

#include "support/diagnostic.h"

/* Reads one of the user's files, and notes it so that no output can replace it. The path "-" is
 * standard input. Every function here reports a failure as a fatal error. */
Source *source_read(Context *ctx, const char *path);

/* Reads a file of a temporary directory, which needs no such protection. */
Source *read_scratch_file(Context *ctx, const char *path);

/* The first `bytes` of a regular file, or all of a shorter one, followed by a zero byte. */
const char *read_file_head(Context *ctx, const char *path, size_t bytes);

/* Copies both the name and the bytes. */
Source *source_from_bytes(Context *ctx, const char *name, const void *bytes, size_t length);

#endif
