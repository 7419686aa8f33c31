/* Interval arithmetic on a kernel's integers, given a range for each of its loops' counters.
 *
 * This reads only finished kernels, and trusts no range that an earlier pass worked out. */
#ifndef TOSA2C_PASSES_VERIFY_TRACE_H
#define TOSA2C_PASSES_VERIFY_TRACE_H

#include "loops/kernel.h"

/* Two counters belong to no loop. One is the lane of a vector. The other is 0 or 1, and moves a
 * checked index from its lowest value to its highest. */
enum { LANE_COUNTER, CHECKED_COUNTER, FIRST_LOOP_COUNTER, MAX_COUNTERS = 64 };

typedef struct {
    Range range;       /* a single value, if each counter that it depends on has one */
    uint64_t counters; /* a bit for each counter that it depends on */
    bool is_data;      /* it depends on the model's input, and its range says nothing */
} Span;

typedef struct Frame Frame;

typedef struct {
    Value *buffer;          /* of a pointer that is an operand of the op */
    const Expr *definition; /* a value or an address, in `frame` */
    const Frame *frame;
    int counter; /* or 0 */
    Span span;
    int64_t version; /* the trace's version when `span` was worked out */
} Binding;

/* One call of a function. */
struct Frame {
    const Function *function;
    Binding *variables;
    int axis_counters[MAX_AXES];
};

typedef struct {
    Context *ctx;
    const Op *op;
    Range counters[MAX_COUNTERS];
    int counter_count;
    int64_t version;
} Trace;

/* Gives the frame of the kernel's last function. */
Frame *trace_start(Context *ctx, const Op *op, Trace *trace);
Frame *trace_call(Trace *trace, const Frame *caller, const Stmt *call); /* may add counters */
void trace_let(Frame *frame, const Stmt *let);

/* Counters nest; the caller drops the last by lowering `counter_count`. `axis` may be NO_AXIS. */
int trace_add_counter(Trace *trace, Frame *frame, int variable, int axis, Range range);
void trace_set_counter(Trace *trace, int counter, Range range);

Span trace_value(const Trace *trace, const Frame *frame, const Expr *expr);
Span trace_affine(const Trace *trace, const Frame *frame, const Affine *affine);

/* How far the current lane lies from the first. */
Span trace_lanes(const Trace *trace, const Expr *expr);

/* The buffer of an access, and the offset in it of the current lane's first element. */
Value *trace_buffer(const Frame *frame, const Expr *access);
Span trace_offset(const Trace *trace, const Frame *frame, const Expr *access);

static inline Span span_add(Span a, Span b)
{
    return (Span){range_add(a.range, b.range), a.counters | b.counters, a.is_data || b.is_data};
}

#endif
