/* Writes files so that a full disk, an error or an interrupt leaves the earlier ones intact. */
#ifndef TOSA2C_SUPPORT_OUTPUT_H
#define TOSA2C_SUPPORT_OUTPUT_H

#include "support/stream.h"

typedef struct {
    const char *name; /* within the directory; only output_files() takes one with a folder */
    const char *bytes;
    size_t length;
    /* If set, this makes the content from `source` as it is written, in the place of `bytes`. */
    Producer *produce;
    const void *source;
} OutputFile;

/* The same file, with its content in `bytes`. */
OutputFile output_in_memory(Context *ctx, const OutputFile *file);

/* Makes the directory if need be. No file is replaced until all have been written, and one that
 * would not change is left untouched, so that build tools see no news. Failure is fatal, and so is
 * a file that the context has read. */
void output_files(Context *ctx, const char *directory, int count, const OutputFile *files);

/* Likewise, in a directory that exists. */
void output_file(Context *ctx, const char *path, const void *bytes, size_t length);

/* An empty name for the directory is a fatal error. */
const char *path_in(Context *ctx, const char *directory, const char *name);

/* With no such care: for a file in a temporary directory. */
void write_scratch_file(Context *ctx, const char *path, const void *bytes, size_t length);
void write_scratch_output(Context *ctx, const char *path, const OutputFile *file);

#endif
