/* Operators that find elements by their indices. */
#include "passes/frontend/indexing.h"

#include "passes/tflite/rules.h"

Value *tfl_gather(const Layer *l)
{
    const int64_t batch_rank = layer_int(l, "batch_dims");
    return make_gather(
        l->b, l->in[0], l->in[1], checked_axis(l->b, layer_int(l, "axis"), l->in[0]->type->rank),
        batch_rank < 0 ? checked_axis(l->b, batch_rank, l->in[1]->type->rank) : (int)batch_rank);
}

Value *tfl_gather_nd(const Layer *l)
{
    return make_gather_nd(l->b, l->in[0], l->in[1]);
}

/* Quantized rows become floats only once they are chosen. Each row may have its own scale. */
Value *tfl_embedding_lookup(const Layer *l)
{
    const Builder *b = l->b;
    const Type *table = declared_operand(l, 1);
    require_rank(b, l->in[0], 1, "indices");
    const int axis = checked_axis(b, 0, l->in[1]->type->rank);
    Value *rows = l->in[1]->type->elem == ELEM_I4 ? make_cast(b, l->in[1], ELEM_I8) : l->in[1];
    rows = make_gather(b, rows, l->in[0], axis, 0);
    if (!elem_is_float(declared_result(l)->elem))
        return rows;
    if (!table->quant || !table->quant->per_axis || table->quant->axis)
        return dequantized(l, rows, table);
    Shape column = shape_of(l->in[1]);
    for (int d = 1; d < column.rank; d++)
        column.dims[d] = 1;
    const Quant *quant = table->quant;
    for (int row = 0; row < quant->count; row++)
        if (quant->zero_points[row] || table->elem == ELEM_U8)
            return make_gather(b, real_operand(l, 1), l->in[0], axis, 0);
    Value *scales = make_dequantize(b, make_splat(b, ELEM_F32, column, 1), 0, quant->count,
                                    quant->scales, quant->zero_points);
    scales = make_gather(b, scales, l->in[0], axis, 0);
    return make_binary(b, TOSA_MUL, make_cast(b, rows, ELEM_F32), scales);
}

Value *tfl_one_hot(const Layer *l)
{
    const Builder *b = l->b;
    const int axis = checked_axis(b, layer_int(l, "axis"), l->in[0]->type->rank + 1);
    Value *is_on = make_one_hot_mask(b, l->in[0], axis, known_int(l, 1, "depth"));
    Value *on = make_rank_0(b, l->in[2]);
    return make_select(b, is_on, on, make_rank_0(b, l->in[3]));
}

Value *tfl_scatter_nd(const Layer *l)
{
    Value *zeros = make_splat(l->b, l->in[1]->type->elem, known_shape(l, 2, "shape"), 0);
    return make_scatter_combining(l->b, TOSA_ADD, zeros, l->in[0], l->in[1], 1);
}

Value *tfl_sparse_to_dense(const Layer *l)
{
    const Builder *b = l->b;
    Value *indices = l->in[0];
    if (indices->type->rank < 2)
        indices = make_reshape(b, indices, SHAPE(type_count(indices->type), 1));
    Value *values = make_broadcast(b, l->in[2], SHAPE(indices->type->dims[0]));
    Value *background = make_broadcast(b, make_rank_0(l->b, l->in[3]), known_shape(l, 1, "shape"));
    return make_scatter_nd(b, background, indices, values);
}

/* Each sequence is reversed up to its own length. */
Value *tfl_reverse_sequence(const Layer *l)
{
    const Builder *b = l->b;
    const Shape shape = shape_of(l->in[0]);
    const int batch = checked_axis(b, layer_int(l, "batch_dim"), shape.rank);
    const int time = checked_axis(b, layer_int(l, "seq_dim"), shape.rank);
    if (batch == time)
        layer_fail(l, "has its batch and its sequences on one axis");
    Shape order = SHAPE(batch, time);
    for (int d = 0; d < shape.rank; d++)
        if (d != batch && d != time)
            shape_push(b, &order, d);
    Shape back = order;
    for (int d = 0; d < shape.rank; d++)
        back.dims[order.dims[d]] = d;
    Value *x = make_reversed_sequences(b, make_transpose(b, l->in[0], order), l->in[1]);
    return make_transpose(b, x, back);
}

/* `diagonal` is as long as the shorter side of the matrices. */
static Value *with_diagonal(const Builder *b, Value *matrices, Value *diagonal)
{
    const int rank = matrices->type->rank;
    const int rows = checked_axis(b, -2, rank);
    const int64_t *extents = matrices->type->dims + rows;
    require_rank(b, diagonal, rank - 1, "diagonal");
    Value *row = make_positions(b, ELEM_I32, rank, rows, extents[0]);
    Value *column = make_positions(b, ELEM_I32, rank, rows + 1, extents[1]);
    Value *is_on = make_binary(b, TOSA_EQUAL, row, column);
    return make_select(b, is_on, make_unsqueeze(b, diagonal, rows + (extents[0] < extents[1])),
                       matrices);
}

Value *tfl_matrix_diag(const Layer *l)
{
    Shape shape = shape_of(l->in[0]);
    shape_push(l->b, &shape, shape.dims[checked_axis(l->b, -1, shape.rank)]);
    Value *zeros =
        make_splat(l->b, l->in[0]->type->elem, shape, (double)lowered_zero(declared_result(l)));
    return with_diagonal(l->b, zeros, l->in[0]);
}

Value *tfl_matrix_set_diag(const Layer *l)
{
    return with_diagonal(l->b, l->in[0], l->in[1]);
}
