/* How much stack a model takes, from what the C compiler says of each function. */
#ifndef TOSA2C_EXECUTE_STACK_DEPTH_H
#define TOSA2C_EXECUTE_STACK_DEPTH_H

#include "execute/toolchain.h"

/* The deepest path of calls from any of the program's `entries`, which program_build() has built in
 * `dir` and put at `path`. False if the compiler gave no figures. */
bool stack_depth(const TempDir *dir, const Program *program, const char *path, int64_t *bytes);

#endif
