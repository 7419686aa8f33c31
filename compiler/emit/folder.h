/* Writes generated files into a folder that may hold the user's own. */
#ifndef TOSA2C_EMIT_FOLDER_H
#define TOSA2C_EMIT_FOLDER_H

#include "emit/emit.h"

/* As output_files(), and removes the files of weights and kernels that the model `prefix` no longer
 * needs. If that would replace or remove a file that tosa2c did not write, or replace one of
 * another model, nothing is written, and the fatal error names the file. */
void write_generated_files(Context *ctx, const char *directory, const char *prefix, int count,
                           const EmittedFile *files);

#endif
