#include "passes/frontend/recurrent.h"

#include "passes/frontend/contraction.h"
#include "passes/frontend/control.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"

#define NORM_EPSILON 1e-8

Value *make_recurrence(const Builder *b, Value *sequence, int state_count, Value **state,
                       RecurrentStep *step, const void *cell)
{
    Shape shape = SHAPE(sequence->type->dims[0]);
    shape_append(b, &shape, state[0]->type->rank, state[0]->type->dims);
    Value **carried = NEW_ARRAY(b->ctx, Value *, state_count + 1);
    for (int i = 0; i < state_count; i++)
        carried[i] = state[i];
    carried[state_count] = make_splat(b, state[0]->type->elem, shape, 0);
    if (!shape.dims[0])
        return carried[state_count];

    const CountedLoop loop = begin_counted(b, shape.dims[0], state_count + 1, carried);
    step(&loop.b, cell, make_gather(&loop.b, sequence, loop.index, 0, 0), loop.carried);
    loop.carried[state_count] = with_trip_row(&loop, loop.carried[state_count], loop.carried[0]);
    carried = end_counted(&loop, NULL);
    for (int i = 0; i < state_count; i++)
        state[i] = carried[i];
    return carried[state_count];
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
    return gate == GATE_CELL ? lstm->activate(b, x, lstm->user) : make_unary(b, TOSA_SIGMOID, x);
}

static Value *next_cell(const Builder *b, const Lstm *lstm, Value *sums, Value *cell)
{
    Value *forget = open_gate(b, lstm, GATE_FORGET, sums, cell);
    Value *input = lstm->biases[GATE_INPUT] ? open_gate(b, lstm, GATE_INPUT, sums, cell)
                                            : make_from(b, TOSA_SUB, 1, forget);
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
    Value *hidden = make_binary(b, TOSA_MUL, output, lstm->activate(b, cell, lstm->user));
    if (lstm->projection) {
        hidden =
            make_dense(b, (Contraction){hidden, lstm->projection, .bias = lstm->projection_bias});
        hidden = make_clamp(b, hidden, -lstm->projection_limit, lstm->projection_limit);
    }
    state[LSTM_HIDDEN] = hidden;
}

Value *make_lstm(const Builder *b, const Lstm *lstm, Value *sequence, Value **state)
{
    Contraction forward = {sequence, .weights = lstm->weights};
    if (!lstm->norm_weights[GATE_FORGET])
        forward.bias = make_joined_gates(b, lstm->biases);
    Shape shape = shape_of(sequence);
    shape.dims[2] = forward.weights->type->dims[0];
    sequence = make_reshape(b, make_dense(b, forward), shape);
    return make_recurrence(b, sequence, LSTM_STATES, state, lstm_step, lstm);
}
