/* Attention, and the rotary embedding before it. Tensors are [batch, head, step, feature]. */
#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

enum { QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, LENGTHS };
enum { SHOWS_PRODUCT, SHOWS_CAPPED, SHOWS_MASKED, SHOWS_WEIGHTS };

Value *split_heads(const Node *n, Value *x, int64_t heads)
{
    require_rank(n->b, x, 3, "input");
    const int64_t *d = x->type->dims;
    return make_reshape(n->b, x, SHAPE(d[0], d[1], heads, d[2] / heads));
}

/* An operand of rank 3 has the features of all heads side by side. */
static Value *with_heads(const Node *n, int index, const char *count)
{
    if (n->in[index]->type->rank == 4)
        return n->in[index];
    return make_moved_axis(n->b, split_heads(n, n->in[index], node_size(n, count, 0, 1)), 2, 1);
}

Value *join_heads(const Builder *b, Value *x)
{
    const int64_t *d = x->type->dims;
    return make_reshape(b, make_moved_axis(b, x, 1, 2), SHAPE(d[0], d[2], d[1] * d[3]));
}

static Value *like_first_operand(const Node *n, Value *x)
{
    return n->in[0]->type->rank == 4 ? x : join_heads(n->b, x);
}

static Value *with_past(const Node *n, int index, int past)
{
    Value *x = with_heads(n, index, "kv_num_heads");
    return n->in[past] ? make_concat(n->b, 2, (Value *[]){n->in[past], x}, 2) : x;
}

/* Several heads of `x` may share one head of `y`. Their rows are joined into one matrix, so that
 * `y` need not be repeated. */
static Value *grouped_product(const Node *n, Value *x, Value *y)
{
    const Builder *b = n->b;
    const int64_t *d = x->type->dims;
    const int64_t heads = max64(y->type->dims[1], 1);
    if (d[1] % heads)
        node_fail(n, "needs a number of query heads that is a multiple of the other heads'");
    x = make_reshape(b, x, SHAPE(d[0], heads, d[1] / heads * d[2], d[3]));
    return make_reshape(b, make_matmul(b, (Contraction){x, .weights = y}),
                        SHAPE(d[0], d[1], d[2], y->type->dims[3]));
}

/* The conjunction of both. `condition` may be NULL. */
static Value *also(const Builder *b, Value *condition, Value *more)
{
    return condition ? make_binary(b, TOSA_LOGICAL_AND, condition, more) : more;
}

/* Which keys each query may see, going by their positions; NULL for all. With a cache the queries
 * are aligned with the last keys, and without one with the first. */
static Value *visible_keys(const Node *n, Shape scores)
{
    const Builder *b = n->b;
    Value *keys = make_positions(b, ELEM_I32, 4, 3, scores.dims[3]);
    Value *queries = make_positions(b, ELEM_I32, 4, 2, scores.dims[2]);
    Value *visible = NULL;
    if (n->in[LENGTHS]) {
        Value *lengths =
            make_reshape(b, make_index(b, n->in[LENGTHS]), SHAPE(scores.dims[0], 1, 1, 1));
        visible = make_binary(b, TOSA_GREATER, lengths, keys);
        queries = make_binary(b, TOSA_ADD, queries,
                              make_with(b, TOSA_SUB, lengths, (double)scores.dims[2]));
    } else if (n->in[PAST_KEY]) {
        queries = make_with(b, TOSA_ADD, queries, (double)n->in[PAST_KEY]->type->dims[2]);
    }
    const int64_t behind = node_size(n, "left_window_size", -1, -1);
    const int64_t ahead =
        node_int(n, "is_causal", 0) ? 0 : node_size(n, "right_window_size", -1, -1);
    Value *lead = make_binary(b, TOSA_SUB, keys, queries);
    if (behind >= 0)
        visible = also(b, visible, make_with(b, TOSA_GREATER_EQUAL, lead, (double)-behind));
    if (ahead >= 0)
        visible = also(b, visible, make_from(b, TOSA_GREATER_EQUAL, (double)ahead, lead));
    return visible;
}

/* A mask that is too short hides the keys after it. Before opset 24 one of length 1 broadcasts. */
static Value *masked(const Node *n, Value *scores)
{
    const Builder *b = n->b;
    const Shape shape = shape_of(scores);
    Value *visible = visible_keys(n, shape);
    Value *mask = n->in[MASK];
    if (mask) {
        const bool is_boolean = mask->type->elem == ELEM_I1;
        const int last = checked_axis(b, -1, mask->type->rank);
        mask = is_boolean ? mask : make_conversion(b, mask, scores->type->elem);
        if (mask->type->dims[last] != 1 || n->frame->opset >= 24)
            mask = make_pad_along(b, mask, last, 0, shape.dims[3] - mask->type->dims[last],
                                  is_boolean ? 0 : -INFINITY);
        visible = is_boolean ? also(b, visible, mask) : visible;
        scores = is_boolean ? scores : make_binary(b, TOSA_ADD, scores, mask);
    }
    scores = visible ? make_select(b, visible, scores, make_lowest(b, scores->type->elem)) : scores;
    require_shape(n, scores, "masked scores", shape);
    return scores;
}

/* A query that sees no key gives zeros. */
static Value *weights_of(const Node *n, Value *scores)
{
    const Builder *b = n->b;
    if (!type_count(scores->type))
        return scores;
    Value *weights = make_softmax(b, scores, 3);
    if (!n->in[MASK] && !n->in[LENGTHS] && node_int(n, "left_window_size", -1) < 0)
        return weights;
    Value *greatest = make_reduction(b, TOSA_REDUCE_MAX, scores, axis_bit(3), true);
    Value *sees_none = make_with(b, TOSA_EQUAL, greatest, -INFINITY);
    return make_select(b, sees_none, make_scalar(b, scores->type->elem, 0), weights);
}

Value *onnx_attention(const Node *n)
{
    const Builder *b = n->b;
    Value *query = with_heads(n, QUERY, "q_num_heads");
    Value *key = n->results[1] = with_past(n, KEY, PAST_KEY);
    Value *value = n->results[2] = with_past(n, VALUE, PAST_VALUE);
    const double scale = node_float(n, "scale", 1 / sqrt((double)query->type->dims[3]));
    const double cap = node_float(n, "softcap", 0);
    Value *stages[SHOWS_WEIGHTS + 1];
    Value *x = grouped_product(n, make_scaled_by(b, query, scale), make_moved_axis(b, key, 2, 3));
    stages[SHOWS_PRODUCT] = x;
    if (cap > 0)
        x = make_scaled_by(b, make_unary(b, TOSA_TANH, make_scaled_by(b, x, 1 / cap)), cap);
    stages[SHOWS_CAPPED] = x;
    stages[SHOWS_MASKED] = masked(n, x);
    stages[SHOWS_WEIGHTS] = weights_of(n, stages[SHOWS_MASKED]);
    n->results[3] =
        stages[checked_axis(b, node_size(n, "qk_matmul_output_mode", 0, 0), COUNT_OF(stages))];
    return like_first_operand(
        n, grouped_product(n, stages[SHOWS_WEIGHTS], make_conversion(b, value, x->type->elem)));
}

/* The cosines or the sines, as [batch, 1, step, pair]. */
static Value *angles_of(const Node *n, int index)
{
    const Builder *b = n->b;
    Value *x = n->in[index];
    require_rank(b, x, n->in[3] ? 2 : 3, "cosines and sines");
    x = n->in[3] ? make_gather(b, x, indices_along(n, n->in[3], x->type->dims[0]), 0, 0) : x;
    require_rank(b, x, 3, "cosines and sines at their positions");
    return make_unsqueeze(b, x, 1);
}

/* The two numbers of a pair are neighbours, or lie half of the rotated features apart. */
Value *onnx_rotary_embedding(const Node *n)
{
    const Builder *b = n->b;
    Value *x = with_heads(n, 0, "num_heads");
    const int64_t *d = x->type->dims;
    const int64_t given = node_size(n, "rotary_embedding_dim", 0, 0);
    const int64_t width = given ? given : d[3];
    const bool interleaves = node_int(n, "interleaved", 0);
    Value *cosines = angles_of(n, 1);
    Value *sines = angles_of(n, 2);
    Value *halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = make_strided_slice(b, x, 3, interleaves ? i : i * width / 2, 1 + interleaves,
                                       width / 2);
    Value *turned[2];
    for (int i = 0; i < 2; i++) {
        Value *along = make_binary(b, TOSA_MUL, halves[i], cosines);
        turned[i] = make_binary(b, i ? TOSA_ADD : TOSA_SUB, along,
                                make_binary(b, TOSA_MUL, halves[1 - i], sines));
    }
    Value *parts[] = {
        make_reshape(b, make_stack(b, 2, turned, 3 + interleaves), SHAPE(d[0], d[1], d[2], width)),
        NULL};
    parts[1] = make_slice_along(b, x, 3, width, d[3] - width);
    return like_first_operand(n, make_concat(b, 2, parts, 3));
}
