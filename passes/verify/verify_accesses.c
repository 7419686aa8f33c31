/* Checks, without trusting the scheduler, that every load and store of the finished kernels stays
 * inside its buffer, and inside a row that its ring still holds.
 *
 * Intervals over the loops' counters clear nearly all accesses. For the others the counters' ranges
 * are halved until each part is clear or one iteration goes wrong, so no sound kernel is refused.
 * Offsets that depend on the model's input are judged only if they are checked indices. */
#include "passes/registry.h"
#include "passes/verify/rings.h"
#include "support/integer.h"

/* The limit for one access. A search along the edge of a guard takes some dozens. */
enum { MOST_HALVINGS = 2000 };

typedef enum { IS_TRUE, IS_FALSE, STARTS_LOOP, ENDS_LOOP } ConditionKind;

/* What holds wherever the current statement runs. */
typedef struct Condition {
    ConditionKind kind;
    const Frame *frame;
    const Expr *expr;
    int counter; /* of the loop */
    const struct Condition *outer;
} Condition;

typedef struct {
    Trace trace;
    const Condition *conditions;
    int row_counter; /* of the loop over the rows that the caller asked for; or 0 */
    RowUses row_uses;
} Checker;

/* `length` elements from the access's offset must lie in `allowed`. */
typedef struct {
    const Frame *frame;
    const Expr *access;
    int64_t length;
    Range allowed;
    Span (*offset)(const Trace *trace, const Frame *frame, const Expr *access);
    int halvings;
    Range reach; /* of the iteration that goes wrong */
} Claim;

/* A value that is at least 0 exactly where the condition holds. */
static Span margin(const Trace *trace, const Condition *condition)
{
    Span span = trace_value(trace, condition->frame, condition->expr);
    const Range value = span.range;
    const Range counter = trace->counters[condition->counter];
    const bool may_be_zero = value.low <= 0 && value.high >= 0;
    const bool may_be_true = value.low || value.high;
    switch (condition->kind) {
    case IS_TRUE: span.range = (Range){-may_be_zero, may_be_true - 1}; return span;
    case IS_FALSE: span.range = (Range){-may_be_true, may_be_zero - 1}; return span;
    case STARTS_LOOP:
        span.range = (Range){counter.low - value.high, counter.high - value.low};
        break;
    case ENDS_LOOP:
        span.range = (Range){value.low - 1 - counter.high, value.high - 1 - counter.low};
    }
    span.counters |= UINT64_C(1) << condition->counter;
    return span;
}

static int widest_counter(const Trace *trace, uint64_t counters)
{
    int widest = -1;
    int64_t most = 0;
    for (int c = 0; c < trace->counter_count; c++) {
        const int64_t width = trace->counters[c].high - trace->counters[c].low;
        if ((counters >> c & 1) && width > most) {
            widest = c;
            most = width;
        }
    }
    return widest;
}

static bool is_broken(Checker *c, Claim *claim)
{
    Trace *trace = &c->trace;
    const Span offset = claim->offset(trace, claim->frame, claim->access);
    claim->reach = range_add(offset.range, (Range){0, claim->length - 1});
    if (offset.is_data || range_contains(claim->allowed, claim->reach) ||
        claim->halvings++ > MOST_HALVINGS)
        return false;
    int counter = -1;
    for (const Condition *condition = c->conditions; condition; condition = condition->outer) {
        const Span span = margin(trace, condition);
        if (span.is_data || span.range.high < 0)
            return false;
        if (span.range.low < 0 && counter < 0)
            counter = widest_counter(trace, span.counters);
    }
    counter = counter < 0 ? widest_counter(trace, offset.counters) : counter;
    if (counter < 0)
        return true;
    const Range whole = trace->counters[counter];
    const int64_t middle = whole.low + (whole.high - whole.low) / 2;
    trace_set_counter(trace, counter, (Range){whole.low, middle});
    bool broken = is_broken(c, claim);
    trace_set_counter(trace, counter, (Range){middle + 1, whole.high});
    broken = broken || is_broken(c, claim);
    trace_set_counter(trace, counter, whole);
    return broken;
}

static void require(Checker *c, Claim claim, const char *what)
{
    if (is_broken(c, &claim))
        op_fatal(c->trace.ctx, c->trace.op,
                 "has %s() reach the elements %lld to %lld of %s of %lld",
                 claim.frame->function->name, (long long)claim.reach.low,
                 (long long)claim.reach.high, what, (long long)claim.allowed.high + 1);
}

static bool is_local(const Frame *frame, int variable)
{
    return frame->variables[variable].frame == frame && frame->variables[variable].definition;
}

static const Expr *definition_of(const Frame *frame, const Expr *expr)
{
    while (expr->kind == EXPR_VARIABLE && is_local(frame, expr->slot))
        expr = frame->variables[expr->slot].definition;
    return expr;
}

/* Follows an access back through local pointers, to the address that starts from a parameter. */
static const Expr *from_parameter(const Frame *frame, const Expr *access)
{
    while (is_local(frame, access->slot))
        access = frame->variables[access->slot].definition;
    return access;
}

static Span offset_in_row(const Trace *trace, const Frame *frame, const Expr *access)
{
    Span offset = trace_affine(trace, frame, access->affine);
    for (const Expr *link = access; is_local(frame, link->slot);) {
        link = frame->variables[link->slot].definition;
        offset = span_add(offset, trace_affine(trace, frame, link->affine));
    }
    return span_add(offset, trace_lanes(trace, access));
}

/* An access to a ring is at (row % capacity) * row_size plus a column, or, if the ring has one row
 * and that is the function's own, at the column alone. */
static void check_ring_access(Checker *c, Claim claim, bool writes)
{
    const Frame *frame = claim.frame;
    const Expr *start = from_parameter(frame, claim.access);
    RowUse use = {frame->function, trace_buffer(frame, claim.access), writes, .stride = 1,
                  .capacity = 1};
    if (start->arg_count) {
        const Expr *position = definition_of(frame, start->args[0]);
        const bool is_scaled = expr_is_prim(position, PRIM_MUL);
        const Expr *slot = is_scaled ? definition_of(frame, position->args[0]) : position;
        if (!expr_is_prim(slot, PRIM_REM) || slot->args[0]->kind != EXPR_INDEX ||
            slot->args[1]->value.i < 1)
            return;
        use.size = is_scaled ? position->args[1]->value.i : 1;
        claim.allowed.high = use.size - 1;
        claim.offset = offset_in_row;
        require(c, claim, "a ring's row");

        Affine row = *slot->args[0]->affine;
        use.capacity = slot->args[1]->value.i;
        use.stride = 0;
        for (int a = 0; a < MAX_AXES; a++) {
            if (c->row_counter && frame->axis_counters[a] == c->row_counter) {
                use.stride += row.scale[a];
                row.scale[a] = 0;
            }
        }
        use.rows = trace_affine(&c->trace, frame, &row).range;
    }
    if (c->row_counter)
        row_uses_add(c->trace.ctx, &c->row_uses, use);
}

/* A ring is a buffer that one function of a kernel writes and another reads. */
static bool is_ring(const Op *op, const Value *buffer)
{
    const Function *entry = &VEC_LAST(&kernel_properties(op)->functions);
    for (int i = 0; i < op->operand_count; i++)
        if (op_operand(op, i) == buffer)
            return entry->variables.items[i].is_written && i != kernel_output(op) &&
                   kernel_properties(op)->functions.count > 2;
    return false;
}

static void check_access(Checker *c, const Frame *frame, const Expr *access, int64_t length,
                         bool writes)
{
    const Value *buffer = trace_buffer(frame, access);
    if (!buffer)
        op_fatal(c->trace.ctx, c->trace.op, "has %s() use a pointer into no buffer",
                 frame->function->name);
    trace_set_counter(&c->trace, LANE_COUNTER, (Range){0, max64(access->lanes, 1) - 1});
    const Claim claim = {
        frame, access, length, {0, type_count(buffer->type) - 1}, .offset = trace_offset};
    if (!is_byte_lookup(access))
        require(c, claim, "a buffer");
    if (is_ring(c->trace.op, buffer))
        check_ring_access(c, claim, writes);
}

static void check_loads(Checker *c, const Frame *frame, const Expr *expr)
{
    if (!expr)
        return;
    const Condition *outer = c->conditions;
    for (int i = 0; i < expr->arg_count; i++) {
        const Condition side = {i == 1 ? IS_TRUE : IS_FALSE, frame, expr->args[0], .outer = outer};
        c->conditions = expr->kind == EXPR_WHEN && i ? &side : outer;
        check_loads(c, frame, expr->args[i]);
        c->conditions = outer;
    }
    if (expr->kind == EXPR_LOAD)
        check_access(c, frame, expr, max64(expr->depth, 1), false);
}

static void check_list(Checker *c, Frame *frame, const StmtList *list);

static void check_for(Checker *c, Frame *frame, const Stmt *loop)
{
    const Span first = trace_value(&c->trace, frame, loop->values.items[0]);
    const Span end = trace_value(&c->trace, frame, loop->values.items[1]);
    if (first.is_data || end.is_data || first.range.low >= end.range.high)
        return;
    const int counter = trace_add_counter(&c->trace, frame, loop->variable, loop->axis,
                                          (Range){first.range.low, end.range.high - 1});
    const int outer_row_counter = c->row_counter;
    const Condition starts = {STARTS_LOOP, frame, loop->values.items[0], counter, c->conditions};
    const Condition ends = {ENDS_LOOP, frame, loop->values.items[1], counter, &starts};
    if (loop->axis != NO_AXIS && loop->values.items[1]->kind != EXPR_CONSTANT)
        c->row_counter = counter;
    c->conditions = &ends;
    check_list(c, frame, &loop->body);
    c->conditions = starts.outer;
    c->row_counter = outer_row_counter;
    c->trace.counter_count--;
}

static void check_parallel(Checker *c, Frame *frame, const Stmt *loop)
{
    trace_add_counter(&c->trace, frame, loop->variable + 1, NO_AXIS, (Range){1, loop->count});
    const int band =
        trace_add_counter(&c->trace, frame, loop->variable, NO_AXIS, (Range){0, loop->count - 1});
    const Expr *bands = variable_value(c->trace.ctx, frame->function, loop->variable + 1,
                                       (Range){1, loop->count}, 0);
    const Condition ends = {ENDS_LOOP, frame, bands, band, c->conditions};
    c->conditions = &ends;
    check_list(c, frame, &loop->body);
    c->conditions = ends.outer;
    c->trace.counter_count -= 2;
}

static void check_block(Checker *c, Frame *frame, const Stmt *block)
{
    const Condition *outer = c->conditions;
    const Condition holds = {IS_TRUE, frame, block->values.count ? block->values.items[0] : NULL,
                             .outer = outer};
    c->conditions = holds.expr ? &holds : outer;
    check_list(c, frame, &block->body);
    c->conditions = outer;
}

static void check_call(Checker *c, const Frame *frame, const Stmt *call)
{
    const int counter_count = c->trace.counter_count;
    Frame *callee = trace_call(&c->trace, frame, call);
    check_list(c, callee, &callee->function->body);
    c->trace.counter_count = counter_count;
}

static void check_matrix(Checker *c, Frame *frame, const Stmt *matrix)
{
    Value *sums = NEW(c->trace.ctx, Value);
    sums->type = type_tensor_1d(c->trace.ctx, ELEM_I32, MATRIX_SUMS);
    frame->variables[matrix->variable] = (Binding){.buffer = sums};
    check_list(c, frame, &matrix->body);
}

static int64_t stored_length(const Stmt *stmt)
{
    if (stmt->kind != STMT_STORE)
        return stmt->count;
    return (stmt->values.count - 1) * max64(stmt->address->lanes, 1) +
           max64(stmt->address->depth, 1);
}

/* Checks a run of neighbouring elements. For a copy or a fill, the length covers them all, so
 * the address's lanes are ignored. */
static void check_run(Checker *c, const Frame *frame, const Stmt *stmt, const Expr *address,
                      bool writes)
{
    Expr start = *address;
    start.lanes = stmt->kind == STMT_STORE ? start.lanes : 0;
    check_loads(c, frame, start.args[0]);
    check_access(c, frame, &start, stored_length(stmt), writes);
}

static void check_stmt(Checker *c, Frame *frame, const Stmt *stmt)
{
    const bool has_addresses = stmt->kind == STMT_CALL || stmt->kind == STMT_COPY;
    for (int i = 0; i < stmt->values.count && !has_addresses; i++)
        check_loads(c, frame, stmt->values.items[i]);
    switch (stmt->kind) {
    case STMT_LET:
        check_loads(c, frame, stmt->address ? stmt->address->args[0] : NULL);
        trace_let(frame, stmt);
        break;
    case STMT_COPY: check_run(c, frame, stmt, stmt->values.items[0], false); /* fallthrough */
    case STMT_STORE:
    case STMT_FILL: check_run(c, frame, stmt, stmt->address, true); break;
    case STMT_FOR: check_for(c, frame, stmt); break;
    case STMT_PARALLEL: check_parallel(c, frame, stmt); break;
    case STMT_BLOCK:
    case STMT_PARTS: check_block(c, frame, stmt); break;
    case STMT_CALL: check_call(c, frame, stmt); break;
    case STMT_MATRIX: check_matrix(c, frame, stmt); break;
    case STMT_PREFETCH: check_loads(c, frame, stmt->address->args[0]); break;
    case STMT_PRODUCTS:
    case STMT_SET: break;
    }
}

static void check_list(Checker *c, Frame *frame, const StmtList *list)
{
    for (int i = 0; i < list->count; i++)
        check_stmt(c, frame, list->items[i]);
}

static void visit(Op *op, void *ctx)
{
    if (!kernel_properties(op))
        return;
    Checker c = {0};
    Frame *frame = trace_start(ctx, op, &c.trace);
    check_list(&c, frame, &frame->function->body);
    if (c.row_uses.count)
        check_rings(ctx, op, &c.row_uses);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit, run->ctx);
}

const Pass verify_accesses_pass = {
    .name = "verify-accesses",
    .summary = "Check that kernels stay inside their buffers, and read only rows that rings hold",
    .needs_lowered = FAMILY_TOSA | FAMILY_GENERIC,
    .run = run,
};
