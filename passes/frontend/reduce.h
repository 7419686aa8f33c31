/* Builders that combine the elements along axes. */
#ifndef TOSA2C_PASSES_FRONTEND_REDUCE_H
#define TOSA2C_PASSES_FRONTEND_REDUCE_H

#include "passes/frontend/build.h"

typedef uint64_t Axes;

static inline Axes axis_bit(int axis)
{
    return (Axes)1 << axis;
}

/* How many elements go into each result. */
int64_t reduced_count(const Value *x, Axes axes);

/* `code` is one of TOSA's reductions. */
Value *make_reduction(const Builder *b, TosaCode code, Value *x, Axes axes, bool keeps_rank);

/* The index, in i32, of the first of the greatest or the least elements. */
Value *make_argmax(const Builder *b, Value *x, int axis);
Value *make_argmin(const Builder *b, Value *x, int axis);

/* Running sums. An exclusive one leaves out the element itself. */
Value *make_cumsum(const Builder *b, Value *x, int axis, bool is_exclusive, bool is_reversed);

/* These are of floats. */
Value *make_mean(const Builder *b, Value *x, Axes axes, bool keeps_rank);
Value *make_softmax(const Builder *b, Value *x, int axis);
Value *make_log_softmax(const Builder *b, Value *x, int axis);

#endif
