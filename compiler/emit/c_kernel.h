/* Prints a kernel's functions. */
#ifndef TOSA2C_EMIT_C_KERNEL_H
#define TOSA2C_EMIT_C_KERNEL_H

#include "emit/c_expr.h"

typedef struct {
    FloatUse floats;
    bool uses_float_state, uses_matrix, uses_threads, has_whole_vectors;
} KernelNeeds;

typedef struct {
    const char *comment;
    const char *result, *declarator;
    const char *body; /* NULL if an earlier function serves for this one */
    size_t body_length;
} PrintedFunction;

/* Kernels are printed twice. A draft finds the families (see family.h), and the final set uses
 * them. */
typedef struct {
    Context *ctx;
    const Target *target;
    int64_t budget; /* of a slice; 0 without slices */
    VEC(PrintedFunction) items;
    KernelNeeds needs;
    bool is_final;
    Map names, families_by_text; /* by the interned text of a function */
    Map families;                /* by Function */
} FunctionSet;

/* Which floating-point state a kernel is called in; see runtime/tosa2c_float_state.h. */
typedef enum {
    IN_CALLERS_STATE,
    IN_STANDARD_STATE,
    /* The caller's state with its traps masked, for a kernel with threads. OpenMP's new threads
     * inherit the rounding mode, so it must stay the caller's. Each band then switches itself. */
    IN_HELD_STATE,
    IN_ANY_STATE
} FloatState;

typedef struct {
    const char *name;   /* that of an earlier function, if the two would be the same */
    ExprList constants; /* the arguments that follow the function's own */
    int progress_words; /* that it keeps between slices; 0 without slices */
} CallTarget;

typedef struct {
    CallTarget function;
    FloatState state;
} Callee;

/* Prints a call, with the constants after the given arguments. In slices, the function has the
 * caller's progress from `first_word` on. */
void c_call(Text *out, const CallTarget *function, int first_word, int count,
            const char *const *arguments);

/* Adds the functions that are new, with `prefix` before their names. `may_overlap` says that the
 * buffers written share bytes with those read. */
Callee c_kernel(FunctionSet *set, const Kernel *kernel, const char *prefix, bool may_overlap);

#endif
