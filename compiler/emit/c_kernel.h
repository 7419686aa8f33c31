/* Prints a kernel's functions. */
#ifndef TOSA2C_EMIT_C_KERNEL_H
#define TOSA2C_EMIT_C_KERNEL_H

#include "loops/kernel.h"
#include "loops/target.h"
#include "support/text.h"

typedef struct {
    bool uses_floats, uses_threads;
} KernelNeeds;

/* `may_overlap` says that the buffers written share bytes with those read. Adds to `needs`. */
void c_kernel(Text *out, const Kernel *kernel, const Target *target, bool may_overlap,
              KernelNeeds *needs);

#endif
