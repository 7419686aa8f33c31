#include "passes/verify/trace.h"

#include "support/integer.h"

static const Span data = {.is_data = true};

static Frame *new_frame(Context *ctx, const Function *function)
{
    const Frame frame = {function, .variables = NEW_ARRAY(ctx, Binding, function->variables.count)};
    return COPY_ARRAY(ctx, Frame, &frame, 1);
}

Frame *trace_start(Context *ctx, const Op *op, Trace *trace)
{
    *trace = (Trace){ctx, op, .counter_count = FIRST_LOOP_COUNTER, .version = 1};
    trace->counters[CHECKED_COUNTER] = (Range){0, 1};
    Frame *frame = new_frame(ctx, &VEC_LAST(&kernel_properties(op)->functions));
    for (int i = 0; i < op->operand_count; i++)
        frame->variables[i].buffer = op_operand(op, i);
    return frame;
}

Frame *trace_call(Trace *trace, const Frame *caller, const Stmt *call)
{
    const Kernel *kernel = kernel_properties(trace->op);
    Frame *frame = new_frame(trace->ctx, &kernel->functions.items[call->variable]);
    for (int i = 0, axis = 0; i < call->values.count; i++) {
        const Expr *argument = call->values.items[i];
        if (frame->function->variables.items[i].is_pointer && argument->kind != EXPR_LOAD)
            op_fatal(trace->ctx, trace->op, "gives %s() a value in place of an address",
                     frame->function->name);
        frame->variables[i] = (Binding){.definition = argument, .frame = caller};
        if (frame->function->variables.items[i].is_axis)
            trace_add_counter(trace, frame, i, axis++, trace_value(trace, caller, argument).range);
    }
    return frame;
}

void trace_let(Frame *frame, const Stmt *let)
{
    const bool changes = frame->function->variables.items[let->variable].is_written;
    const Expr *value = let->address ? let->address : changes ? NULL : let->values.items[0];
    frame->variables[let->variable] = (Binding){.definition = value, .frame = frame};
}

int trace_add_counter(Trace *trace, Frame *frame, int variable, int axis, Range range)
{
    if (trace->counter_count == MAX_COUNTERS)
        op_fatal(trace->ctx, trace->op, "nests more than the limit of %d loops",
                 MAX_COUNTERS - FIRST_LOOP_COUNTER);
    const int counter = trace->counter_count++;
    frame->variables[variable] = (Binding){.counter = counter};
    if (axis != NO_AXIS)
        frame->axis_counters[axis] = counter;
    trace_set_counter(trace, counter, range);
    return counter;
}

void trace_set_counter(Trace *trace, int counter, Range range)
{
    trace->counters[counter] = range;
    trace->version++;
}

static Span point(int64_t value)
{
    return (Span){.range = {value, value}};
}

static bool is_point(Span span)
{
    return !span.is_data && span.range.low == span.range.high;
}

static Span scaled_counter(const Trace *trace, int counter, int64_t scale)
{
    return (Span){range_mul(trace->counters[counter], (Range){scale, scale}),
                  .counters = scale ? UINT64_C(1) << counter : 0};
}

Span trace_affine(const Trace *trace, const Frame *frame, const Affine *affine)
{
    Span span = point(affine->constant);
    for (int a = 0; a < MAX_AXES; a++)
        if (affine->scale[a])
            span = span_add(span, scaled_counter(trace, frame->axis_counters[a], affine->scale[a]));
    return span;
}

Span trace_lanes(const Trace *trace, const Expr *expr)
{
    return scaled_counter(trace, LANE_COUNTER, expr->lanes ? expr->stride : 0);
}

Value *trace_buffer(const Frame *frame, const Expr *access)
{
    const Binding *pointer = &frame->variables[access->slot];
    return pointer->definition && pointer->definition->kind == EXPR_LOAD
               ? trace_buffer(pointer->frame, pointer->definition)
               : pointer->buffer;
}

/* An address keeps the lanes of the access that it was made for, but they add nothing to its
 * offset. */
static Span address_offset(const Trace *trace, const Frame *frame, const Expr *address)
{
    const Binding *pointer = &frame->variables[address->slot];
    Span offset = trace_affine(trace, frame, address->affine);
    if (address->arg_count)
        offset = span_add(offset, trace_value(trace, frame, address->args[0]));
    if (pointer->definition)
        offset = span_add(offset, address_offset(trace, pointer->frame, pointer->definition));
    return offset;
}

Span trace_offset(const Trace *trace, const Frame *frame, const Expr *access)
{
    return span_add(address_offset(trace, frame, access), trace_lanes(trace, access));
}

static Span variable_span(const Trace *trace, Binding *binding)
{
    if (binding->counter)
        return scaled_counter(trace, binding->counter, 1);
    if (binding->definition && binding->version != trace->version) {
        binding->span = trace_value(trace, binding->frame, binding->definition);
        binding->version = trace->version;
    }
    return binding->definition ? binding->span : data;
}

static Span loaded_span(const Trace *trace, const Frame *frame, const Expr *load)
{
    const Value *buffer = trace_buffer(frame, load);
    const Attr *table = buffer ? value_constant(buffer) : NULL;
    Span span = table && !load->depth ? trace_offset(trace, frame, load) : data;
    if (!table || span.is_data)
        return data;
    if (!is_point(span))
        dense_bounds(table, &span.range.low, &span.range.high);
    else if (span.range.low >= 0 && span.range.low < type_count(buffer->type))
        span.range = point(dense_at(table, span.range.low).i).range;
    else
        return data;
    return span;
}

static Range truth_range(bool may_fail, bool may_hold)
{
    return (Range){!may_fail, may_hold};
}

static Range result_range(const Expr *expr, const Range *args)
{
    const Range a = args[0];
    const Range b = args[1];
    switch (expr->prim) {
    case PRIM_LT: return truth_range(a.high >= b.low, a.low < b.high);
    case PRIM_LE: return truth_range(a.high > b.low, a.low <= b.high);
    case PRIM_EQ: return truth_range(true, a.low <= b.high && b.low <= a.high);
    default: break;
    }
    const Range range = prim_range(expr->prim, expr->args[0]->type, args);
    return range_contains(elem_range(expr->type), range) ? range : elem_range(expr->type);
}

static Span chosen_span(const Trace *trace, const Frame *frame, const Expr *choice)
{
    const Span truth = trace_value(trace, frame, choice->args[0]);
    Span span =
        trace_value(trace, frame, choice->args[is_point(truth) && !truth.range.low ? 2 : 1]);
    if (!is_point(truth)) {
        const Span other = trace_value(trace, frame, choice->args[2]);
        span = (Span){range_union(span.range, other.range), span.counters | other.counters,
                      span.is_data || other.is_data};
    }
    return (Span){span.range, span.counters | truth.counters, span.is_data || truth.is_data};
}

static Span prim_span(const Trace *trace, const Frame *frame, const Expr *expr)
{
    if (expr->prim == PRIM_CHECK_INDEX && expr->args[1]->kind == EXPR_CONSTANT)
        return scaled_counter(trace, CHECKED_COUNTER, expr->args[1]->value.i - 1);
    if (expr->prim == PRIM_SELECT)
        return chosen_span(trace, frame, expr);
    if (expr->prim >= PRIM_DOT && expr->prim != PRIM_CLAMP)
        return data;
    Span span = {0};
    Range ranges[MAX_ARGS] = {{0}};
    Scalar values[MAX_ARGS] = {{0}};
    bool are_points = true;
    for (int i = 0; i < expr->arg_count; i++) {
        const Span arg = trace_value(trace, frame, expr->args[i]);
        if (arg.is_data)
            return data;
        span.counters |= arg.counters;
        ranges[i] = arg.range;
        values[i].i = arg.range.low;
        are_points &= is_point(arg);
    }
    if (expr->prim == PRIM_CLAMP)
        span.range = (Range){min64(max64(ranges[0].low, ranges[1].low), ranges[2].low),
                             min64(max64(ranges[0].high, ranges[1].high), ranges[2].high)};
    else if (are_points)
        span.range = point(prim_evaluate(expr->prim, expr->args[0]->type, values).i).range;
    else
        span.range = result_range(expr, ranges);
    return span;
}

Span trace_value(const Trace *trace, const Frame *frame, const Expr *expr)
{
    if (elem_is_float(expr->type))
        return data;
    switch (expr->kind) {
    case EXPR_CONSTANT: return point(expr->value.i);
    case EXPR_INDEX:
        return span_add(trace_affine(trace, frame, expr->affine), trace_lanes(trace, expr));
    case EXPR_VARIABLE: return variable_span(trace, &frame->variables[expr->slot]);
    case EXPR_LOAD: return loaded_span(trace, frame, expr);
    case EXPR_SPLAT: return trace_value(trace, frame, expr->args[0]);
    case EXPR_WHEN: return chosen_span(trace, frame, expr);
    case EXPR_PRIM: return prim_span(trace, frame, expr);
    default: return data;
    }
}
