#include "passes/frontend/layout.h"

#include <inttypes.h>

#include "ir/print.h"
#include "support/integer.h"

enum { MAX_LEVEL_RANK = 6 }; /* TOSA's limit at level 8K */

static const NamedAttr *axis_attr(const Builder *b, int axis)
{
    return COPY_ARRAY(b->ctx, NamedAttr, ATTRS({"axis", attr_int(b->ctx, ELEM_I32, axis)}), 2);
}

Value *make_reshape(const Builder *b, Value *x, Shape shape)
{
    const Type *type = checked_type(b, x->type->elem, shape);
    if (type == x->type)
        return x;
    if (type_count(type) != type_count(x->type))
        build_fail(b, "%s cannot be reshaped to %s", type_string(b->ctx, x->type),
                   type_string(b->ctx, type));
    if (value_static(x))
        return tosa_const(b, dense_with_type(b->ctx, value_static(x), type));
    if (tosa_code(x->op) == TOSA_RESHAPE)
        return make_reshape(b, op_operand(x->op, 0), shape);
    return tosa_reshape(b, x, shape.rank, shape.dims);
}

Value *make_open_reshape(const Builder *b, Value *x, Shape shape)
{
    int open = -1;
    int64_t known = 1;
    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] == -1 && open < 0)
            open = d;
        else
            known = saturating_mul(known, shape.dims[d]);
    }
    if (open >= 0)
        shape.dims[open] = type_count(x->type) / max64(known, 1);
    return make_reshape(b, x, shape);
}

Value *make_rank_0(const Builder *b, Value *x)
{
    return make_reshape(b, x, (Shape){0});
}

Value *make_flat(const Builder *b, Value *x)
{
    return make_reshape(b, x, SHAPE(type_count(x->type)));
}

Value *make_rank(const Builder *b, Value *x, int rank)
{
    Shape shape = {0};
    while (shape.rank + x->type->rank < rank)
        shape_push(b, &shape, 1);
    shape_append(b, &shape, x->type->rank, x->type->dims);
    return make_reshape(b, x, shape);
}

/* The shape of `x`, with `removed` extents from `axis` on replaced by `added`. */
static Shape spliced(const Builder *b, const Value *x, int axis, int removed, Shape added)
{
    const Shape old = shape_of(x);
    Shape shape = {0};
    shape_append(b, &shape, axis, old.dims);
    shape_append(b, &shape, added.rank, added.dims);
    shape_append(b, &shape, old.rank - axis - removed, old.dims + axis + removed);
    return shape;
}

Value *make_unsqueeze(const Builder *b, Value *x, int axis)
{
    return make_reshape(b, x, spliced(b, x, axis, 0, SHAPE(1)));
}

Value *make_squeeze(const Builder *b, Value *x, int axis)
{
    return make_reshape(b, x, spliced(b, x, axis, 1, (Shape){0}));
}

Value *make_transpose(const Builder *b, Value *x, Shape order)
{
    bool moves = order.rank != x->type->rank;
    for (int d = 0; d < order.rank; d++)
        moves |= order.dims[d] != d;
    if (!moves)
        return x;
    return MAKE_OP(b, TOSA_TRANSPOSE, x->type->elem,
                   ATTRS({"perms", attr_ints(b->ctx, ELEM_I32, order.rank, order.dims)}), x);
}

Value *make_moved_axis(const Builder *b, Value *x, int from, int to)
{
    Shape order = {.rank = x->type->rank};
    for (int d = 0, other = 0; d < order.rank; d++) {
        other += d != to && other == from;
        order.dims[d] = d == to ? from : other++;
    }
    return make_transpose(b, x, order);
}

Value *make_reverse(const Builder *b, Value *x, int axis)
{
    return MAKE_OP(b, TOSA_REVERSE, x->type->elem, axis_attr(b, axis), x);
}

Value *make_tile(const Builder *b, Value *x, Shape copies)
{
    require_rank(b, x, copies.rank, "input");
    Shape shape = shape_of(x);
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = saturating_mul(shape.dims[d], copies.dims[d]);
    const Type *type = checked_type(b, x->type->elem, shape);
    if (type == x->type)
        return x;
    if (!type_count(type))
        return make_splat(b, type->elem, shape, 0);
    Value *multiples = tosa_const_shape(b, copies.rank, copies.dims);
    return MAKE_OP(b, TOSA_TILE, type->elem, NULL, x, multiples);
}

Value *make_broadcast(const Builder *b, Value *x, Shape shape)
{
    const Type *type = checked_type(b, x->type->elem, shape);
    Value *aligned = make_rank(b, x, shape.rank);
    Shape copies = shape_of(aligned);
    for (int d = 0; d < copies.rank; d++) {
        if (copies.rank > shape.rank || (copies.dims[d] != 1 && copies.dims[d] != shape.dims[d]))
            build_fail(b, "%s cannot be broadcast to %s", type_string(b->ctx, x->type),
                       type_string(b->ctx, type));
        copies.dims[d] = copies.dims[d] == 1 ? shape.dims[d] : 1;
    }
    return make_tile(b, aligned, copies);
}

Shape broadcast_shape(const Builder *b, Shape x, Shape y)
{
    if (x.rank < y.rank)
        return broadcast_shape(b, y, x);
    for (int d = 0; d < y.rank; d++) {
        int64_t *extent = &x.dims[x.rank - y.rank + d];
        if (*extent == 1)
            *extent = y.dims[d];
        else if (y.dims[d] != 1 && y.dims[d] != *extent)
            build_fail(b, "the extents %" PRId64 " and %" PRId64 " do not broadcast", *extent,
                       y.dims[d]);
    }
    return x;
}

static Value *make_slice(const Builder *b, Value *x, const int64_t *starts, Shape shape)
{
    require_rank(b, x, shape.rank, "input");
    for (int d = 0; d < shape.rank; d++)
        if (starts[d] < 0 || shape.dims[d] < 0 || shape.dims[d] > x->type->dims[d] - starts[d])
            build_fail(b, "%" PRId64 " elements from %" PRId64 " on leave axis %d of %s",
                       shape.dims[d], starts[d], d, type_string(b->ctx, x->type));
    const Type *type = checked_type(b, x->type->elem, shape);
    if (type == x->type)
        return x;
    if (!type_count(type))
        return make_splat(b, type->elem, shape, 0);
    return folded(b, tosa_slice(b, x, starts, shape.dims));
}

Value *make_slice_along(const Builder *b, Value *x, int axis, int64_t start, int64_t count)
{
    int64_t starts[MAX_RANK] = {0};
    starts[axis] = start;
    return make_slice(b, x, starts, spliced(b, x, axis, 1, SHAPE(count)));
}

Value *make_slice_at(const Builder *b, Value *x, int axis, int64_t index)
{
    return make_squeeze(b, make_slice_along(b, x, axis, index, 1), axis);
}

/* TOSA's slice has no stride, so the axis is cut into rows of `step` elements and one column is
 * kept. The other axes are merged only if the rank demands it, since a later pass could no longer
 * transpose them then. */
Value *make_strided_slice(const Builder *b, Value *x, int axis, int64_t start, int64_t step,
                          int64_t count)
{
    if (count < 2 || step == 1)
        return make_slice_along(b, x, axis, count ? start : 0, count);
    if (step < 0)
        return make_reverse(
            b, make_strided_slice(b, x, axis, start + (count - 1) * step, -step, count), axis);
    const Shape result = spliced(b, x, axis, 1, SHAPE(count));
    const int64_t span = count * step;
    const int64_t lack = max64(span - x->type->dims[axis], 0);
    const int64_t first = min64(start, x->type->dims[axis] + lack - span);
    Value *rows = make_slice_along(b, make_pad_along(b, x, axis, 0, lack, 0), axis, first, span);
    const bool has_room = result.rank < MAX_LEVEL_RANK;
    const Shape merged =
        SHAPE(extent_product(x, 0, axis), count, step, extent_product(x, axis + 1, result.rank));
    rows = make_reshape(b, rows, has_room ? spliced(b, x, axis, 1, SHAPE(count, step)) : merged);
    return make_reshape(b, make_slice_along(b, rows, has_room ? axis + 1 : 2, start - first, 1),
                        result);
}

Value *make_concat(const Builder *b, int count, Value *const *parts, int axis)
{
    Value **present = NEW_ARRAY(b->ctx, Value *, count);
    int present_count = 0;
    for (int i = 0; i < count; i++) {
        require_rank(b, parts[i], parts[0]->type->rank, "part");
        if (parts[i]->type->dims[axis])
            present[present_count++] = parts[i];
    }
    if (present_count < 2)
        return present_count ? present[0] : parts[0];
    return make_op(b, TOSA_CONCAT, parts[0]->type->elem, axis_attr(b, axis), present_count,
                   present);
}

Value *make_stack(const Builder *b, int count, Value *const *parts, int axis)
{
    Value **layers = NEW_ARRAY(b->ctx, Value *, count);
    for (int i = 0; i < count; i++) {
        require_rank(b, parts[i], parts[0]->type->rank, "part");
        layers[i] = make_unsqueeze(b, parts[i], axis);
    }
    return make_concat(b, count, layers, axis);
}

Value *make_pad(const Builder *b, Value *x, const int64_t *padding, Value *fill)
{
    Shape shape = shape_of(x);
    for (int i = 0; i < 2 * shape.rank; i++) {
        if (padding[i] < 0)
            build_fail(b, "it has the negative padding %" PRId64, padding[i]);
        shape.dims[i / 2] = saturating_add(shape.dims[i / 2], padding[i]);
    }
    if (checked_type(b, x->type->elem, shape) == x->type)
        return x;
    fill = make_reshape(b, fill, SHAPE(1));
    if (!type_count(x->type))
        return make_broadcast(b, fill, shape);
    Value *amounts = tosa_const_shape(b, 2 * shape.rank, padding);
    return MAKE_OP(b, TOSA_PAD, x->type->elem, NULL, x, amounts, fill);
}

Value *make_pad_along(const Builder *b, Value *x, int axis, int64_t before, int64_t after,
                      double fill)
{
    int64_t padding[2 * MAX_RANK] = {0};
    padding[2 * axis] = before;
    padding[2 * axis + 1] = after;
    return make_pad(b, x, padding, make_scalar(b, x->type->elem, fill));
}

Value *make_extent(const Builder *b, Value *x, int axis, int64_t extent)
{
    const int64_t kept = min64(extent, x->type->dims[axis]);
    return make_pad_along(b, make_slice_along(b, x, axis, 0, kept), axis, 0, extent - kept, 0);
}

Value *make_spread(const Builder *b, Value *x, int axis, int64_t gap, double fill)
{
    const int64_t extent = x->type->dims[axis];
    if (!gap || extent < 2)
        return x;
    Value *rows = make_pad_along(b, make_unsqueeze(b, x, axis + 1), axis + 1, 0, gap, fill);
    rows = make_reshape(b, rows, spliced(b, x, axis, 1, SHAPE(extent * (gap + 1))));
    return make_slice_along(b, rows, axis, 0, extent * (gap + 1) - gap);
}

static Value *mirror_axis(const Builder *b, Value *x, int axis, const int64_t *amounts,
                          bool repeats_edge)
{
    const int skipped = !repeats_edge;
    const int64_t before = amounts[0];
    const int64_t after = amounts[1];
    const int64_t reach = max64(x->type->dims[axis] - skipped, 0);
    if (min64(before, after) < 0 || max64(before, after) > reach)
        build_fail(b, "axis %d of %s cannot be mirrored by %" PRId64 " and %" PRId64, axis,
                   type_string(b->ctx, x->type), before, after);
    Value *head = make_strided_slice(b, x, axis, before - 1 + skipped, -1, before);
    Value *tail = make_strided_slice(b, x, axis, reach - 1, -1, after);
    return make_concat(b, 3, (Value *[]){head, x, tail}, axis);
}

Value *make_mirror_pad(const Builder *b, Value *x, const int64_t *padding, bool repeats_edge)
{
    for (int axis = 0; axis < x->type->rank; axis++)
        x = mirror_axis(b, x, axis, &padding[2 * axis], repeats_edge);
    return x;
}

/* `count` elements of `period`, which repeats along the axis, from `start` on. */
static Value *repeated(const Builder *b, Value *period, int axis, int64_t start, int64_t count)
{
    const int64_t length = period->type->dims[axis];
    start -= floor_div(start, length) * length;
    Shape copies = shape_of(period);
    for (int d = 0; d < copies.rank; d++)
        copies.dims[d] = d == axis ? ceil_div(start + count, length) : 1;
    return make_slice_along(b, make_tile(b, period, copies), axis, start, count);
}

static Value *extend_axis(const Builder *b, Value *x, int axis, const int64_t *amounts,
                          Extension how)
{
    const int64_t extent = x->type->dims[axis];
    if (!extent || max64(amounts[0], amounts[1]) > INT32_MAX)
        build_fail(b, "axis %d of %s cannot be extended by %" PRId64 " and %" PRId64, axis,
                   type_string(b->ctx, x->type), amounts[0], amounts[1]);
    if (how == EXTEND_MIRRORED && max64(amounts[0], amounts[1]) < extent)
        return mirror_axis(b, x, axis, amounts, false);
    Value *before = how == EXTEND_EDGE ? make_slice_along(b, x, axis, 0, 1) : x;
    if (how == EXTEND_MIRRORED)
        before = mirror_axis(b, x, axis, (int64_t[]){0, max64(extent - 2, 0)}, false);
    Value *after = how == EXTEND_EDGE ? make_slice_along(b, x, axis, extent - 1, 1) : before;
    before = repeated(b, before, axis, -amounts[0], amounts[0]);
    after = repeated(b, after, axis, extent, amounts[1]);
    return make_concat(b, 3, (Value *[]){before, x, after}, axis);
}

Value *make_extension(const Builder *b, Value *x, const int64_t *padding, Extension how)
{
    for (int axis = 0; axis < x->type->rank; axis++)
        if (padding[2 * axis] || padding[2 * axis + 1])
            x = extend_axis(b, x, axis, &padding[2 * axis], how);
    return x;
}
