/* Prints the kernels, and the entry points that call them in the model's order. */
#ifndef TOSA2C_EMIT_ENTRY_H
#define TOSA2C_EMIT_ENTRY_H

#include "emit/c_kernel.h"
#include "emit/weights.h"

/* The code uses the macros BUFFER, STATE and WEIGHTS and, with a weight file,
 * `PREFIX_weights_header`. */
KernelNeeds print_code(Text *out, const Interface *interface, Weights *weights);

#endif
