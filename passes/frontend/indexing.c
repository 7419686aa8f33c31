#include "passes/frontend/indexing.h"

#include <inttypes.h>

#include "ir/print.h"
#include "passes/frontend/control.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"
#include "support/integer.h"

Value *make_index(const Builder *b, Value *indices)
{
    return make_cast(b, make_clamp(b, indices, INT32_MIN, INT32_MAX), ELEM_I32);
}

Value *make_index_from_start(const Builder *b, Value *indices, Value *extents)
{
    indices = make_index(b, indices);
    Value *is_negative = make_is_negative(b, indices);
    return make_select(b, is_negative, make_binary(b, TOSA_ADD, indices, extents), indices);
}

static Value *gather_rows(const Builder *b, Value *x, Value *indices, int axis, int batch_rank)
{
    const Attr *known = value_constant(indices);
    if (known && known->count == 1)
        return make_slice_along(b, x, axis, dense_at(known, 0).i, 1);
    const int64_t batches = extent_product(x, 0, batch_rank);
    const int64_t between = extent_product(x, batch_rank, axis);
    const int64_t count = extent_product(indices, batch_rank, indices->type->rank);
    indices = make_reshape(b, indices, SHAPE(batches, 1, count));
    indices = make_tile(b, indices, SHAPE(1, between, 1));
    indices = make_reshape(b, indices, SHAPE(batches * between, count));
    Value *rows = make_reshape(
        b, x,
        SHAPE(batches * between, x->type->dims[axis], extent_product(x, axis + 1, x->type->rank)));
    return MAKE_OP(b, TOSA_GATHER, x->type->elem, NULL, rows, indices);
}

Value *make_gather(const Builder *b, Value *x, Value *indices, int axis, int batch_rank)
{
    const Shape from = shape_of(x);
    const Shape at = shape_of(indices);
    for (int d = 0; d < batch_rank; d++)
        if (batch_rank > axis || batch_rank > at.rank || from.dims[d] != at.dims[d])
            build_fail(b, "%s and its indices, %s, do not share %d axes before axis %d",
                       type_string(b->ctx, x->type), type_string(b->ctx, indices->type), batch_rank,
                       axis);
    Shape shape = {0};
    shape_append(b, &shape, axis, from.dims);
    shape_append(b, &shape, at.rank - batch_rank, at.dims + batch_rank);
    shape_append(b, &shape, from.rank - axis - 1, from.dims + axis + 1);
    return make_reshape(b, gather_rows(b, x, make_index(b, indices), axis, batch_rank), shape);
}

/* Row-major offsets among the first `count` axes of `x`, for coordinates on the last axis. */
static Value *flat_offsets(const Builder *b, const Value *x, Value *coordinates, int count)
{
    int64_t strides[MAX_RANK] = {0};
    for (int d = 0; d < count; d++)
        strides[d] = extent_product(x, d + 1, count);
    Value *terms =
        make_binary(b, TOSA_MUL, coordinates, make_ints(b, ELEM_I32, SHAPE(count), strides));
    return make_reduction(b, TOSA_REDUCE_SUM, terms, axis_bit(terms->type->rank - 1), false);
}

/* The same, but -1 where a coordinate is out of range. Its offset could otherwise be that of
 * another row. */
static Value *checked_offsets(const Builder *b, const Value *x, Value *coordinates, int count)
{
    if (count == 1)
        return flat_offsets(b, x, coordinates, count);
    Value *last = make_with(b, TOSA_SUB, make_ints(b, ELEM_I32, SHAPE(count), x->type->dims), 1);
    Value *inside = make_binary(b, TOSA_MINIMUM, make_with(b, TOSA_MAXIMUM, coordinates, 0), last);
    Value *fits = make_binary(b, TOSA_EQUAL, inside, coordinates);
    fits = make_reduction(b, TOSA_REDUCE_ALL, fits, axis_bit(fits->type->rank - 1), false);
    Value *offsets = flat_offsets(b, x, inside, count);
    return make_select(b, fits, offsets, make_scalar(b, ELEM_I32, -1));
}

/* A tensor seen as `count` rows of `width` elements, where its first `depth` axes number the rows.
 * `numbers` says which rows are meant. */
typedef struct {
    Value *numbers;
    int64_t count, width;
    int depth;
} Rows;

static Rows rows_at(const Builder *b, const Value *x, Value *indices)
{
    const int64_t depth = indices->type->dims[checked_axis(b, -1, indices->type->rank)];
    if (depth < 1 || depth > x->type->rank)
        build_fail(b, "%s holds no coordinates in %s", type_string(b->ctx, indices->type),
                   type_string(b->ctx, x->type));
    return (Rows){checked_offsets(b, x, make_index(b, indices), (int)depth),
                  extent_product(x, 0, (int)depth), extent_product(x, (int)depth, x->type->rank),
                  (int)depth};
}

Value *make_gather_nd(const Builder *b, Value *x, Value *indices)
{
    const Rows rows = rows_at(b, x, indices);
    Shape shape = SHAPE(rows.count);
    shape_append(b, &shape, x->type->rank - rows.depth, x->type->dims + rows.depth);
    return make_gather(b, make_reshape(b, x, shape), rows.numbers, 0, 0);
}

static Value *scatter_rows(const Builder *b, Value *x, Rows rows, Value *updates)
{
    const int64_t count = type_count(rows.numbers->type);
    Value *table = make_reshape(b, x, SHAPE(1, rows.count, rows.width));
    Value *numbers = make_reshape(b, rows.numbers, SHAPE(1, count));
    updates = make_reshape(b, updates, SHAPE(1, count, rows.width));
    if (!count)
        return x;
    return make_reshape(b, MAKE_OP(b, TOSA_SCATTER, x->type->elem, NULL, table, numbers, updates),
                        shape_of(x));
}

Value *make_scatter_nd(const Builder *b, Value *x, Value *indices, Value *updates)
{
    return scatter_rows(b, x, rows_at(b, x, indices), updates);
}

Value *make_scatter_combining(const Builder *b, TosaCode code, Value *x, Value *indices,
                              Value *updates, int64_t at_once)
{
    Rows rows = rows_at(b, x, indices);
    updates = make_reshape(b, updates, SHAPE(type_count(rows.numbers->type), rows.width));
    if (!type_count(updates->type))
        return x;
    const int64_t trips = updates->type->dims[0] / at_once;
    Value *numbers = make_reshape(b, rows.numbers, SHAPE(trips, at_once));
    updates = make_reshape(b, updates, SHAPE(trips, at_once, rows.width));
    Value *table = make_reshape(b, x, SHAPE(rows.count, rows.width));
    const CountedLoop loop = begin_counted(b, trips, 1, &table);
    rows.numbers = make_gather(&loop.b, numbers, loop.index, 0, 0);
    Value *old = make_gather(&loop.b, loop.carried[0], rows.numbers, 0, 0);
    Value *row = make_binary(&loop.b, code, old, make_gather(&loop.b, updates, loop.index, 0, 0));
    loop.carried[0] = scatter_rows(&loop.b, loop.carried[0], rows, row);
    return make_reshape(b, end_counted(&loop, NULL)[0], shape_of(x));
}

Value *make_frames(const Builder *b, Value *x, int axis, Framing f)
{
    Value *starts = make_positions(b, ELEM_I32, 2, 0, f.count);
    starts = make_with(b, TOSA_MUL, starts, (double)f.step);
    Value *places = make_with(b, TOSA_MUL, make_count(b, ELEM_I32, f.length), (double)f.dilation);
    return make_gather(b, x, make_binary(b, TOSA_ADD, starts, places), axis, 0);
}

Value *make_dynamic_slice(const Builder *b, Value *x, int axis, Value *start, int64_t step,
                          int64_t count)
{
    if (count > x->type->dims[axis])
        build_fail(b, "it takes %" PRId64 " elements from an axis of %" PRId64, count,
                   x->type->dims[axis]);
    start = make_reshape(b, make_index(b, start), SHAPE(1));
    Value *indices = make_binary(b, TOSA_ADD, start, make_iota(b, ELEM_I32, 0, step, count));
    return make_gather(b, x, indices, axis, 0);
}

Value *make_reversed_sequences(const Builder *b, Value *x, Value *lengths)
{
    const int64_t steps = x->type->dims[1];
    Value *times = make_positions(b, ELEM_I32, 2, 1, steps);
    lengths = make_reshape(b, make_index(b, lengths), SHAPE(x->type->dims[0], 1));
    Value *back = make_binary(b, TOSA_SUB, make_with(b, TOSA_SUB, lengths, 1), times);
    Value *sources = make_select(b, make_binary(b, TOSA_GREATER, lengths, times), back, times);
    return make_gather(b, x, sources, 1, 1);
}

Value *make_one_hot_mask(const Builder *b, Value *indices, int axis, int64_t depth)
{
    indices = make_unsqueeze(b, indices, axis);
    Value *places = make_positions(b, indices->type->elem, indices->type->rank, axis, depth);
    return make_binary(b, TOSA_EQUAL, indices, places);
}

Value *make_range(const Builder *b, Value *start, Value *step, int64_t count)
{
    Value *offsets = make_count(b, start->type->elem, count);
    offsets = make_binary(b, TOSA_MUL, offsets, make_reshape(b, step, SHAPE(1)));
    return make_binary(b, TOSA_ADD, offsets, make_reshape(b, start, SHAPE(1)));
}

Value *make_count(const Builder *b, Elem elem, int64_t count)
{
    enum { ROW = 1 << 15 };
    const Elem whole = elem_is_float(elem) ? ELEM_I32 : elem;
    if (count <= ROW)
        return make_cast(b, make_iota(b, whole, 0, 1, count), elem);
    checked_type(b, whole, SHAPE(count));
    const int64_t rows = ceil_div(count, ROW);
    Value *starts = make_unsqueeze(b, make_iota(b, whole, 0, ROW, rows), 1);
    Value *all = make_binary(b, TOSA_ADD, starts, make_iota(b, whole, 0, 1, ROW));
    return make_cast(b, make_slice_along(b, make_reshape(b, all, SHAPE(rows * ROW)), 0, 0, count),
                     elem);
}

Value *make_positions(const Builder *b, Elem elem, int rank, int axis, int64_t count)
{
    Shape shape = {0};
    for (int d = 0; d < rank; d++)
        shape_push(b, &shape, d == axis ? count : 1);
    return make_reshape(b, make_count(b, elem, count), shape);
}

/* This is a scatter. Its rows are made of the last axes, along which the update is as long as
 * `x`. */
Value *make_update_slice(const Builder *b, Value *x, Value *update, Value *starts)
{
    const Shape whole = shape_of(x);
    require_rank(b, update, whole.rank, "update");
    starts = make_reshape(b, make_index(b, starts), SHAPE(whole.rank));
    int64_t slack[MAX_RANK] = {0};
    int depth = 0;
    for (int d = 0; d < whole.rank; d++) {
        slack[d] = whole.dims[d] - update->type->dims[d];
        depth = slack[d] ? d + 1 : depth;
        if (slack[d] < 0)
            build_fail(b, "the update, %s, does not fit in %s", type_string(b->ctx, update->type),
                       type_string(b->ctx, x->type));
    }
    if (!depth || !type_count(update->type))
        return depth ? x : update;

    starts = make_with(b, TOSA_MAXIMUM, make_slice_along(b, starts, 0, 0, depth), 0);
    starts = make_binary(b, TOSA_MINIMUM, starts, make_ints(b, ELEM_I32, SHAPE(depth), slack));
    Value *places = make_scalar(b, ELEM_I32, 0);
    for (int d = 0; d < depth; d++) {
        Value *along = make_positions(b, ELEM_I32, depth, d, update->type->dims[d]);
        along = make_with(b, TOSA_MUL, along, (double)extent_product(x, d + 1, depth));
        places = make_binary(b, TOSA_ADD, places, along);
    }
    places = make_binary(b, TOSA_ADD, places, flat_offsets(b, x, starts, depth));
    const Rows rows = {places, extent_product(x, 0, depth), extent_product(x, depth, whole.rank),
                       depth};
    return scatter_rows(b, x, rows, update);
}
