/* Prints the calls of kernels, and keeps track of what the function around them needs. */
#ifndef TOSA2C_EMIT_CALLER_H
#define TOSA2C_EMIT_CALLER_H

#include "emit/kernel_set.h"
#include "emit/weights.h"

/* What all the functions of a model's entry points share. */
typedef struct {
    Context *ctx;
    const Interface *interface;
    Weights *weights;
    Text *functions; /* the finished ones; a function is added after those that it calls */
    /* The entry point and tier that are being printed: */
    const EntryPoint *entry;
    const Op *func;
    const KernelSet *kernels;
    bool shares_floats; /* with the user's code, a later call or a custom operator */
    int part_count, custom_count, check_count;
    int progress_words;
} Code;

/* The body of one function that calls kernels. */
typedef struct {
    Code *code;
    Text text;
    VEC(const Port *) ports; /* those that it uses */
    Map used;                /* the same ports, as a set */
    bool uses_pool[MAX_POOLS];
    bool uses_state, uses_weights, has_status, has_checks;
    bool switches_floats, saves_matrix;
    FloatState float_state; /* after what is printed so far */
    int resume_count;       /* of the labels at which a slice can go on */
    int callee_words;       /* the most progress that one of its callees keeps */
} Caller;

/* A C pointer to the buffer. A constant that has no name yet gets `constant_name`. */
const char *caller_buffer(Caller *caller, const Value *buffer, const char *constant_name);

/* Prints a switch unless the state is right already, so a run of kernels shares one. The standard
 * state also borrows the matrix unit. */
void caller_switch_floats(Caller *caller, FloatState wanted, int depth);

bool caller_has_slices(const Caller *caller);

/* If what lies between these two spends the budget, the function returns, and the next slice comes
 * back to it. It keeps `words` words of progress. Without slices, both print nothing. */
void caller_start_resumable(Caller *caller, int words, int depth);
void caller_end_resumable(Caller *caller, int depth);

/* With the layer's hooks and its self-test around it. */
void call_kernel(Caller *caller, const Op *op, int depth);

#endif
