/* Checks the values of options, be they a pass's or the library's. */
#ifndef TOSA2C_PASSES_OPTION_H
#define TOSA2C_PASSES_OPTION_H

#include "passes/pass.h"

/* Returns the value in its canonical spelling, or reports a fatal error at `loc`. A NULL value
 * means that only the option's name was given. */
const char *option_check(Context *ctx, Loc loc, const PassOption *option, const char *value);

int option_count(const PassOption *options);
int option_index(const PassOption *options, const char *name); /* -1 if absent */

#endif
