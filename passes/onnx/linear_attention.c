/* The layers of language models that carry a state of a fixed size from token to token. */
#include <math.h>

#include "passes/frontend/control.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"

Value *onnx_causal_conv_with_state(const Node *n)
{
    const Builder *b = n->b;
    require_rank(b, n->in[0], 3, "input");
    require_rank(b, n->in[1], 3, "weights");
    const int64_t *d = n->in[0]->type->dims;
    const Sliding window = {
        1, {n->in[1]->type->dims[2]}, {1}, {node_size(n, "dilation", 1, 1)}, {0}};
    require_shape(n, n->in[1], "weights", SHAPE(d[1], 1, window.kernel[0]));
    const Shape history = SHAPE(d[0], d[1], window_span(&window, 0) - 1);
    Value *past = n->in[3] ? n->in[3] : make_splat(b, n->in[0]->type->elem, history, 0);
    require_shape(n, past, "past state", history);
    Value *all = make_concat(b, 2, (Value *[]){past, n->in[0]}, 2);
    n->results[1] = make_slice_along(b, all, 2, d[2], history.dims[2]);
    if (!d[2])
        return n->in[0];
    Contraction c = {channels_last(b, all), .bias = n->in[2]};
    c.weights = channels_last(b, n->in[1]);
    Value *y = channels_first(b, make_convolution(b, c, &window));
    return NODE_CHOICE(n, "activation", "none", "silu", "swish") ? make_swish(b, y, 1) : y;
}

enum { QUERY, KEY, VALUE, PAST, DECAY, BETA, OPERAND_COUNT };

/* [batch, step, head, feature], with each head `copies` times in a row. */
static Value *repeated_heads(const Builder *b, Value *x, int64_t copies)
{
    const int64_t *d = x->type->dims;
    x = make_tile(b, make_unsqueeze(b, x, 3), SHAPE(1, 1, 1, copies, 1));
    return make_reshape(b, x, SHAPE(d[0], d[1], d[2] * copies, d[3]));
}

/* Gives each operand the shape [batch, step, head of the state, rows, columns], as a step's matrix
 * products need it. */
static void arrange_operands(const Node *n, Value **x)
{
    const Builder *b = n->b;
    const int64_t key_heads = node_size(n, "kv_num_heads", 0, 1);
    const int64_t query_heads = node_size(n, "q_num_heads", 0, 1);
    const int64_t given = node_size(n, "v_num_heads", 0, 0);
    const int64_t heads = given ? given : key_heads;
    const int rule = NODE_CHOICE(n, "update_rule", "gated_delta", "gated", "delta", "linear");
    if (heads % key_heads || query_heads % key_heads || (given && query_heads != key_heads))
        node_fail(n, "has numbers of heads that do not fit each other");
    if ((rule < 2) != (n->in[DECAY] != NULL) || (rule % 2 == 0) != (n->in[BETA] != NULL))
        node_fail(n,
                  "needs a decay if and only if its rule is gated, and likewise a beta for delta");
    x[QUERY] = repeated_heads(b, split_heads(n, n->in[QUERY], query_heads), heads / key_heads);
    const int64_t *d = x[QUERY]->type->dims;
    x[QUERY] = make_reshape(b, x[QUERY], SHAPE(d[0], d[1], heads, d[2] / heads, d[3]));
    x[KEY] = make_unsqueeze(
        b, repeated_heads(b, split_heads(n, n->in[KEY], key_heads), heads / key_heads), 3);
    x[VALUE] = make_unsqueeze(b, split_heads(n, n->in[VALUE], heads), 3);
    if (n->in[DECAY])
        x[DECAY] =
            make_unary(b, TOSA_EXP, make_unsqueeze(b, split_heads(n, n->in[DECAY], heads), 4));
    if (n->in[BETA]) {
        require_rank(b, n->in[BETA], 3, "beta");
        x[BETA] = make_unsqueeze(b, make_unsqueeze(b, n->in[BETA], 3), 4);
    }
}

static Value *next_state(const Builder *b, Value *const *now, Value *state)
{
    Value *change = now[VALUE];
    if (now[DECAY])
        state = make_binary(b, TOSA_MUL, state, now[DECAY]);
    if (now[BETA]) {
        change = make_binary(b, TOSA_SUB, change,
                             make_matmul(b, (Contraction){now[KEY], .weights = state}));
        change = make_binary(b, TOSA_MUL, change, now[BETA]);
    }
    return make_binary(b, TOSA_ADD, state,
                       make_binary(b, TOSA_MUL, make_moved_axis(b, now[KEY], 2, 3), change));
}

Value *onnx_linear_attention(const Node *n)
{
    enum { STATE, OUTPUTS, STATES, CARRIED };
    const Builder *b = n->b;
    const Elem elem = n->in[QUERY]->type->elem;
    Value *x[OPERAND_COUNT] = {0};
    arrange_operands(n, x);
    const int64_t *d = x[QUERY]->type->dims;
    const int64_t width = x[VALUE]->type->dims[4];
    const Shape state = SHAPE(d[0], d[2], d[4], width);
    Value *initial[CARRIED];
    initial[STATE] = n->in[PAST] ? make_cast(b, n->in[PAST], elem) : make_splat(b, elem, state, 0);
    require_shape(n, initial[STATE], "past state", state);
    initial[OUTPUTS] = make_splat(b, elem, SHAPE(d[1], d[0], d[2] * d[3] * width), 0);
    initial[STATES] =
        make_splat(b, elem, SHAPE(node_gives(n, 2) ? d[1] : 0, d[0], d[2], d[4], width), 0);
    Value **at = initial;
    if (d[1]) {
        const CountedLoop loop =
            begin_counted(b, d[1], node_gives(n, 2) ? CARRIED : STATES, initial);
        Value *now[OPERAND_COUNT] = {0};
        for (int i = 0; i < OPERAND_COUNT; i++)
            now[i] = x[i] ? make_gather(&loop.b, x[i], loop.index, 1, 0) : NULL;
        at = loop.carried;
        at[STATE] = next_state(&loop.b, now, at[STATE]);
        at[OUTPUTS] =
            with_trip_row(&loop, at[OUTPUTS],
                          make_matmul(&loop.b, (Contraction){now[QUERY], .weights = at[STATE]}));
        if (node_gives(n, 2))
            at[STATES] = with_trip_row(&loop, at[STATES], at[STATE]);
        at = end_counted(&loop, NULL);
    }
    const Elem stored = given_operand(n, n->op, n->in[PAST] ? PAST : QUERY)->type->elem;
    n->results[1] = make_cast(b, at[STATE], stored);
    if (node_gives(n, 2))
        n->results[2] = make_cast(b, make_moved_axis(b, at[STATES], 0, 1), stored);
    const double scale = node_float(n, "scale", 0);
    return make_scaled_by(b, make_moved_axis(b, at[OUTPUTS], 0, 1),
                          scale != 0 ? scale : 1 / sqrt((double)d[4]));
}
