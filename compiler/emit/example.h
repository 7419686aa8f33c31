/* The heart of a package's example, in C that is also C++. */
#ifndef TOSA2C_EMIT_EXAMPLE_H
#define TOSA2C_EMIT_EXAMPLE_H

#include "emit/interface.h"

/* False if the model needs what only its user has: the weight file's place, or a custom operator.
 */
bool can_have_example(const Interface *interface);

/* The first entry point's memories as static arrays, and `int run_model(void)`. */
void print_example(Text *out, const Interface *interface);

#endif
