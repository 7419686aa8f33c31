/* ONNX Runtime's operators on floats whose weights alone are quantized. Each decodes its weights in
 * the graph, which the later passes leave to the contraction. */
#include "passes/frontend/indexing.h"
#include "passes/onnx/quantized_rules.h"
#include "support/integer.h"

static int node_bits(const Node *n)
{
    const int64_t bits = node_int(n, "bits", 4);
    if (bits != 2 && bits != 4 && bits != 8)
        node_fail(n, "needs 2, 4 or 8 for its attribute 'bits'");
    return (int)bits;
}

static const Attr *packed_bytes(const Node *n, int index, const char *role, int64_t count)
{
    const Attr *bytes = known_elements(n, n->in[index]);
    if (!bytes || bytes->type->elem != ELEM_U8)
        node_fail(n, "needs an initializer of uint8 for its %s", role);
    require_count(n, role, bytes->count, count);
    return bytes;
}

/* Unpacks the fields of an initializer's bytes, lowest bits first. Each is made signed by
 * subtracting the middle of its range. Every row along the last axis starts a new byte. */
static Value *unpacked(const Node *n, int index, const char *role, Shape shape)
{
    const int bits = node_bits(n);
    const Type *type = checked_type(n->b, bits == 8 ? ELEM_I8 : ELEM_I4, shape);
    const int64_t width = shape.dims[shape.rank - 1];
    const int64_t rows = type_count(type) / max64(width, 1);
    const int64_t stride = ceil_div(width * bits, 8);
    const Attr *bytes = packed_bytes(n, index, role, rows * stride);
    int8_t *fields = arena_alloc(n->ctx, (size_t)type_count(type) + 1, 1);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t i = 0; i < width; i++) {
            const int64_t field = dense_at(bytes, row * stride + i * bits / 8).i >> i * bits % 8;
            fields[row * width + i] = (int8_t)((field & ((1 << bits) - 1)) - (1 << (bits - 1)));
        }
    return tosa_const(n->b, attr_dense(n->ctx, type, fields));
}

/* Shifted as unpacked() shifts the weights, so the default, which is the middle of the range,
 * becomes 0. Zero points of floats are not packed. */
static Value *unpacked_zero_points(const Node *n, int index, Shape shape)
{
    const Builder *b = n->b;
    if (!n->in[index])
        return make_scalar(b, ELEM_F32, 0);
    if (!elem_is_float(n->in[index]->type->elem))
        return unpacked(n, index, "zero points", shape);
    Value *floats = make_reshape(b, make_cast(b, n->in[index], ELEM_F32), shape);
    return make_with(b, TOSA_SUB, floats, 1 << (node_bits(n) - 1));
}

static Value *dense_layer(const Node *n, Value *weights, Value *bias)
{
    require_least_rank(n, n->in[0], 1);
    Shape shape = shape_of(n->in[0]);
    require_count(n, "inner extent", shape.dims[shape.rank - 1], weights->type->dims[1]);
    shape.dims[shape.rank - 1] = weights->type->dims[0];
    return make_reshape(n->b, make_dense(n->b, (Contraction){n->in[0], weights, .bias = bias}),
                        shape);
}

Value *onnx_matmul_nbits(const Node *n)
{
    enum { WEIGHTS = 1, SCALES, ZERO_POINTS, GROUPS, BIAS };
    const Builder *b = n->b;
    const int64_t depth = node_size(n, "K", 0, 1);
    const int64_t block = node_size(n, "block_size", 0, 1);
    const Shape blocks = SHAPE(node_size(n, "N", 0, 1), ceil_div(depth, block));
    Value *weights = unpacked(n, WEIGHTS, "weights", SHAPE(blocks.dims[0], blocks.dims[1] * block));
    Scaling scaling = {make_reshape(b, n->in[SCALES], blocks), NULL, .axis = 1, .block = block};
    scaling.zero_point = unpacked_zero_points(n, ZERO_POINTS, blocks);
    if (n->in[GROUPS]) {
        Value *groups = indices_along(n, n->in[GROUPS], blocks.dims[1]);
        require_rank(b, groups, 1, "groups");
        groups = make_extent(b, groups, 0, weights->type->dims[1]);
        scaling.scale = make_gather(b, scaling.scale, groups, 1, 0);
        scaling.zero_point =
            make_gather(b, make_broadcast(b, scaling.zero_point, blocks), groups, 1, 0);
        scaling.block = 1;
    }
    weights = make_slice_along(b, scaled_numbers(n, weights, scaling), 1, 0, depth);
    return dense_layer(n, weights, n->in[BIAS]);
}

/* The levels of bitsandbytes' FP4, and of QLoRA's NF4. */
static const double BNB_LEVELS[2][16] = {
    {0, 1 / 192.0, 2 / 3.0, 1, 1 / 3.0, 0.5, 1 / 6.0, 0.25, 0, -1 / 192.0, -2 / 3.0, -1, -1 / 3.0,
     -0.5, -1 / 6.0, -0.25},
    {-1, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453, -0.28444138169288635,
     -0.18477343022823334, -0.09105003625154495, 0, 0.07958029955625534, 0.16093020141124725,
     0.24611230194568634, 0.33791524171829224, 0.44070982933044434, 0.5626170039176941,
     0.7229568362236023, 1},
};

/* The high nibble comes first, and the blocks run on from row to row. No contraction can look its
 * weights up in a table, so these become floats. */
Value *onnx_matmul_bnb4(const Node *n)
{
    const Builder *b = n->b;
    const int64_t block = node_size(n, "block_size", 0, 1);
    const double *levels = BNB_LEVELS[checked_axis(b, node_size(n, "quant_type", -1, 0), 2)];
    const Type *type =
        checked_type(b, ELEM_F32, SHAPE(node_size(n, "N", 0, 1), node_size(n, "K", 0, 1)));
    const int64_t count = type_count(type);
    const Attr *bytes = packed_bytes(n, 1, "weights", ceil_div(count, 2));
    const Attr *scales = known_elements(n, n->in[2]);
    require_count(n, "constant scales", scales ? scales->count : 0, ceil_div(count, block));
    float *reals = NEW_ARRAY(n->ctx, float, count);
    for (int64_t i = 0; i < count; i++)
        reals[i] = (float)(levels[dense_at(bytes, i / 2).i >> (i % 2 ? 0 : 4) & 15] *
                           dense_at(scales, i / block).f);
    Value *weights = tosa_const(b, attr_dense(n->ctx, type, reals));
    return dense_layer(n, make_moved_axis(b, weights, !node_int(n, "transB", 1), 0), NULL);
}

/* Gives the table as signed integers, with zero points to match. */
static Value *signed_table(const Node *n, Scaling *scaling)
{
    const Builder *b = n->b;
    Value *table = n->in[0];
    if (table->type->elem != ELEM_U8) {
        scaling->zero_point = n->in[3] ? as_signed(n, n->in[3])
                                       : make_scalar(b, ELEM_F32, (double)signed_zero(table));
        return as_signed(n, table);
    }
    Shape shape = shape_of(table);
    shape.dims[shape.rank - 1] *= 8 / node_bits(n);
    scaling->zero_point = unpacked_zero_points(n, 3, shape_of(scaling->scale));
    return unpacked(n, 0, "table", shape);
}

/* A gathered table of i4 would be stored with a byte for each element. So pairs are packed into
 * bytes here, and only the gathered rows are unpacked. */
static Value *gather_integers(const Builder *b, Value *table, Value *indices, int axis)
{
    const Attr *nibbles = value_constant(table);
    const int last = table->type->rank - 1;
    Shape shape = shape_of(table);
    if (!nibbles || table->type->elem != ELEM_I4 || axis == last || shape.dims[last] % 2)
        return make_gather(b, table, indices, axis, 0);
    shape.dims[last] /= 2;
    int8_t *pairs = arena_alloc(b->ctx, (size_t)nibbles->count / 2 + 1, 1);
    for (int64_t i = 0; i < nibbles->count / 2; i++)
        pairs[i] = (int8_t)(16 * dense_at(nibbles, 2 * i + 1).i + dense_at(nibbles, 2 * i).i + 8);
    table = tosa_const(b, attr_dense(b->ctx, checked_type(b, ELEM_I8, shape), pairs));
    Value *rows = make_cast(b, make_gather(b, table, indices, axis, 0), ELEM_I32);
    Value *halves[] = {make_centered(b, make_with(b, TOSA_BITWISE_AND, rows, 15), 8), NULL};
    halves[1] = make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, rows, 4);
    shape = shape_of(rows);
    shape.dims[shape.rank - 1] *= 2;
    return make_reshape(b, make_stack(b, 2, halves, shape.rank), shape);
}

/* Only the rows that are asked for are decoded, unless the blocks lie across them. An index out of
 * range gives zeros. */
Value *onnx_gather_block_quantized(const Node *n)
{
    const Builder *b = n->b;
    const int rank = n->in[0]->type->rank;
    const int axis = checked_axis(b, node_int(n, "gather_axis", 0), rank);
    Scaling s = {n->in[2], NULL, checked_axis(b, node_int(n, "quantize_axis", 1), rank),
                 node_size(n, "block_size", 128, 1)};
    require_rank(b, s.scale, rank, "scales");
    Value *table = signed_table(n, &s);
    const double extent = (double)table->type->dims[axis];
    Value *given = make_index_from_start(b, n->in[1], make_scalar(b, ELEM_I32, extent));
    Value *indices = make_clamp(b, given, 0, extent - 1);
    Value *rows = s.axis == axis ? make_gather(b, scaled_numbers(n, table, s), indices, axis, 0)
                                 : gather_integers(b, table, indices, axis);
    if (s.axis != axis) {
        s.scale = make_gather(b, s.scale, indices, axis, 0);
        if (s.zero_point->type->rank)
            s.zero_point = make_gather(b, s.zero_point, indices, axis, 0);
        s.axis += s.axis > axis ? indices->type->rank - 1 : 0;
        rows = scaled_numbers(n, rows, s);
    }
    Value *is_inside = make_binary(b, TOSA_EQUAL, indices, given);
    for (int d = axis + 1; d < rank; d++)
        is_inside = make_unsqueeze(b, is_inside, is_inside->type->rank);
    rows = make_select(b, is_inside, rows, make_scalar(b, ELEM_F32, 0));
    return make_cast(b, rows, n->in[2]->type->elem);
}

enum { FIRST_LSTM_SCALE = 8 };

/* A direction has one scale and zero point, or one for each row. */
static Value *lstm_parameter(const Node *n, Value *x, int direction, int64_t rows)
{
    const Builder *b = n->b;
    require_least_rank(n, x, 1);
    x = make_slice_along(b, x, 0, direction, 1);
    x = make_flat(b, x);
    return type_count(x->type) == rows ? in_lstm_order(b, x) : x;
}

static Value *decode_lstm_weights(const Node *n, int which, int direction, Value *weights)
{
    const int64_t rows = weights->type->dims[0];
    Scaling s = operand_scaling(n, FIRST_LSTM_SCALE + 2 * which, 0);
    s.scale = lstm_parameter(n, s.scale, direction, rows);
    s.zero_point = lstm_parameter(n, as_signed(n, s.zero_point), direction, rows);
    return scaled_numbers(n, weights, s);
}

/* The weights are transposed. The activations stay in floats, which is more exact than the
 * operator's own quantization of them. */
Value *onnx_quantized_lstm(const Node *n)
{
    const Node lstm = with_operands(n, n->op->operand_count, n->in);
    for (int i = 1; i <= 2; i++) {
        require_rank(n->b, n->in[i], 3, "weights");
        lstm.in[i] = make_moved_axis(n->b, as_signed(n, n->in[i]), 2, 1);
    }
    return recurrent_layer(&lstm, decode_lstm_weights);
}
