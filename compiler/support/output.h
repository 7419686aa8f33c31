/* Writes files so that a full disk, an error or an interrupt leaves the earlier ones intact. */
#ifndef TOSA2C_SUPPORT_OUTPUT_H
#define TOSA2C_SUPPORT_OUTPUT_H

#include "support/stream.h"

typedef struct {
    const char *name; /* relative to the directory; only output_files() allows a folder in it */
    const char *bytes;
    size_t length;
    /* If set, this makes the content from `source` while the file is written, and `bytes` is
     * unused. */
    Producer *produce;
    const void *source;
} OutputFile;

/* The same file, with its content in `bytes`. */
OutputFile output_in_memory(Context *ctx, const OutputFile *file);

/* Makes the directory if need be. No file is replaced until all have been written. A file that
 * would not change is left untouched, so that build tools do not rebuild. Any failure is a fatal
 * error, and so is an attempt to replace a file that the context has read. */
void output_files(Context *ctx, const char *directory, int count, const OutputFile *files);

/* Likewise for one file, in a directory that exists. */
void output_file(Context *ctx, const char *path, const void *bytes, size_t length);

/* An empty name for the directory is a fatal error. */
const char *path_in(Context *ctx, const char *directory, const char *name);

/* These write directly, with none of that care. They are for files in a temporary directory. */
void write_scratch_file(Context *ctx, const char *path, const void *bytes, size_t length);
void write_scratch_output(Context *ctx, const char *path, const OutputFile *file);

#endif
