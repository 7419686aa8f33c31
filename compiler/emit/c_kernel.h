/* Prints a kernel's functions. */
#ifndef TOSA2C_EMIT_C_KERNEL_H
#define TOSA2C_EMIT_C_KERNEL_H

#include "emit/c_expr.h"

typedef struct {
    FloatUse floats;
    bool uses_float_state, uses_threads;
    Map printed; /* from the interned text of a function to its name */
} KernelNeeds;

/* Which floating-point state a kernel is called in; see runtime/tosa2c_float_state.h. */
typedef enum {
    IN_CALLERS_STATE,
    IN_STANDARD_STATE,
    /* The caller's, which new threads inherit, but safe for the arithmetic of OpenMP's library.
     * Each band then switches for itself. */
    IN_HELD_STATE,
    IN_ANY_STATE
} FloatState;

typedef struct {
    const char *name; /* that of an earlier function, if the two would be the same */
    FloatState state;
} Callee;

/* `may_overlap` says that the buffers written share bytes with those read. Adds to `needs`. */
Callee c_kernel(Text *out, const Kernel *kernel, const Target *target, bool may_overlap,
                KernelNeeds *needs);

#endif
