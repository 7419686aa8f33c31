/* The kernels of all entry points for one tier of the target, printed, with equal ones shared. */
#ifndef TOSA2C_EMIT_KERNEL_SET_H
#define TOSA2C_EMIT_KERNEL_SET_H

#include "emit/c_kernel.h"
#include "emit/interface.h"

typedef struct {
    Tier tier;
    FunctionSet functions;
    Map callees;    /* by loop.kernel op */
    int file_count; /* of files that hold only kernels; 0 if they lie with the entry points */
} KernelSet;

KernelSet kernel_set_of(const Interface *interface, int tier);

/* What stands before a kernel's own name, as before conv2d_3. */
const char *kernel_prefix(const EntryPoint *entry, Tier tier, bool has_kernel_files);

const Callee *kernel_callee(const KernelSet *set, const Op *op);

/* The kernels of one file. The files count from 0, and are about equally long. */
void print_kernels(Text *out, const KernelSet *set, int file);
void print_kernel_prototypes(Text *out, const KernelSet *set);

#endif
