/* Operators that read a shape, change only the shape, or make a tensor from one. */
#include <inttypes.h>
#include <math.h>

#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

static int64_t clamped_axis(int64_t axis, int rank)
{
    return min64(max64(axis < 0 ? axis + rank : axis, 0), rank);
}

Value *onnx_shape(const Node *n)
{
    const Shape shape = shape_of(n->in[0]);
    const int64_t start = clamped_axis(node_int(n, "start", 0), shape.rank);
    const int64_t end = clamped_axis(node_int(n, "end", shape.rank), shape.rank);
    return make_ints(n->b, ELEM_I64, SHAPE(max64(end - start, 0)), shape.dims + start);
}

Value *onnx_size(const Node *n)
{
    return make_scalar(n->b, ELEM_I64, (double)type_count(n->in[0]->type));
}

/* An extent of 0 repeats the input's, unless `allowzero` is set. */
Value *onnx_reshape(const Node *n)
{
    const Type *from = n->in[0]->type;
    Shape shape = operand_shape(n, 1, "shape");
    for (int d = 0; d < shape.rank; d++)
        if (!shape.dims[d] && !node_int(n, "allowzero", 0))
            shape.dims[d] = from->dims[checked_axis(n->b, d, from->rank)];
    return make_open_reshape(n->b, n->in[0], shape);
}

Value *as_matrix(const Builder *b, Value *x, int axis)
{
    return make_reshape(b, x,
                        SHAPE(extent_product(x, 0, axis), extent_product(x, axis, x->type->rank)));
}

Value *onnx_flatten(const Node *n)
{
    const int rank = n->in[0]->type->rank;
    return as_matrix(n->b, n->in[0], node_int(n, "axis", 1) == rank ? rank : node_axis(n, 1, rank));
}

Value *onnx_squeeze(const Node *n)
{
    const Shape from = shape_of(n->in[0]);
    const Ints listed = listed_ints(n, "axes", 1);
    const Axes axes = axes_in(distinct_axes(n, listed.count ? listed : (Ints){0}, from.rank));
    Shape shape = {0};
    for (int d = 0; d < from.rank; d++) {
        if (listed.count && axes & axis_bit(d) && from.dims[d] != 1)
            node_fail(n, "cannot remove axis %d, whose extent is %" PRId64, d, from.dims[d]);
        if (!(axes & axis_bit(d)) || from.dims[d] != 1)
            shape_push(n->b, &shape, from.dims[d]);
    }
    return make_reshape(n->b, n->in[0], shape);
}

Value *onnx_unsqueeze(const Node *n)
{
    const Ints listed = listed_ints(n, "axes", 1);
    Shape shape = shape_of(n->in[0]);
    shape_append(n->b, &shape, listed.count, listed.items);
    const Axes added = listed.count ? axes_in(distinct_axes(n, listed, shape.rank)) : 0;
    for (int d = 0, old = 0; d < shape.rank; d++)
        shape.dims[d] = added & axis_bit(d) ? 1 : n->in[0]->type->dims[old++];
    return make_reshape(n->b, n->in[0], shape);
}

Value *onnx_expand(const Node *n)
{
    const Shape shape = broadcast_shape(n->b, shape_of(n->in[0]), operand_shape(n, 1, "shape"));
    return make_broadcast(n->b, n->in[0], shape);
}

Value *onnx_constant_of_shape(const Node *n)
{
    const Shape shape = operand_shape(n, 0, "shape");
    if (!node_attr(n, "value"))
        return make_splat(n->b, ELEM_F32, shape, 0);
    const Attr *fill = value_constant(tensor_in_attribute(n, "value"));
    if (!fill || fill->count != 1)
        node_fail(n, "needs one plain number for its attribute 'value'");
    const Type *type = checked_type(n->b, fill->type->elem, shape);
    return tosa_const(n->b, attr_splat(n->ctx, type, dense_at(fill, 0)));
}

static int64_t range_length(const Node *n)
{
    const double length = ceil((operand_number(n, 1, "limit") - operand_number(n, 0, "start")) /
                               operand_number(n, 2, "step"));
    if (!(length <= INT32_MAX) || isinf(length))
        node_fail(n, "has a step of 0, or more than the limit of %d elements", INT32_MAX);
    return (int64_t)fmax(length, 0);
}

Value *onnx_range(const Node *n)
{
    return make_range(n->b, n->in[0], n->in[2], range_length(n));
}

/* For each place in the last two axes, its column minus its row. */
static Value *diagonals(const Node *n, const Value *x)
{
    require_least_rank(n, x, 2);
    const int64_t *matrix = x->type->dims + x->type->rank - 2;
    Value *columns = make_positions(n->b, ELEM_I32, 2, 1, matrix[1]);
    return make_binary(n->b, TOSA_SUB, columns, make_positions(n->b, ELEM_I32, 2, 0, matrix[0]));
}

Value *onnx_eye_like(const Node *n)
{
    const Builder *b = n->b;
    require_rank(b, n->in[0], 2, "input");
    const Elem elem = node_elem(n, "dtype", n->in[0]->type->elem);
    const int64_t k = min64(max64(node_int(n, "k", 0), INT32_MIN), INT32_MAX);
    Value *is_on = make_with(b, TOSA_EQUAL, diagonals(n, n->in[0]), (double)k);
    Value *one = make_scalar(b, elem, 1);
    return make_select(b, is_on, one, make_scalar(b, elem, 0));
}

Value *onnx_trilu(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    Value *k = n->in[1] ? make_index(b, make_rank_0(b, n->in[1])) : make_scalar(b, ELEM_I32, 0);
    Value *place = diagonals(n, x);
    Value *stays = node_int(n, "upper", 1) ? make_binary(b, TOSA_GREATER_EQUAL, place, k)
                                           : make_binary(b, TOSA_GREATER_EQUAL, k, place);
    return make_select(b, stays, x, make_scalar(b, x->type->elem, 0));
}
