#include "passes/verify/rings.h"

#include "support/integer.h"

/* Rows advance evenly, so a fault shows soon after the rings have filled. */
enum { MOST_STEPS = 200, MOST_OUTER_TRIPS = 2 };

typedef struct {
    const RowUse *writer;
    int64_t row_count;
    Range held; /* empty if high < low */
} Ring;

typedef struct {
    Trace trace;
    Frame *frame;
    const RowUses *uses;
    VEC(Ring) rings;
} Rehearsal;

void row_uses_add(Context *ctx, RowUses *uses, RowUse use)
{
    for (int i = 0; i < uses->count; i++) {
        RowUse *known = &uses->items[i];
        if (known->function == use.function && known->buffer == use.buffer &&
            known->writes == use.writes && known->stride == use.stride &&
            known->capacity == use.capacity) {
            known->rows = range_union(known->rows, use.rows);
            return;
        }
    }
    VEC_PUSH(ctx, uses, use);
}

static Range rows_of(const RowUse *use, Range iterations)
{
    return range_add(range_mul(iterations, (Range){use->stride, use->stride}), use->rows);
}

/* A reader may take each row in several parts. */
static void check_read(const Rehearsal *r, const Ring *ring, const RowUse *use, Range iterations)
{
    const RowUse *writer = ring->writer;
    const int64_t parts = use->capacity / writer->capacity;
    if (use->capacity != parts * writer->capacity ||
        (use->size && writer->size && use->size * parts != writer->size))
        op_fatal(r->trace.ctx, r->trace.op, "has %s() read a ring of %lld rows as one of %lld",
                 use->function->name, (long long)writer->capacity, (long long)use->capacity);
    const Range window = rows_of(use, iterations);
    const Range rows = {max64(floor_div(window.low, parts), 0),
                        min64(floor_div(window.high, parts), ring->row_count - 1)};
    if (rows.low <= rows.high && !range_contains(ring->held, rows))
        op_fatal(r->trace.ctx, r->trace.op,
                 "has %s() read the rows %lld to %lld of a ring that holds %lld to %lld",
                 use->function->name, (long long)rows.low, (long long)rows.high,
                 (long long)ring->held.low, (long long)ring->held.high);
}

static void write_rows(Ring *ring, Range iterations)
{
    const Range rows = rows_of(ring->writer, iterations);
    const bool goes_on = ring->held.low <= ring->held.high && rows.low == ring->held.high + 1;
    ring->held =
        (Range){max64(goes_on ? ring->held.low : rows.low, rows.high + 1 - ring->writer->capacity),
                rows.high};
}

static int64_t value_of(const Rehearsal *r, const Expr *expr)
{
    return trace_value(&r->trace, r->frame, expr).range.low;
}

/* A call's last two arguments are the first iteration to run and the one after the last. */
static void rehearse_call(Rehearsal *r, const Stmt *call)
{
    const Function *callee = &kernel_properties(r->trace.op)->functions.items[call->variable];
    if (call->values.count < 2)
        return;
    const Range iterations = {value_of(r, call->values.items[call->values.count - 2]),
                              value_of(r, VEC_LAST(&call->values)) - 1};
    for (int i = 0; i < r->rings.count && iterations.low <= iterations.high; i++) {
        Ring *ring = &r->rings.items[i];
        if (ring->writer->function == callee) {
            write_rows(ring, iterations);
            continue;
        }
        for (const RowUse *use = r->uses->items; use < r->uses->items + r->uses->count; use++)
            if (use->function == callee && use->buffer == ring->writer->buffer && !use->writes)
                check_read(r, ring, use, iterations);
    }
}

static bool makes_calls(const StmtList *list)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i]->kind == STMT_CALL)
            return true;
    return false;
}

static void rehearse(Rehearsal *r, const StmtList *list);

static void rehearse_loop(Rehearsal *r, const Stmt *loop, int variable, Range range)
{
    const bool takes_steps = loop->kind == STMT_FOR && makes_calls(&loop->body);
    const int counter = trace_add_counter(&r->trace, r->frame, variable,
                                          loop->kind == STMT_FOR ? loop->axis : NO_AXIS, range);
    for (int i = 0; i < r->rings.count; i++)
        r->rings.items[i].held = (Range){0, -1};
    range.high = min64(range.high, range.low + (takes_steps ? MOST_STEPS : MOST_OUTER_TRIPS) - 1);
    for (int64_t trip = range.low; trip <= range.high; trip++) {
        trace_set_counter(&r->trace, counter, (Range){trip, trip});
        rehearse(r, &loop->body);
    }
    r->trace.counter_count--;
}

static void rehearse_bands(Rehearsal *r, const Stmt *parallel, int64_t bands)
{
    trace_add_counter(&r->trace, r->frame, parallel->variable + 1, NO_AXIS, (Range){bands, bands});
    rehearse_loop(r, parallel, parallel->variable, (Range){max64(bands - 2, 0), bands - 1});
    r->trace.counter_count--;
}

static void rehearse(Rehearsal *r, const StmtList *list)
{
    for (int i = 0; i < list->count; i++) {
        const Stmt *stmt = list->items[i];
        if (stmt->kind == STMT_LET) {
            trace_let(r->frame, stmt);
        } else if (stmt->kind == STMT_CALL) {
            rehearse_call(r, stmt);
        } else if (stmt->kind == STMT_FOR) {
            rehearse_loop(r, stmt, stmt->variable,
                          (Range){value_of(r, stmt->values.items[0]),
                                  value_of(r, stmt->values.items[1]) - 1});
        } else if (stmt->kind == STMT_PARALLEL) {
            rehearse_bands(r, stmt, 1);
            rehearse_bands(r, stmt, stmt->count);
        }
    }
}

/* How many iterations the function has: the highest end that any call gives it. */
static int64_t iteration_count(const Kernel *kernel, const StmtList *list, const Function *function)
{
    int64_t count = 0;
    for (int i = 0; i < list->count; i++) {
        const Stmt *stmt = list->items[i];
        count = max64(count, iteration_count(kernel, &stmt->body, function));
        if (stmt->kind != STMT_CALL || &kernel->functions.items[stmt->variable] != function)
            continue;
        const Expr *end = VEC_LAST(&stmt->values);
        end = expr_is_prim(end, PRIM_MIN) ? end->args[1] : end;
        count = max64(count, end->kind == EXPR_CONSTANT ? end->value.i : INT32_MAX);
    }
    return count;
}

void check_rings(Context *ctx, const Op *op, const RowUses *uses)
{
    Rehearsal r = {.uses = uses};
    r.frame = trace_start(ctx, op, &r.trace);
    const StmtList *body = &r.frame->function->body;
    for (const RowUse *use = uses->items; use < uses->items + uses->count; use++)
        if (use->writes)
            VEC_PUSH(ctx, &r.rings,
                     (Ring){use, .row_count =
                                     iteration_count(kernel_properties(op), body, use->function)});
    rehearse(&r, body);
}
