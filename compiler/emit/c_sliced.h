/* Prints a kernel's function so that it returns when a budget of work is spent, and goes on from
 * there when it is called again. */
#ifndef TOSA2C_EMIT_C_SLICED_H
#define TOSA2C_EMIT_C_SLICED_H

#include "emit/c_stmt.h"

/* The body uses the parameters `budget` and `progress`. Gives how many words the latter needs, at
 * least 1. They are all zero before the function starts and after it has finished. */
int c_sliced_body(Printing *p);

#endif
