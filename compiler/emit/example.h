/* The part of an example program that all packages share, in C that is also C++. */
#ifndef TOSA2C_EMIT_EXAMPLE_H
#define TOSA2C_EMIT_EXAMPLE_H

#include "emit/interface.h"

/* False if the model needs something that only its user has: a weight file or a custom operator. */
bool can_have_example(const Interface *interface);

/* The first entry point's memories as static arrays, and `int run_model(void)`. */
void print_example(Text *out, const Interface *interface);

#endif
