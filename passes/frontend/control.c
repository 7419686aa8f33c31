#include "passes/frontend/control.h"

#include "ir/print.h"
#include "passes/frontend/layout.h"
#include "tosa/repair.h"

static const Type **types_of(Context *ctx, int count, Value *const *values)
{
    const Type **types = NEW_ARRAY(ctx, const Type *, count);
    for (int i = 0; i < count; i++)
        types[i] = values[i]->type;
    return types;
}

static Value **add_arguments(Context *ctx, Block *block, int count, Value *const *like)
{
    Value **arguments = NEW_ARRAY(ctx, Value *, count);
    for (int i = 0; i < count; i++)
        arguments[i] = block_add_argument(ctx, block, like[i]->type);
    return arguments;
}

/* Ends a region of `op`. A value of one element is reshaped to its result's shape. Any other
 * difference is an error, whose message starts with `fault`. */
static void yield_results(const Builder *b, const Op *op, Value *const *values, const char *fault)
{
    Value **yielded = NEW_ARRAY(b->ctx, Value *, op->result_count);
    for (int i = 0; i < op->result_count; i++) {
        const Type *type = op->results[i].type;
        const Type *given = values[i]->type;
        if (given != type &&
            (given->elem != type->elem || type_count(given) != 1 || type_count(type) != 1))
            diag_fatal(b->ctx, op->loc, "%s %s and %s, but tosa2c needs one shape at compile time",
                       fault, type_string(b->ctx, type), type_string(b->ctx, given));
        yielded[i] = make_reshape(b, values[i], shape_of(&op->results[i]));
    }
    op_create(b, &tosa_ops[TOSA_YIELD].def, op->result_count, yielded, 0, NULL);
}

static Value *as_condition(const Builder *b, Value *condition)
{
    if (condition->type->elem != ELEM_I1 || type_count(condition->type) != 1)
        build_fail(b, "its condition must be one boolean, but is %s",
                   type_string(b->ctx, condition->type));
    return condition;
}

WhileLoop begin_while(const Builder *b, int count, Value *const *initial)
{
    Context *ctx = b->ctx;
    Op *op = op_create(b, &tosa_ops[TOSA_WHILE_LOOP].def, count, initial, count,
                       types_of(ctx, count, initial));
    op_add_regions(ctx, op, 2);
    return (WhileLoop){
        .op = op,
        .test = builder_at_end(ctx, &op->regions[0], b->loc),
        .body = builder_at_end(ctx, &op->regions[1], b->loc),
        .tested = add_arguments(ctx, &op->regions[0], count, initial),
        .carried = add_arguments(ctx, &op->regions[1], count, initial),
    };
}

Value **end_while(const WhileLoop *loop, Value *condition)
{
    Context *ctx = loop->body.ctx;
    condition = as_condition(&loop->test, condition);
    op_create(&loop->test, &tosa_ops[TOSA_YIELD].def, 1, &condition, 0, NULL);
    yield_results(&loop->body, loop->op, loop->carried, "the loop carries a tensor that is both");
    repair_departures(ctx, loop->op);
    return op_result_values(ctx, loop->op);
}

CountedLoop begin_counted(const Builder *b, int64_t trips, int count, Value *const *initial)
{
    Value **values = NEW_ARRAY(b->ctx, Value *, count + 1);
    values[0] = make_scalar(b, ELEM_I32, 0);
    for (int i = 0; i < count; i++)
        values[i + 1] = initial[i];
    if (trips == 1)
        return (CountedLoop){*b, values[0], values + 1, .trips = trips};
    const WhileLoop loop = begin_while(b, count + 1, values);
    return (CountedLoop){loop.body, loop.carried[0], loop.carried + 1, trips, loop};
}

Value **end_counted(const CountedLoop *counted, Value *goes_on)
{
    if (counted->trips == 1)
        return counted->carried;
    const Builder *b = &counted->b;
    const WhileLoop *loop = &counted->loop;
    const double end = (double)counted->trips;
    Value *next = make_with(b, TOSA_ADD, counted->index, 1);
    loop->carried[0] =
        goes_on ? make_select(b, goes_on, next, make_scalar(b, ELEM_I32, end)) : next;
    return end_while(loop, make_from(&loop->test, TOSA_GREATER, end, loop->tested[0])) + 1;
}

Value *with_trip_row(const CountedLoop *counted, Value *rows, Value *row)
{
    const Builder *b = &counted->b;
    const Shape shape = shape_of(rows);
    if (shape.dims[0] == 1)
        return make_reshape(b, row, shape);
    const int64_t width = type_count(row->type);
    rows = make_reshape(b, rows, SHAPE(1, shape.dims[0], width));
    Value *place = make_reshape(b, counted->index, SHAPE(1, 1));
    row = make_reshape(b, row, SHAPE(1, 1, width));
    return make_reshape(b, MAKE_OP(b, TOSA_SCATTER, row->type->elem, NULL, rows, place, row),
                        shape);
}

Value **make_branches(const Builder *b, Value *condition, Branch *then, Branch *otherwise,
                      int count)
{
    Context *ctx = b->ctx;
    condition = as_condition(b, condition);
    Op *op = op_create(b, &tosa_ops[TOSA_COND_IF].def, 1, &condition, count,
                       types_of(ctx, count, then->results));
    op_add_regions(ctx, op, 2);
    Branch *const branches[] = {then, otherwise};
    for (int r = 0; r < 2; r++) {
        region_take(&op->regions[r], &branches[r]->block);
        const Builder inside = builder_at_end(ctx, &op->regions[r], b->loc);
        yield_results(&inside, op, branches[r]->results, "the branches give");
    }
    repair_departures(ctx, op);
    return op_result_values(ctx, op);
}
