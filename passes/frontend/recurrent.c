#include "passes/frontend/recurrent.h"

#include "passes/frontend/contraction.h"
#include "passes/frontend/control.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"

#define NORM_EPSILON 1e-8

/* Undoes a step for the samples that have ended, and gives its output. */
static Value *within_lengths(const CountedLoop *loop, Value *lengths, int count, Value *const *old)
{
    const Builder *b = &loop->b;
    Value *goes_on = make_binary(b, TOSA_GREATER, make_unsqueeze(b, lengths, 1), loop->index);
    Value *output =
        make_select(b, goes_on, loop->carried[0], make_scalar(b, old[0]->type->elem, 0));
    for (int i = 0; i < count; i++)
        loop->carried[i] = make_select(b, goes_on, loop->carried[i], old[i]);
    return output;
}

Value *make_recurrence(const Builder *b, Sequence sequence, int state_count, Value **state,
                       RecurrentStep *step, const void *cell)
{
    Shape shape = SHAPE(sequence.steps->type->dims[0]);
    shape_append(b, &shape, state[0]->type->rank, state[0]->type->dims);
    Value **carried = NEW_ARRAY(b->ctx, Value *, state_count + 1);
    for (int i = 0; i < state_count; i++)
        carried[i] = state[i];
    carried[state_count] = make_splat(b, state[0]->type->elem, shape, 0);
    if (!type_count(carried[state_count]->type))
        return carried[state_count];

    const CountedLoop loop = begin_counted(b, shape.dims[0], state_count + 1, carried);
    Value **old = COPY_ARRAY(b->ctx, Value *, loop.carried, state_count);
    step(&loop.b, cell, make_gather(&loop.b, sequence.steps, loop.index, 0, 0), loop.carried);
    Value *output = sequence.lengths ? within_lengths(&loop, sequence.lengths, state_count, old)
                                     : loop.carried[0];
    loop.carried[state_count] = with_trip_row(&loop, loop.carried[state_count], output);
    carried = end_counted(&loop, NULL);
    for (int i = 0; i < state_count; i++)
        state[i] = carried[i];
    return carried[state_count];
}

Value *make_step_products(const Builder *b, Value *steps, Value *weights, Value *bias)
{
    Shape shape = shape_of(steps);
    shape.dims[2] = weights->type->dims[0];
    return make_reshape(b, make_dense(b, (Contraction){steps, weights, .bias = bias}), shape);
}

Value *make_joined_gates(const Builder *b, Value *const *tensors)
{
    Value *present[GATE_COUNT];
    int count = 0;
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        if (tensors[gate])
            present[count++] = tensors[gate];
    return folded_throughout(b, make_concat(b, count, present, 0));
}

Value *make_gate_slice(const Builder *b, Value *gates, Gate gate, int64_t units)
{
    return make_slice_along(b, gates, 1, gates->type->dims[1] - (GATE_COUNT - gate) * units, units);
}

static Value *open_gate(const Builder *b, const Lstm *lstm, Gate gate, Value *sums, Value *cell)
{
    Value *x = make_gate_slice(b, sums, gate, cell->type->dims[1]);
    if (lstm->peepholes[gate])
        x = make_binary(b, TOSA_ADD, x, make_binary(b, TOSA_MUL, cell, lstm->peepholes[gate]));
    if (lstm->norm_weights[gate]) {
        x = make_moments(b, x, axis_bit(1), NORM_EPSILON).normalized;
        x = make_binary(b, TOSA_MUL, x, lstm->norm_weights[gate]);
        x = make_binary(b, TOSA_ADD, x, lstm->biases[gate]);
    }
    return lstm->activate(b, gate == GATE_CELL ? LSTM_OF_CANDIDATE : LSTM_OF_GATES, x, lstm->user);
}

static Value *next_cell(const Builder *b, const Lstm *lstm, Value *sums, Value *cell)
{
    Value *forget = open_gate(b, lstm, GATE_FORGET, sums, cell);
    Value *input = lstm->biases[GATE_INPUT] ? open_gate(b, lstm, GATE_INPUT, sums, cell)
                                            : make_from(b, TOSA_SUB, 1, forget);
    forget = lstm->forgets_for_input ? make_from(b, TOSA_SUB, 1, input) : forget;
    Value *added = make_binary(b, TOSA_MUL, input, open_gate(b, lstm, GATE_CELL, sums, cell));
    cell = make_binary(b, TOSA_ADD, make_binary(b, TOSA_MUL, forget, cell), added);
    return make_clamp(b, cell, -lstm->cell_limit, lstm->cell_limit);
}

static void lstm_step(const Builder *b, const void *user, Value *input, Value **state)
{
    const Lstm *lstm = user;
    Value *sums =
        make_dense(b, (Contraction){state[LSTM_HIDDEN], .weights = lstm->recurrent_weights});
    sums = make_binary(b, TOSA_ADD, input, sums);
    Value *cell = state[LSTM_CELL] = next_cell(b, lstm, sums, state[LSTM_CELL]);
    Value *output = open_gate(b, lstm, GATE_OUTPUT, sums, cell);
    Value *hidden =
        make_binary(b, TOSA_MUL, output, lstm->activate(b, LSTM_OF_CELL, cell, lstm->user));
    if (lstm->projection) {
        hidden =
            make_dense(b, (Contraction){hidden, lstm->projection, .bias = lstm->projection_bias});
        hidden = make_clamp(b, hidden, -lstm->projection_limit, lstm->projection_limit);
    }
    state[LSTM_HIDDEN] = hidden;
}

Value *make_lstm(const Builder *b, const Lstm *lstm, Sequence sequence, Value **state)
{
    Value *bias = lstm->norm_weights[GATE_FORGET] ? NULL : make_joined_gates(b, lstm->biases);
    sequence.steps = make_step_products(b, sequence.steps, lstm->weights, bias);
    return make_recurrence(b, sequence, LSTM_STATES, state, lstm_step, lstm);
}
