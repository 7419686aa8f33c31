/* Operators that move elements to places given by tensors. A negative index counts from the end. */
#include "passes/frontend/indexing.h"

#include <inttypes.h>

#include "ir/print.h"
#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/remainder.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

Value *indices_along(const Node *n, Value *indices, int64_t extent)
{
    const Attr *known = value_constant(indices);
    int64_t least = 0;
    int64_t greatest = 0;
    if (known && known->count) {
        dense_bounds(known, &least, &greatest);
        if (least < -extent || greatest >= extent)
            node_fail(n, "has the index %" PRId64 ", but the extent is %" PRId64,
                      least < -extent ? least : greatest, extent);
    }
    if (known && least >= 0)
        return make_cast(n->b, indices, ELEM_I32);
    return make_index_from_start(n->b, indices, make_scalar(n->b, ELEM_I32, (double)extent));
}

Value *onnx_gather(const Node *n)
{
    const int axis = node_axis(n, 0, n->in[0]->type->rank);
    return make_gather(n->b, n->in[0], indices_along(n, n->in[1], n->in[0]->type->dims[axis]), axis,
                       0);
}

/* Row-major offsets in the data. Each index replaces the coordinate along `axis` of the place where
 * it stands. One that is out of range gives -1. */
static Value *element_offsets(const Node *n)
{
    const Builder *b = n->b;
    const Value *x = n->in[0];
    const Shape places = shape_of(n->in[1]);
    require_rank(b, n->in[1], x->type->rank, "indices");
    const int axis = node_axis(n, 0, places.rank);
    Value *indices = indices_along(n, n->in[1], x->type->dims[axis]);
    Value *inside = make_clamp(b, indices, 0, (double)max64(x->type->dims[axis] - 1, 0));
    Value *offsets = NULL;
    for (int d = 0; d < places.rank; d++) {
        if (d != axis && places.dims[d] > x->type->dims[d])
            node_fail(n, "has indices of %s, which do not fit in %s",
                      type_string(n->ctx, n->in[1]->type), type_string(n->ctx, x->type));
        Value *along =
            d == axis ? inside : make_positions(b, ELEM_I32, places.rank, d, places.dims[d]);
        along = make_with(b, TOSA_MUL, along, (double)extent_product(x, d + 1, places.rank));
        offsets = offsets ? make_binary(b, TOSA_ADD, offsets, along) : along;
    }
    Value *is_inside = make_binary(b, TOSA_EQUAL, indices, inside);
    return make_select(b, is_inside, offsets, make_scalar(b, ELEM_I32, -1));
}

Value *onnx_gather_elements(const Node *n)
{
    Value *offsets = element_offsets(n);
    return make_gather(n->b, make_flat(n->b, n->in[0]), offsets, 0, 0);
}

enum { REPLACES, AVERAGES = 5 };

static int reduction_of(const Node *n)
{
    return NODE_CHOICE(n, "reduction", "none", "add", "mul", "max", "min", "mean");
}

/* A mean includes the old element, and rounds integers down. */
static Value *scatter(const Node *n, Value *x, Value *coordinates, Value *updates, int64_t at_once)
{
    static const TosaCode codes[] = {TOSA_NONE,    TOSA_ADD,     TOSA_MUL,
                                     TOSA_MAXIMUM, TOSA_MINIMUM, TOSA_ADD};
    const Builder *b = n->b;
    const int how = reduction_of(n);
    if (how == REPLACES)
        return make_scatter_nd(b, x, coordinates, updates);
    Value *wide = make_widened(b, x);
    const Elem elem = wide->type->elem;
    wide =
        make_scatter_combining(b, codes[how], wide, coordinates, make_widened(b, updates), at_once);
    if (how == AVERAGES) {
        Value *counts = make_splat(b, elem, shape_of(x), 1);
        counts = make_scatter_combining(b, TOSA_ADD, counts, coordinates,
                                        make_splat(b, elem, shape_of(updates), 1), at_once);
        wide = (elem_is_float(elem) ? make_divide : make_floor_divide)(b, wide, counts);
    }
    return make_conversion(b, wide, x->type->elem);
}

Value *onnx_scatter_elements(const Node *n)
{
    const Builder *b = n->b;
    require_shape(n, n->in[2], "updates", shape_of(n->in[1]));
    Value *offsets = element_offsets(n);
    /* Only updates that lie in one line along the axis can meet. */
    const int axis = reduction_of(n) == REPLACES ? 0 : node_axis(n, 0, offsets->type->rank);
    Value *updates = make_moved_axis(b, n->in[2], axis, 0);
    offsets = make_unsqueeze(b, make_flat(b, make_moved_axis(b, offsets, axis, 0)), 1);
    const int64_t lines = extent_product(updates, 1, updates->type->rank);
    return make_reshape(b, scatter(n, make_flat(b, n->in[0]), offsets, updates, lines),
                        shape_of(n->in[0]));
}

/* The indices, with negative ones resolved. Their last axis holds coordinates in the data, from
 * axis `first` on. */
static Value *coordinates_from(const Node *n, int first)
{
    const Type *data = n->in[0]->type;
    const Type *indices = n->in[1]->type;
    if (indices->rank <= first || indices->dims[indices->rank - 1] > data->rank - first)
        node_fail(n, "has indices of %s, which hold no coordinates in %s",
                  type_string(n->ctx, indices), type_string(n->ctx, data));
    const Shape depth = SHAPE(indices->dims[indices->rank - 1]);
    return make_index_from_start(n->b, n->in[1],
                                 make_ints(n->b, ELEM_I32, depth, data->dims + first));
}

/* The batch axes are handled by putting each one's position in front of the coordinates. */
Value *onnx_gather_nd(const Node *n)
{
    const Builder *b = n->b;
    const int batch_rank = (int)node_size(n, "batch_dims", 0, 0);
    Value *coordinates = coordinates_from(n, batch_rank);
    Shape shape = shape_of(coordinates);
    shape.dims[shape.rank - 1] = 1;
    Value *parts[MAX_RANK];
    for (int d = 0; d < batch_rank; d++) {
        require_count(n, "batch", shape.dims[d], n->in[0]->type->dims[d]);
        parts[d] =
            make_broadcast(b, make_positions(b, ELEM_I32, shape.rank, d, shape.dims[d]), shape);
    }
    parts[batch_rank] = coordinates;
    return make_gather_nd(b, n->in[0], make_concat(b, batch_rank + 1, parts, shape.rank - 1));
}

Value *onnx_scatter_nd(const Node *n)
{
    return scatter(n, n->in[0], coordinates_from(n, 0), n->in[2], 1);
}

Value *onnx_one_hot(const Node *n)
{
    const Builder *b = n->b;
    const double depth = operand_number(n, 1, "depth");
    if (!(depth >= 1 && depth <= INT32_MAX))
        node_fail(n, "cannot have the depth %g", depth);
    const int axis = node_axis(n, -1, n->in[0]->type->rank + 1);
    Value *extent = make_scalar(b, ELEM_I32, depth);
    Value *indices = make_index_from_start(b, make_conversion(b, n->in[0], ELEM_I64), extent);
    Value *is_on = make_one_hot_mask(b, indices, axis, (int64_t)depth);
    Value *values = make_reshape(b, n->in[2], SHAPE(2));
    Value *on = make_slice_along(b, values, 0, 1, 1);
    return make_select(b, is_on, on, make_slice_along(b, values, 0, 0, 1));
}

Value *onnx_reverse_sequence(const Node *n)
{
    const Builder *b = n->b;
    require_least_rank(n, n->in[0], 2);
    const int batch = checked_axis(b, node_int(n, "batch_axis", 1), 2);
    if (node_int(n, "time_axis", 0) != 1 - batch)
        node_fail(n, "needs 0 and 1 for its batch_axis and its time_axis, in either order");
    Value *x = make_reversed_sequences(b, make_moved_axis(b, n->in[0], batch, 0), n->in[1]);
    return make_moved_axis(b, x, 0, batch);
}

/* Writes rows of a cache, from a place of its own for each sample. */
Value *onnx_tensor_scatter(const Node *n)
{
    const Builder *b = n->b;
    Shape shape = shape_of(n->in[0]);
    const int axis = node_axis(n, -2, shape.rank);
    require_rank(b, n->in[1], shape.rank, "update");
    const int64_t capacity = shape.dims[axis];
    const int64_t count = shape.dims[axis] = n->in[1]->type->dims[axis];
    require_shape(n, n->in[1], "update", shape);
    if (!axis || count > capacity)
        node_fail(n, "needs an axis after the batch's, along which the update fits the cache");
    const int64_t batch = shape.dims[0];
    const int64_t between = extent_product(n->in[0], 1, axis);
    const int64_t width = extent_product(n->in[0], axis + 1, shape.rank);
    Value *starts = n->in[2] ? make_index(b, n->in[2]) : make_splat(b, ELEM_I32, SHAPE(batch), 0);
    starts = make_reshape(b, starts, SHAPE(batch, 1, 1));
    Value *rows = make_binary(b, TOSA_ADD, starts, make_positions(b, ELEM_I32, 3, 2, count));
    if (NODE_CHOICE(n, "mode", "linear", "circular"))
        rows = make_floor_remainder(b, rows, make_scalar(b, ELEM_I32, (double)capacity));
    rows = make_reshape(b, make_tile(b, rows, SHAPE(1, between, 1)), SHAPE(batch * between, count));
    Value *cache = make_reshape(b, n->in[0], SHAPE(batch * between, capacity, width));
    Value *update = make_reshape(b, n->in[1], SHAPE(batch * between, count, width));
    if (!type_count(update->type))
        return n->in[0];
    return make_reshape(b, MAKE_OP(b, TOSA_SCATTER, cache->type->elem, NULL, cache, rows, update),
                        shape_of(n->in[0]));
}
