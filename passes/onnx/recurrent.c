/* RNN, GRU and LSTM. Each direction is one product for the inputs of all steps, and then a loop. */
#include "passes/frontend/recurrent.h"

#include <math.h>

#include "passes/frontend/indexing.h"
#include "passes/onnx/named_activations.h"
#include "passes/onnx/rules.h"

enum {
    INPUT,
    WEIGHTS,
    RECURRENT_WEIGHTS,
    BIASES,
    LENGTHS,
    INITIAL,
    PEEPHOLES = INITIAL + LSTM_STATES
};
enum { FORWARD, REVERSE, BIDIRECTIONAL };

/* One direction of a layer. */
typedef struct {
    const Node *n;
    LstmDecoder *decode;
    int direction;
    int64_t units;
    Value *weights, *recurrent_weights, *bias, *recurrent_bias, *peepholes; /* gate after gate */
    Activation activations[LSTM_ACTIVATIONS];
} Cell;

/* Gives the hidden state after each step, and leaves the last `state`. */
typedef Value *Recurrence(const Cell *cell, Sequence sequence, Value **state);

/* As in ONNX Runtime, an LSTM's cell is not clipped on its way out. */
static Value *activate(const Builder *b, LstmActivation which, Value *x, const void *user)
{
    const Cell *cell = user;
    const double limit = which == LSTM_OF_CELL ? INFINITY : node_float(cell->n, "clip", INFINITY);
    return apply_activation(b, cell->activations[which], make_clamp(b, x, -limit, limit));
}

/* Reads the `count` activations of all directions. Each one that has an alpha or a beta takes the
 * next from the node's lists. */
static void read_activations(const Node *n, int count, Activation *activations)
{
    const Attr *names = node_attr(n, "activations");
    const Attr *lists[] = {node_attr(n, "activation_alpha"), node_attr(n, "activation_beta")};
    if (!names)
        return;
    if (names->kind != ATTR_ARRAY || names->count < count)
        node_fail(n, "needs the names of %d activations", count);
    int64_t taken[2] = {0};
    for (int i = 0; i < count; i++) {
        if (names->items[i]->kind != ATTR_STRING)
            node_fail(n, "needs the names of %d activations", count);
        activations[i] = activation_named(n, names->items[i]->string);
        for (int p = 0; p < COUNT_OF(lists) && p < activations[i].parameter_count; p++)
            if (lists[p] && lists[p]->kind == ATTR_DENSE && lists[p]->data &&
                taken[p] < lists[p]->count)
                activations[i].parameters[p] = dense_at(lists[p], taken[p]++).f;
    }
}

/* `count` gates from `first` on. */
static Value *gates_of(const Builder *b, const Cell *cell, Value *x, int axis, int first, int count)
{
    return make_slice_along(b, x, axis, first * cell->units, count * cell->units);
}

static Value *both_biases(const Cell *cell)
{
    return make_binary(cell->n->b, TOSA_ADD, cell->bias, cell->recurrent_bias);
}

static void rnn_step(const Builder *b, const void *user, Value *input, Value **state)
{
    const Cell *cell = user;
    Value *sums = make_dense(b, (Contraction){state[0], .weights = cell->recurrent_weights});
    state[0] = activate(b, LSTM_OF_GATES, make_binary(b, TOSA_ADD, input, sums), cell);
}

static Value *rnn(const Cell *cell, Sequence sequence, Value **state)
{
    const Builder *b = cell->n->b;
    sequence.steps = make_step_products(b, sequence.steps, cell->weights, both_biases(cell));
    return make_recurrence(b, sequence, 1, state, rnn_step, cell);
}

static Value *recurrent_sums(const Builder *b, const Cell *cell, Value *hidden, int first,
                             int count)
{
    Value *weights = gates_of(b, cell, cell->recurrent_weights, 0, first, count);
    return make_dense(
        b, (Contraction){hidden, weights,
                         .bias = gates_of(b, cell, cell->recurrent_bias, 0, first, count)});
}

static void gru_step(const Builder *b, const void *user, Value *input, Value **state)
{
    enum { UPDATE, RESET, CANDIDATE };
    const Cell *cell = user;
    const bool resets_last = node_int(cell->n, "linear_before_reset", 0);
    Value *sums = recurrent_sums(b, cell, state[0], UPDATE, resets_last ? 3 : 2);
    Value *gates[CANDIDATE];
    for (int g = UPDATE; g < CANDIDATE; g++) {
        Value *own = gates_of(b, cell, input, 1, g, 1);
        gates[g] = activate(b, LSTM_OF_GATES,
                            make_binary(b, TOSA_ADD, own, gates_of(b, cell, sums, 1, g, 1)), cell);
    }
    Value *kept = make_binary(b, TOSA_MUL, gates[RESET],
                              resets_last ? gates_of(b, cell, sums, 1, CANDIDATE, 1) : state[0]);
    kept = resets_last ? kept : recurrent_sums(b, cell, kept, CANDIDATE, 1);
    Value *fresh = make_binary(b, TOSA_ADD, gates_of(b, cell, input, 1, CANDIDATE, 1), kept);
    fresh = activate(b, LSTM_OF_CANDIDATE, fresh, cell);
    fresh = make_binary(b, TOSA_MUL, make_from(b, TOSA_SUB, 1, gates[UPDATE]), fresh);
    state[0] = make_binary(b, TOSA_ADD, fresh, make_binary(b, TOSA_MUL, gates[UPDATE], state[0]));
}

static Value *gru(const Cell *cell, Sequence sequence, Value **state)
{
    const Builder *b = cell->n->b;
    sequence.steps = make_step_products(b, sequence.steps, cell->weights, cell->bias);
    return make_recurrence(b, sequence, 1, state, gru_step, cell);
}

static const Gate stored_gates[] = {GATE_INPUT, GATE_OUTPUT, GATE_FORGET, GATE_CELL};

Value *in_lstm_order(const Builder *b, Value *x)
{
    const int64_t units = x->type->dims[0] / GATE_COUNT;
    Value *gates[GATE_COUNT];
    for (int i = 0; i < GATE_COUNT; i++)
        gates[stored_gates[i]] = make_slice_along(b, x, 0, i * units, units);
    return make_joined_gates(b, gates);
}

static Value *lstm_weights(const Cell *cell, int which, Value *stored)
{
    Value *weights = in_lstm_order(cell->n->b, stored);
    return cell->decode ? cell->decode(cell->n, which, cell->direction, weights) : weights;
}

static Value *lstm(const Cell *cell, Sequence sequence, Value **state)
{
    const Builder *b = cell->n->b;
    Lstm layer = {.cell_limit = INFINITY,
                  .forgets_for_input = node_int(cell->n, "input_forget", 0),
                  .activate = activate,
                  .user = cell};
    Value *biases = both_biases(cell);
    for (int i = 0; i < GATE_COUNT; i++) {
        const Gate gate = stored_gates[i];
        layer.biases[gate] = gates_of(b, cell, biases, 0, i, 1);
        if (cell->peepholes && gate != GATE_CELL)
            layer.peepholes[gate] = gates_of(b, cell, cell->peepholes, 0, i, 1);
    }
    layer.weights = lstm_weights(cell, 0, cell->weights);
    layer.recurrent_weights = lstm_weights(cell, 1, cell->recurrent_weights);
    return make_lstm(b, &layer, sequence, state);
}

static const struct {
    Recurrence *run;
    int gates, states, activation_count;
    ActivationKind activations[LSTM_ACTIVATIONS];
} layer_kinds[] = {
    [RECURRENT_PLAIN] = {rnn, 1, 1, 1, {TANH}},
    [RECURRENT_GRU] = {gru, 3, 1, 2, {SIGMOID, TANH}},
    [RECURRENT_LSTM] = {lstm, 4, 2, 3, {SIGMOID, TANH, TANH}},
};

static int direction_count(const Node *n)
{
    return NODE_CHOICE(n, "direction", "forward", "reverse", "bidirectional") == BIDIRECTIONAL ? 2
                                                                                               : 1;
}

/* One direction's part of a tensor, which must have `shape`. It is zeros if the tensor is left
 * out. */
static Value *part_of(const Node *n, Value *x, const char *role, int direction, Shape shape)
{
    const Builder *b = n->b;
    if (!x)
        return make_splat(b, n->in[INPUT]->type->elem, shape, 0);
    Shape whole = SHAPE(direction_count(n));
    shape_append(b, &whole, shape.rank, shape.dims);
    require_shape(n, x, role, whole);
    return make_reshape(b, make_slice_along(b, folded_throughout(b, x), 0, direction, 1), shape);
}

static Cell read_cell(const Node *n, LstmDecoder *decode, int direction)
{
    const Builder *b = n->b;
    const int count = layer_kinds[n->variant].activation_count;
    require_rank(b, n->in[RECURRENT_WEIGHTS], 3, "recurrent weights");
    Cell cell = {n, decode, direction,
                 .units = node_size(n, "hidden_size", n->in[RECURRENT_WEIGHTS]->type->dims[2], 1)};
    const int64_t rows = layer_kinds[n->variant].gates * cell.units;
    cell.weights =
        part_of(n, n->in[WEIGHTS], "weights", direction, SHAPE(rows, n->in[INPUT]->type->dims[2]));
    cell.recurrent_weights = part_of(n, n->in[RECURRENT_WEIGHTS], "recurrent weights", direction,
                                     SHAPE(rows, cell.units));
    Value *biases = part_of(n, n->in[BIASES], "biases", direction, SHAPE(2 * rows));
    cell.bias = make_slice_along(b, biases, 0, 0, rows);
    cell.recurrent_bias = make_slice_along(b, biases, 0, rows, rows);
    if (n->in[PEEPHOLES])
        cell.peepholes =
            part_of(n, n->in[PEEPHOLES], "peepholes", direction, SHAPE(3 * cell.units));
    Activation all[2 * LSTM_ACTIVATIONS] = {0};
    for (int i = 0; i < 2 * count; i++)
        all[i].kind = layer_kinds[n->variant].activations[i % count];
    read_activations(n, direction_count(n) * count, all);
    for (int i = 0; i < count; i++)
        cell.activations[i] = all[direction * count + i];
    return cell;
}

/* NULL if every sequence is known to be whole. */
static Value *sequence_lengths(const Node *n, int64_t steps, int64_t batch)
{
    if (!n->in[LENGTHS])
        return NULL;
    require_shape(n, n->in[LENGTHS], "sequence lengths", SHAPE(batch));
    const Attr *known = known_elements(n, n->in[LENGTHS]);
    if (known && (!batch || (dense_is_uniform(known) && dense_at(known, 0).i == steps)))
        return NULL;
    return make_index(n->b, n->in[LENGTHS]);
}

static Value *backwards(const Builder *b, Value *steps, Value *lengths)
{
    if (!lengths)
        return make_reverse(b, steps, 0);
    return make_moved_axis(b, make_reversed_sequences(b, make_moved_axis(b, steps, 1, 0), lengths),
                           0, 1);
}

/* As in ONNX Runtime, a sequence of no steps ends in zeros, and not in its initial state. */
static Value *cleared_if_empty(const Builder *b, Value *state, Value *lengths)
{
    Value *has_steps = make_with(b, TOSA_GREATER, make_unsqueeze(b, lengths, 1), 0);
    return make_select(b, has_steps, state, make_scalar(b, state->type->elem, 0));
}

/* With layout = 1, each tensor that has a batch has it first. */
static Value *time_major(const Node *n, Value *x)
{
    if (x)
        require_rank(n->b, x, 3, "input or initial state");
    return x && node_int(n, "layout", 0) ? make_moved_axis(n->b, x, 0, 1) : x;
}

Value *recurrent_layer(const Node *n, LstmDecoder *decode)
{
    const Builder *b = n->b;
    const int directions = direction_count(n);
    const int states = layer_kinds[n->variant].states;
    Value *x = time_major(n, n->in[INPUT]);
    const int64_t batch = x->type->dims[1];
    Value *lengths = sequence_lengths(n, x->type->dims[0], batch);
    Value *parts[1 + LSTM_STATES][2];
    for (int d = 0; d < directions; d++) {
        const Cell cell = read_cell(n, decode, d);
        const bool is_reversed =
            d || NODE_CHOICE(n, "direction", "forward", "reverse", "bidirectional") == REVERSE;
        Value *state[LSTM_STATES];
        for (int s = 0; s < states; s++)
            state[s] = part_of(n, time_major(n, n->in[INITIAL + s]), "initial state", d,
                               SHAPE(batch, cell.units));
        const Sequence sequence = {is_reversed ? backwards(b, x, lengths) : x, lengths};
        Value *hidden = layer_kinds[n->variant].run(&cell, sequence, state);
        parts[0][d] = is_reversed ? backwards(b, hidden, lengths) : hidden;
        for (int s = 0; s < states; s++)
            parts[1 + s][d] = lengths ? cleared_if_empty(b, state[s], lengths) : state[s];
    }
    for (int s = 0; s < states; s++)
        n->results[1 + s] = time_major(n, make_stack(b, directions, parts[1 + s], 0));
    Value *all = make_stack(b, directions, parts[0], 1);
    return node_int(n, "layout", 0) ? make_moved_axis(b, all, 2, 0) : all;
}

Value *onnx_recurrent(const Node *n)
{
    return recurrent_layer(n, NULL);
}
