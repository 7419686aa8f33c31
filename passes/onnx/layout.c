/* Operators that move elements to places known at compile time. */
#include <inttypes.h>

#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

Value *onnx_transpose(const Node *n)
{
    const int rank = n->in[0]->type->rank;
    const Ints listed = node_ints(n, "perm");
    Shape order = distinct_axes(n, listed, rank);
    require_count(n, "permutation", order.rank, rank);
    for (int d = 0; d < rank && !listed.items; d++)
        order.dims[d] = rank - 1 - d;
    return make_transpose(n->b, n->in[0], order);
}

/* Exporters join a tensor without elements, of rank 1, to others of any rank. */
Value *onnx_concat(const Node *n)
{
    VEC(Value *) parts = {0};
    for (int i = 0; i < n->op->operand_count; i++)
        if (type_count(n->in[i]->type) || n->in[i]->type->rank != 1)
            VEC_PUSH(n->ctx, &parts, n->in[i]);
    if (!parts.count)
        return n->in[0];
    const int axis = checked_axis(n->b, node_required_int(n, "axis"), parts.items[0]->type->rank);
    return make_concat(n->b, parts.count, parts.items, axis);
}

void split_into(const Node *n, int axis, Ints sizes, Value **parts)
{
    int64_t start = 0;
    for (int i = 0; i < sizes.count; i++) {
        parts[i] = make_slice_along(n->b, n->in[0], axis, start, sizes.items[i]);
        start += sizes.items[i];
    }
    if (start != n->in[0]->type->dims[axis])
        node_fail(n, "has parts of %" PRId64 " elements in all, but its axis has %" PRId64, start,
                  n->in[0]->type->dims[axis]);
}

Ints equal_parts(const Node *n, int64_t extent, int64_t size, int64_t count)
{
    if (count > MAX_OPS)
        node_fail(n, "has more parts than the limit of %d", MAX_OPS);
    int64_t *sizes = NEW_ARRAY(n->ctx, int64_t, count + 1);
    for (int64_t i = 0; i < count; i++)
        sizes[i] = max64(min64(size, extent - i * size), 0);
    return (Ints){(int)count, sizes};
}

Value *onnx_split(const Node *n)
{
    const int count = n->op->result_count;
    const int axis = node_axis(n, 0, n->in[0]->type->rank);
    const int64_t extent = n->in[0]->type->dims[axis];
    Ints sizes = listed_ints(n, "split", 1);
    if (!sizes.count)
        sizes = equal_parts(n, extent, ceil_div(extent, count), count);
    require_count(n, "parts", sizes.count, count);
    split_into(n, axis, sizes, n->results);
    return n->results[0];
}

Value *onnx_tile(const Node *n)
{
    return make_tile(n->b, n->in[0], operand_shape(n, 1, "repeats"));
}

/* Applies the negative amounts of `padding`, which cut elements off, and sets them to 0. A cut that
 * is longer than the axis also shortens the other side's padding. */
static Value *cropped(const Builder *b, Value *x, int64_t *padding)
{
    for (int axis = 0; axis < x->type->rank; axis++) {
        int64_t *amounts = &padding[2 * axis];
        const int64_t extent = x->type->dims[axis];
        const int64_t cuts[] = {-max64(min64(amounts[0], 0), INT32_MIN),
                                -max64(min64(amounts[1], 0), INT32_MIN)};
        const int64_t left = extent - cuts[0] - cuts[1];
        x = make_slice_along(b, x, axis, min64(cuts[0], extent), max64(left, 0));
        for (int side = 0; side < 2; side++)
            amounts[side] = max64(amounts[side], 0) + (cuts[1 - side] ? min64(left, 0) : 0);
    }
    return x;
}

Value *onnx_pad(const Node *n)
{
    const Builder *b = n->b;
    const Elem elem = n->in[0]->type->elem;
    const Ints pads = listed_ints(n, "pads", 1);
    const Shape axes = distinct_axes(n, operand_ints(n, 3, "axes"), n->in[0]->type->rank);
    require_count(n, "pads", pads.count, 2 * (int64_t)axes.rank);
    int64_t padding[2 * MAX_RANK] = {0};
    for (int i = 0; i < axes.rank; i++) {
        padding[2 * axes.dims[i]] = pads.items[i];
        padding[2 * axes.dims[i] + 1] = pads.items[axes.rank + i];
    }
    Value *x = cropped(b, n->in[0], padding);
    const int mode = NODE_CHOICE(n, "mode", "constant", "reflect", "edge", "wrap");
    if (mode)
        return make_extension(b, x, padding, (Extension)(mode - 1));
    if (n->in[2] && type_count(n->in[2]->type))
        return make_pad(b, x, padding, n->in[2]);
    return make_pad(b, x, padding,
                    make_scalar(b, elem, elem_is_float(elem) ? node_float(n, "value", 0) : 0));
}

Value *onnx_center_crop_pad(const Node *n)
{
    Value *x = n->in[0];
    const Shape wanted = operand_shape(n, 1, "shape");
    const Shape axes = distinct_axes(n, node_ints(n, "axes"), x->type->rank);
    require_count(n, "shape", wanted.rank, axes.rank);
    checked_type(n->b, x->type->elem, wanted);
    int64_t padding[2 * MAX_RANK] = {0};
    for (int i = 0; i < axes.rank; i++) {
        const int64_t growth = wanted.dims[i] - x->type->dims[axes.dims[i]];
        padding[2 * axes.dims[i]] = growth / 2;
        padding[2 * axes.dims[i] + 1] = growth - growth / 2;
    }
    x = cropped(n->b, x, padding);
    return make_pad(n->b, x, padding, make_scalar(n->b, x->type->elem, 0));
}

/* Both work with channels last, as the convolutions around them do. */
Value *onnx_depth_to_space(const Node *n)
{
    const Builder *b = n->b;
    require_rank(b, n->in[0], 4, "input");
    const int64_t size = node_size(n, "blocksize", 0, 1);
    Value *x = channels_last(b, n->in[0]);
    const int64_t *d = x->type->dims;
    const int64_t depth = d[3] / size / size;
    if (NODE_CHOICE(n, "mode", "DCR", "CRD"))
        x = make_transpose(b, make_reshape(b, x, SHAPE(d[0], d[1], d[2], depth, size, size)),
                           SHAPE(0, 1, 4, 2, 5, 3));
    else
        x = make_transpose(b, make_reshape(b, x, SHAPE(d[0], d[1], d[2], size, size, depth)),
                           SHAPE(0, 1, 3, 2, 4, 5));
    return channels_first(b, make_reshape(b, x, SHAPE(d[0], d[1] * size, d[2] * size, depth)));
}

Value *onnx_space_to_depth(const Node *n)
{
    const Builder *b = n->b;
    require_rank(b, n->in[0], 4, "input");
    const int64_t size = node_size(n, "blocksize", 0, 1);
    Value *x = channels_last(b, n->in[0]);
    const int64_t *d = x->type->dims;
    x = make_reshape(b, x, SHAPE(d[0], d[1] / size, size, d[2] / size, size, d[3]));
    x = make_transpose(b, x,
                       NODE_CHOICE(n, "mode", "DCR", "CRD") ? SHAPE(0, 1, 3, 5, 2, 4)
                                                            : SHAPE(0, 1, 3, 2, 4, 5));
    x = make_reshape(b, x, SHAPE(d[0], d[1] / size, d[2] / size, extent_product(x, 3, 6)));
    return channels_first(b, x);
}
