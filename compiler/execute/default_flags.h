/* The flags that tosa2c gives a C compiler, and how they yield to the user's. */
#ifndef TOSA2C_EXECUTE_DEFAULT_FLAGS_H
#define TOSA2C_EXECUTE_DEFAULT_FLAGS_H

#include "support/process.h"

/* Adds the words of `defaults` to the compiler's command, less those that choose what the user has
 * chosen too: in the command so far, or in `cflags`, which may be NULL. */
void add_default_flags(Context *ctx, Command *command, const char *defaults, const char *cflags);

#endif
