/* Prints a kernel's functions. */
#ifndef TOSA2C_EMIT_C_KERNEL_H
#define TOSA2C_EMIT_C_KERNEL_H

#include "emit/c_expr.h"

typedef struct {
    FloatUse floats;
    bool uses_float_state, uses_threads;
} KernelNeeds;

typedef struct {
    const char *comment;
    const char *result, *declarator;
    const char *body; /* NULL if an earlier function serves for this one */
    size_t body_length;
} PrintedFunction;

/* Start it as {ctx, target}. */
typedef struct {
    Context *ctx;
    const Target *target;
    VEC(PrintedFunction) items;
    KernelNeeds needs;
    Map names; /* by the interned text of a function */
} FunctionSet;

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

/* Adds the functions that are new, with `prefix` before their names. `may_overlap` says that the
 * buffers written share bytes with those read. */
Callee c_kernel(FunctionSet *set, const Kernel *kernel, const char *prefix, bool may_overlap);

#endif
