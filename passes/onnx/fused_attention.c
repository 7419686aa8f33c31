/* The operators into which ONNX Runtime's optimiser fuses a transformer's embedding and attention,
 * and their quantized forms. */
#include <math.h>

#include "passes/frontend/functions.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/quantized_rules.h"

enum { QUERY, KEY, VALUE, PARTS };

typedef struct {
    Value *parts[PARTS]; /* [batch, head, step, feature] */
    Value *mask, *bias;  /* or NULL */
} Heads;

static Value *with_heads(const Node *n, Value *x)
{
    return make_moved_axis(n->b, split_heads(n, x, node_size(n, "num_heads", 0, 1)), 2, 1);
}

/* A vector holds the end of each sequence, and perhaps then its start. Other masks have an element
 * for each key, or for each query and key. */
static Value *visible_keys(const Node *n, Value *mask, Shape scores)
{
    const Builder *b = n->b;
    const int64_t batch = scores.dims[0];
    mask = make_index(b, mask);
    if (mask->type->rank == 2 || mask->type->rank == 3) {
        mask = make_unsqueeze(b, mask->type->rank == 2 ? make_unsqueeze(b, mask, 1) : mask, 1);
        return make_with(b, TOSA_GREATER, mask, 0);
    }
    const bool has_starts = type_count(mask->type) != batch;
    require_shape(n, mask, "mask", SHAPE(has_starts ? 2 * batch : batch));
    Value *keys = make_positions(b, ELEM_I32, 4, 3, scores.dims[3]);
    Value *bounds = make_reshape(b, mask, SHAPE(type_count(mask->type), 1, 1, 1));
    Value *visible = make_binary(b, TOSA_GREATER, make_slice_along(b, bounds, 0, 0, batch), keys);
    if (!has_starts)
        return visible;
    Value *starts = make_slice_along(b, bounds, 0, batch, batch);
    return make_binary(b, TOSA_LOGICAL_AND, visible,
                       make_binary(b, TOSA_GREATER_EQUAL, keys, starts));
}

static Value *masked(const Node *n, Value *scores, const Heads *heads)
{
    const Builder *b = n->b;
    const Shape shape = shape_of(scores);
    scores = make_biased(b, scores, heads->bias);
    if (heads->mask) {
        Value *penalty = make_scalar(b, ELEM_F32, node_float(n, "mask_filter_value", -10000));
        Value *visible = visible_keys(n, heads->mask, shape);
        penalty = make_select(b, visible, make_scalar(b, ELEM_F32, 0), penalty);
        scores = make_binary(b, TOSA_ADD, scores, penalty);
    }
    require_shape(n, scores, "masked scores", shape);
    if (!node_int(n, "unidirectional", 0))
        return scores;
    Value *queries = make_with(b, TOSA_ADD, make_positions(b, ELEM_I32, 4, 2, shape.dims[2]),
                               (double)(shape.dims[3] - shape.dims[2]));
    Value *is_ahead =
        make_binary(b, TOSA_GREATER, make_positions(b, ELEM_I32, 4, 3, shape.dims[3]), queries);
    return make_select(b, is_ahead, make_scalar(b, ELEM_F32, -INFINITY), scores);
}

static Value *attend(const Node *n, const Heads *heads)
{
    const Builder *b = n->b;
    if (node_int(n, "do_rotary", 0) || node_int(n, "past_present_share_buffer", 0))
        node_fail(n, "rotates its heads or shares a buffer for its cache, which tosa2c lacks; "
                     "compile the model as it was before ONNX Runtime optimised it");
    Value *query = heads->parts[QUERY];
    const double scale = node_float(n, "scale", 0);
    query = make_scaled_by(b, query, scale != 0 ? scale : 1 / sqrt((double)query->type->dims[3]));
    Value *keys = make_moved_axis(b, heads->parts[KEY], 2, 3);
    Value *scores = masked(n, make_matmul(b, (Contraction){query, .weights = keys}), heads);
    Value *x =
        make_matmul(b, (Contraction){make_softmax(b, scores, 3), .weights = heads->parts[VALUE]});
    return join_heads(b, x);
}

static Value *after_past(const Builder *b, Value *past, Value *x)
{
    return past ? make_concat(b, 2, (Value *[]){past, x}, 2) : x;
}

/* `packed` has the three parts side by side, and `past` has the keys and the values stacked. */
static Value *attend_packed(const Node *n, Value *packed, Heads heads, Value *past)
{
    const Builder *b = n->b;
    const Ints sizes = node_ints(n, "qkv_hidden_sizes");
    require_rank(b, packed, 3, "input");
    require_count(n, "qkv_hidden_sizes", sizes.items ? sizes.count : PARTS, PARTS);
    if (past)
        require_rank(b, past, 5, "past");
    int64_t start = 0;
    for (int i = 0; i < PARTS; i++) {
        const int64_t size = sizes.items ? sizes.items[i] : packed->type->dims[2] / PARTS;
        heads.parts[i] = with_heads(n, make_slice_along(b, packed, 2, start, size));
        start += size;
        if (past && i != QUERY)
            heads.parts[i] = after_past(b, make_slice_at(b, past, 0, i - KEY), heads.parts[i]);
    }
    if (node_gives(n, 1))
        n->results[1] = make_stack(b, 2, &heads.parts[KEY], 0);
    return attend(n, &heads);
}

Value *onnx_packed_attention(const Node *n)
{
    Value *packed = node_matmul(n, (Contraction){n->in[0], .weights = n->in[1]});
    packed = make_biased(n->b, packed, n->in[2]);
    return attend_packed(n, packed, (Heads){.mask = n->in[3], .bias = n->in[5]}, n->in[4]);
}

Value *onnx_quantized_attention(const Node *n)
{
    Value *const *in = n->in;
    Value *packed = scaled_product(n, in[0], (Scaling){in[3], .zero_point = in[6]}, in[1],
                                   (Scaling){in[4], .zero_point = in[7]});
    packed = make_binary(n->b, TOSA_ADD, packed, in[2]);
    return attend_packed(n, packed, (Heads){.mask = in[5]}, in[8]);
}

/* Keys and values of rank 4 already have their heads and their bias. */
Value *onnx_multi_head_attention(const Node *n)
{
    enum { BIAS = PARTS, MASK, SCORE_BIAS, PAST_KEY };
    const Builder *b = n->b;
    Heads heads = {.mask = n->in[MASK], .bias = n->in[SCORE_BIAS]};
    int64_t start = 0;
    for (int i = 0; i < PARTS; i++) {
        Value *x = n->in[i];
        if (i == QUERY || x->type->rank != 4) {
            require_rank(b, x, 3, "query, key and value");
            if (n->in[BIAS]) {
                require_rank(b, n->in[BIAS], 1, "bias");
                Value *bias = make_slice_along(b, n->in[BIAS], 0, start, x->type->dims[2]);
                x = make_binary(b, TOSA_ADD, x, bias);
            }
            start += x->type->dims[2];
            x = with_heads(n, x);
        }
        heads.parts[i] = i == QUERY ? x : after_past(b, n->in[PAST_KEY + i - KEY], x);
    }
    n->results[1] = heads.parts[KEY];
    n->results[2] = heads.parts[VALUE];
    return attend(n, &heads);
}

enum { WORD_IDS, SEGMENT_IDS, WORDS, POSITIONS, SEGMENTS, GAMMA, BETA, WORD_MASK, POSITION_IDS };

static Value *rows_of(const Node *n, int table, Value *ids)
{
    if (!n->in[table])
        node_fail(n, "has segments, but no embedding for them");
    require_rank(n->b, n->in[table], 2, "embedding");
    return make_gather(n->b, n->in[table], ids, 0, 0);
}

/* The second result is the length of each sequence. */
Value *onnx_embed_normalization(const Node *n)
{
    const Builder *b = n->b;
    Value *const *in = n->in;
    require_rank(b, in[WORD_IDS], 2, "words");
    const int64_t *d = in[WORD_IDS]->type->dims;
    Value *positions = in[POSITION_IDS] ? in[POSITION_IDS] : make_count(b, ELEM_I32, d[1]);
    Value *sum = rows_of(n, WORDS, in[WORD_IDS]);
    sum = make_binary(b, TOSA_ADD, sum, rows_of(n, POSITIONS, positions));
    if (in[SEGMENT_IDS])
        sum = make_binary(b, TOSA_ADD, sum, rows_of(n, SEGMENTS, in[SEGMENT_IDS]));
    n->results[1] = make_splat(b, ELEM_I32, SHAPE(d[0]), 0);
    if (in[WORD_MASK]) {
        require_shape(n, in[WORD_MASK], "mask", SHAPE(d[0], d[1]));
        Value *counts = make_cast(b, make_with(b, TOSA_EQUAL, in[WORD_MASK], 1), ELEM_I32);
        n->results[1] = make_reduction(b, TOSA_REDUCE_SUM, counts, axis_bit(1), false);
    }
    n->results[2] = sum;
    Value *x = make_moments(b, sum, axis_bit(2), node_float(n, "epsilon", 1e-12)).normalized;
    return make_binary(b, TOSA_ADD, make_binary(b, TOSA_MUL, x, in[GAMMA]), in[BETA]);
}

/* The operands after the mask are the scales of the five quantized tensors, and then their zero
 * points. */
Value *onnx_quantized_embed_normalization(const Node *n)
{
    enum { TENSORS = WORD_MASK - WORDS };
    const Node plain = with_operands(n, WORD_MASK + 1, n->in);
    for (int i = 0; i < TENSORS; i++) {
        Value *const *scale = &n->in[WORD_MASK + 1 + i];
        if (n->in[WORDS + i] && !*scale)
            node_fail(n, "has no scale for its input #%d", WORDS + i);
        if (n->in[WORDS + i])
            plain.in[WORDS + i] = dequantize_tensor(
                n, n->in[WORDS + i], (Scaling){*scale, .zero_point = scale[TENSORS]});
    }
    return onnx_embed_normalization(&plain);
}
