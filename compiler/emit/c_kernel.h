/* Prints a kernel's functions. */
#ifndef TOSA2C_EMIT_C_KERNEL_H
#define TOSA2C_EMIT_C_KERNEL_H

#include "loops/kernel.h"
#include "support/text.h"
#include "target/target.h"

typedef struct {
    bool uses_floats, uses_threads;
    Map printed; /* from the interned text of a function to its name */
} KernelNeeds;

/* `may_overlap` says that the buffers written share bytes with those read. Adds to `needs`. Gives
 * the name to call, which is that of an earlier function if the two would be the same. */
const char *c_kernel(Text *out, const Kernel *kernel, const Target *target, bool may_overlap,
                     KernelNeeds *needs);

#endif
