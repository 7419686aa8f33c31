/* Builders that combine the elements along axes. */
#ifndef TOSA2C_PASSES_FRONTEND_REDUCE_H
#define TOSA2C_PASSES_FRONTEND_REDUCE_H

#include "passes/frontend/build.h"

typedef uint64_t Axes;

static inline Axes axis_bit(int axis)
{
    return (Axes)1 << axis;
}

static inline Axes axes_from(int first, int end)
{
    return axis_bit(end) - axis_bit(first);
}

Axes axes_in(Shape listed);

/* How many elements go into each result. */
int64_t reduced_count(const Value *x, Axes axes);

/* `code` is one of TOSA's reductions. */
Value *make_reduction(const Builder *b, TosaCode code, Value *x, Axes axes, bool keeps_rank);

/* Gives numbers whose order is the reverse of that of `x`. Doing it twice gives `x` again. */
Value *make_reversed_order(const Builder *b, Value *x);

/* The index, in i32, of the first of the greatest or the least elements. */
Value *make_argmax(const Builder *b, Value *x, int axis);
Value *make_argmin(const Builder *b, Value *x, int axis);

typedef enum { RUNNING_SUM, RUNNING_PRODUCT, RUNNING_LOG_SUM_EXP } Running;

/* Combines each element with those before it. An exclusive result leaves out the element itself. */
Value *make_running(const Builder *b, Running how, Value *x, int axis, bool is_exclusive,
                    bool is_reversed);

/* It is truncated. The sum does not wrap. */
Value *make_integer_mean(const Builder *b, Value *x, Axes axes, bool keeps_rank);

/* These are of floats. */
Value *make_mean(const Builder *b, Value *x, Axes axes, bool keeps_rank);
Value *make_softmax(const Builder *b, Value *x, int axis);
Value *make_log_softmax(const Builder *b, Value *x, int axis);

/* log(sum(terms)), which keeps the rank. Terms of exactly 1, such as a softmax's greatest, are
 * summed apart, so that they do not round much smaller ones away. */
Value *make_log_of_sum(const Builder *b, Value *terms, Axes axes);

/* The statistics keep the rank. */
typedef struct {
    Value *mean, *variance;
    Value *inverse_deviation; /* 1 / sqrt(variance + epsilon) */
    Value *centered, *normalized;
} Moments;

Moments make_moments(const Builder *b, Value *x, Axes axes, double epsilon);

/* x / sqrt(the mean of its squares + epsilon). */
Value *make_rms_normalized(const Builder *b, Value *x, Axes axes, double epsilon);

#endif
