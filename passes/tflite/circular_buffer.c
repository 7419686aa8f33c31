/* CIRCULAR_BUFFER, of streaming models. It shifts its input into its result, and lets the rest of
 * the model run only in every n-th call. */
#include "passes/tflite/circular_buffer.h"

#include <math.h>

#include "passes/frontend/control.h"
#include "passes/tflite/rules.h"
#include "passes/tflite/state.h"
#include "tflite/flexbuffer.h"

/* Old files lack the option cycles_max, and TensorFlow Lite Micro then infers it from the shape.
 * This does the same. It refuses the one shape for which that runtime's answer also depends on how
 * many models it has loaded. */
static double calls_per_run(const Layer *l, Shape shape)
{
    const double given = trunc(custom_option(l->ctx, l->op, "cycles_max", 0));
    if (!(given <= INT32_MAX))
        layer_fail(l, "has %g for its option cycles_max", given);
    if (given > 0)
        return given;
    if (shape.dims[1] == 5 || shape.dims[1] == 13 || shape.dims[1] == 25)
        return 1;
    if (shape.dims[2] == 2 && shape.dims[3] == 96)
        layer_fail(l, "does not say how often the model goes on; give it the option cycles_max");
    return 2;
}

static void add_exit(const Layer *l, double period)
{
    const Builder *b = l->b;
    Conversion *c = l->conversion;
    if (c->depth)
        layer_fail(l, "cannot end a call from inside another subgraph");
    const Op *counter = private_variable(b, c, "calls", ELEM_I32, SHAPE(1), 0);
    Value *calls = make_with(b, TOSA_ADD, make_read(b, counter), 1);
    Value *is_due = make_with(b, TOSA_EQUAL, calls, period);
    make_write(b, counter, make_select(b, is_due, make_scalar(b, ELEM_I32, 0), calls));
    VEC_PUSH(l->ctx, &c->exits, (EarlyExit){b->block->last, is_due});
}

Value *tfl_circular_buffer(const Layer *l)
{
    const Builder *b = l->b;
    require_rank(b, l->in[0], 4, "input");
    const Type *declared = declared_result(l);
    if (declared->rank != 4 || declared->dims[1] < 1)
        layer_fail(l, "needs a result of rank 4 with a known number of slots");
    Shape shape = shape_of(l->in[0]);
    require_operand_shape(l, 0, SHAPE(1, 1, shape.dims[2], shape.dims[3]));
    shape.dims[1] = declared->dims[1];
    const Op *buffer = private_variable(b, l->conversion, "circular_buffer", ELEM_I8, shape,
                                        (double)lowered_zero(declared));
    Value *kept = make_slice_along(b, make_read(b, buffer), 1, 1, shape.dims[1] - 1);
    Value *slots = make_concat(b, 2, (Value *[]){kept, l->in[0]}, 1);
    make_write(b, buffer, slots);
    const double period = calls_per_run(l, shape);
    if (period > 1)
        add_exit(l, period);
    return slots;
}

/* Moves all the ops after the exit into a branch. */
static void guard_the_rest(const Builder *b, EarlyExit early)
{
    Branch *branches = NEW_ARRAY(b->ctx, Branch, 2);
    const Builder inside = builder_at_end(b->ctx, &branches[0].block, b->loc);
    while (early.after->next)
        op_move(&inside, early.after->next);
    make_branches(b, early.goes_on, &branches[0], &branches[1], 0);
}

void take_early_exits(Conversion *c, const Builder *b, const Type *source, Value **results)
{
    if (!c->exits.count)
        return;
    const Op **held = NEW_ARRAY(c->ctx, const Op *, source->result_count);
    for (int i = 0; i < source->result_count; i++) {
        held[i] = private_variable(b, c, "result", results[i]->type->elem, shape_of(results[i]),
                                   (double)lowered_zero(source->results[i]));
        const Builder after = builder_after(c->ctx, results[i]);
        make_write(&after, held[i], results[i]);
    }
    while (c->exits.count)
        guard_the_rest(b, VEC_POP(&c->exits));
    for (int i = 0; i < source->result_count; i++)
        results[i] = make_read(b, held[i]);
}
