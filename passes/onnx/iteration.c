#include "passes/onnx/iteration.h"

#include "passes/frontend/control.h"
#include "passes/tosa/fold.h"
#include "support/integer.h"

enum { UNKNOWN_TRIPS = -1, MAX_COUNTING_WORK = 1 << 21, MAX_COUNTER_ELEMENTS = 64 };

/* Puts the values that a loop carries at the start of `carried`, and gives their number. */
static int pick_changing(const Iteration *it, Value *const *state, Value **carried)
{
    int count = 0;
    for (int i = 0; i < it->state_count; i++)
        if (!it->is_kept[i])
            carried[count++] = state[i];
    return count;
}

/* Puts the carried values together with the kept ones, and leaves room for the rows. Kept values
 * stay outside the loop, so constants among them are still known in the body. */
static Value **state_with(const Iteration *it, Value *const *carried)
{
    Value **state = NEW_ARRAY(it->n->ctx, Value *, it->state_count + it->row_count + 1);
    for (int i = 0; i < it->state_count; i++)
        state[i] = it->is_kept[i] ? it->initial[i] : *carried++;
    return state;
}

/* A while_loop that carries the index first, and its body for any trip. */
typedef struct {
    const Iteration *it;
    WhileLoop loop;
    Value **before, **after;
} OpenLoop;

static void open_loop(Context *ctx, void *argument)
{
    OpenLoop *open = argument;
    const Iteration *it = open->it;
    Value **initial = NEW_ARRAY(ctx, Value *, it->state_count + 1);
    initial[0] = make_scalar(it->n->b, ELEM_I64, 0);
    open->loop = begin_while(it->n->b, 1 + pick_changing(it, it->initial, initial + 1), initial);
    open->before = state_with(it, open->loop.carried + 1);
    open->after = it->trip(it, &open->loop.body, open->loop.carried[0], open->before);
}

/* Lowers the body for any trip. If that fails it reports nothing, since the body may still be
 * lowered once for each trip. */
static bool try_to_open(OpenLoop *open)
{
    Context *ctx = open->it->n->ctx;
    Translation *t = open->it->n->frame->translation;
    const Translation before = *t;
    DiagnosticHandler *const handler = ctx->handler;
    const int error_count = ctx->error_count;
    ctx->handler = NULL;
    const bool is_open = context_guard(ctx, open_loop, open);
    ctx->handler = handler;
    ctx->error_count = error_count;
    t->depth = before.depth;
    while (t->branches.count > before.branches.count) {
        Block *abandoned = VEC_POP(&t->branches);
        FOR_EACH_OP (op, abandoned)
            op_erase(op);
    }
    return is_open;
}

static bool can_be_carried(const Value *value)
{
    return value->type->elem && type_count(value->type);
}

static bool keeps_its_shapes(const OpenLoop *open)
{
    const Iteration *it = open->it;
    for (int i = 0; i < it->state_count + it->row_count; i++) {
        const bool is_state = i < it->state_count;
        if ((is_state ? !it->is_kept[i] : it->needs_rows) &&
            (!can_be_carried(open->after[i]) ||
             (is_state && open->after[i]->type != open->before[i]->type)))
            return false;
    }
    return true;
}

static Value **close_loop(const OpenLoop *open)
{
    const Iteration *it = open->it;
    const WhileLoop *loop = &open->loop;
    loop->carried[0] = make_with(&loop->body, TOSA_ADD, loop->carried[0], 1);
    pick_changing(it, open->after, loop->carried + 1);
    Value *goes_on = make_binary(&loop->test, TOSA_GREATER, it->limit, loop->tested[0]);
    if (it->has_condition)
        goes_on = make_binary(&loop->test, TOSA_LOGICAL_AND, goes_on,
                              state_with(it, loop->tested + 1)[0]);
    return state_with(it, end_while(loop, goes_on) + 1);
}

static const Attr *elements_in(const Map *known, const Value *value)
{
    return value_constant(value) ? value_constant(value) : map_get(known, value);
}

static const Attr *evaluate_in(Context *ctx, const Map *known, const Op *op)
{
    const Attr *operands[MAX_FOLDED_OPERANDS];
    if (op->result_count != 1 || op->operand_count > MAX_FOLDED_OPERANDS || !can_evaluate(op) ||
        type_count(op_result(op)->type) > MAX_COUNTER_ELEMENTS)
        return NULL;
    for (int i = 0; i < op->operand_count; i++) {
        operands[i] = elements_in(known, op_operand(op, i));
        if (!operands[i] || operands[i]->count > MAX_COUNTER_ELEMENTS)
            return NULL;
    }
    const Attr *result = NULL;
    return evaluate_op(ctx, op, operands, &result) ? NULL : result;
}

/* Evaluates one trip on the known parts of the state, such as a counter. Gives the number of the
 * body's ops, as a measure of the work. */
static int run_known_part(const OpenLoop *open, int64_t trip, const Attr **state)
{
    const Iteration *it = open->it;
    Context *ctx = it->n->ctx;
    const Value *index = open->loop.carried[0];
    Map known = {0};
    int work = 1;
    map_put(ctx, &known, index, attr_splat(ctx, index->type, (Scalar){.i = trip}));
    for (int i = 0; i < it->state_count; i++)
        map_put(ctx, &known, open->before[i], state[i]);
    for (const Op *op = open->loop.body.block->first; op; op = op->next, work++)
        if (op->result_count)
            map_put(ctx, &known, op_result(op), evaluate_in(ctx, &known, op));
    for (int i = 0; i < it->state_count; i++)
        state[i] = elements_in(&known, open->after[i]);
    map_clear(ctx, &known);
    return work;
}

static int64_t known_limit(const Iteration *it)
{
    const Attr *limit = known_elements(it->n, it->limit);
    return limit ? max64(dense_at(limit, 0).i, 0) : UNKNOWN_TRIPS;
}

static int64_t count_trips(const OpenLoop *open)
{
    const Iteration *it = open->it;
    const int64_t limit = known_limit(it);
    if (!it->has_condition || limit == UNKNOWN_TRIPS)
        return limit;
    const Attr **state = NEW_ARRAY(it->n->ctx, const Attr *, it->state_count);
    for (int i = 0; i < it->state_count; i++)
        state[i] = value_constant(it->initial[i]);
    const Attr *fixed = value_constant(open->after[0]);
    for (int64_t trip = 0, work = 0; state[0] && work < MAX_COUNTING_WORK; trip++) {
        if (trip == limit || !dense_at(state[0], 0).i)
            return trip;
        if (fixed && dense_at(fixed, 0).i)
            return limit;
        work += run_known_part(open, trip, state);
    }
    return UNKNOWN_TRIPS;
}

/* `rows` are the rows of some trip, and give only their types. */
static Value **loop_with_rows(const Iteration *it, int64_t trips, Value *const *rows)
{
    const Builder *b = it->n->b;
    Value **initial = NEW_ARRAY(b->ctx, Value *, it->state_count + it->row_count);
    const int count = pick_changing(it, it->initial, initial);
    for (int r = 0; r < it->row_count; r++) {
        Shape shape = SHAPE(trips);
        shape_append(b, &shape, rows[r]->type->rank, rows[r]->type->dims);
        initial[count + r] = make_splat(b, rows[r]->type->elem, shape, 0);
    }
    Value **last = initial;
    if (trips) {
        const CountedLoop loop = begin_counted(b, trips, count + it->row_count, initial);
        Value **after = it->trip(it, &loop.b, loop.index, state_with(it, loop.carried));
        pick_changing(it, after, loop.carried);
        for (int r = 0; r < it->row_count; r++)
            loop.carried[count + r] =
                with_trip_row(&loop, loop.carried[count + r], after[it->state_count + r]);
        last = end_counted(&loop, NULL);
    }
    Value **results = state_with(it, last);
    for (int r = 0; r < it->row_count; r++)
        results[it->state_count + r] = last[count + r];
    return results;
}

static Value *stack_rows(const Iteration *it, Value **const *trips, int count, int row)
{
    const Node *n = it->n;
    Value **rows = NEW_ARRAY(n->ctx, Value *, count + 1);
    for (int trip = 0; trip < count; trip++) {
        rows[trip] = trips[trip][it->state_count + row];
        if (!rows[trip]->type->elem)
            node_fail(n, "can only stack tensors of numbers");
    }
    return count ? make_stack(n->b, count, rows, 0) : make_splat(n->b, ELEM_F32, SHAPE(0), 0);
}

/* Lowers the body once for each trip. The first is lowered before an unknown number of trips is
 * refused, so that a fault in the body itself is what the user sees. */
static Value **unroll(const Iteration *it)
{
    const Node *n = it->n;
    const int64_t limit = known_limit(it);
    VEC(Value **) trips = {0};
    Value *const *state = it->initial;
    while (trips.count != limit) {
        const Attr *goes_on = it->has_condition ? known_elements(n, state[0]) : NULL;
        if (goes_on && !dense_at(goes_on, 0).i)
            break;
        Value **after = it->trip(it, n->b, make_scalar(n->b, ELEM_I64, trips.count), state);
        if (limit == UNKNOWN_TRIPS || (it->has_condition && !goes_on))
            refuse_dependence_on_data(n, "number of trips, with which its shapes change");
        VEC_PUSH(n->ctx, &trips, after);
        state = after;
    }
    Value **results = NEW_ARRAY(n->ctx, Value *, it->state_count + it->row_count + 1);
    for (int i = 0; i < it->state_count; i++)
        results[i] = state[i];
    for (int r = 0; r < it->row_count && it->needs_rows; r++)
        results[it->state_count + r] = stack_rows(it, trips.items, trips.count, r);
    return results;
}

Value **iterate(const Iteration *it)
{
    for (int i = 0; i < it->state_count; i++)
        if (!it->is_kept[i] && !can_be_carried(it->initial[i]))
            return unroll(it);
    OpenLoop open = {.it = it};
    const bool is_loop = try_to_open(&open) && keeps_its_shapes(&open);
    if (is_loop && !it->needs_rows)
        return close_loop(&open);
    const int64_t trips = is_loop ? count_trips(&open) : UNKNOWN_TRIPS;
    if (open.loop.op)
        op_erase(open.loop.op);
    if (!is_loop)
        return unroll(it);
    if (trips == UNKNOWN_TRIPS)
        refuse_dependence_on_data(it->n, "number of trips, which is an extent of its outputs");
    return loop_with_rows(it, trips, open.after + it->state_count);
}
