/* The files that make a model's folder a library of some build system. */
#ifndef TOSA2C_EMIT_PACKAGE_H
#define TOSA2C_EMIT_PACKAGE_H

#include "emit/emit.h"

/* Both end with NULL. */
extern const char *const package_systems[];
extern const char *const package_files[]; /* all that any package may have */

/* Each file's first line is a comment with the model's prefix between these. */
#define PACKAGE_MARK_START "Part of the package of "
#define PACKAGE_MARK_END ", written by tosa2c. Do not edit; change a copy."

/* `system` is one of the above. */
void add_package(EmittedModel *model, const char *system);

#endif
