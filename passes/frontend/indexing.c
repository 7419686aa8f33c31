#include "passes/frontend/indexing.h"

#include "ir/print.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"

/* An i64 beyond 32 bits must stay out of range. */
static Value *as_index(const Builder *b, Value *indices)
{
    return make_cast(b, make_clamp(b, indices, INT32_MIN, INT32_MAX), ELEM_I32);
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
    return make_reshape(b, gather_rows(b, x, as_index(b, indices), axis, batch_rank), shape);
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

/* Coordinates in the first axes of a tensor, as numbers of the rows that its other axes make. */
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
    return (Rows){flat_offsets(b, x, as_index(b, indices), (int)depth),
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

/* Each update first becomes the sum of all that go to its row, so their order does not matter. */
Value *make_scatter_sum(const Builder *b, Value *x, Value *indices, Value *updates)
{
    const Rows rows = rows_at(b, x, indices);
    const int64_t count = type_count(rows.numbers->type);
    Value *own = make_reshape(b, rows.numbers, SHAPE(count, 1, 1));
    Value *meets = make_binary(b, TOSA_EQUAL, own, make_reshape(b, own, SHAPE(1, count, 1)));
    updates = make_reshape(b, updates, SHAPE(1, count, rows.width));
    Value *terms = make_select(b, meets, updates, make_scalar(b, x->type->elem, 0));
    Value *sums = make_reduction(b, TOSA_REDUCE_SUM, terms, axis_bit(1), false);
    Value *old = make_reshape(b, make_gather_nd(b, x, indices), shape_of(sums));
    return scatter_rows(b, x, rows, make_binary(b, TOSA_ADD, old, sums));
}

Value *make_dynamic_slice(const Builder *b, Value *x, int axis, Value *start, int64_t step,
                          int64_t count)
{
    start = make_reshape(b, as_index(b, start), SHAPE(1));
    Value *indices = make_binary(b, TOSA_ADD, start, make_iota(b, ELEM_I32, 0, step, count));
    return make_gather(b, x, indices, axis, 0);
}

Value *make_positions(const Builder *b, Elem elem, int rank, int axis, int64_t count)
{
    Shape shape = {0};
    for (int d = 0; d < rank; d++)
        shape_push(b, &shape, d == axis ? count : 1);
    return make_reshape(b, make_iota(b, elem, 0, 1, count), shape);
}

/* The last axes, which the update fills, make the rows of a scatter. */
Value *make_update_slice(const Builder *b, Value *x, Value *update, Value *starts)
{
    const Shape whole = shape_of(x);
    require_rank(b, update, whole.rank, "update");
    starts = make_reshape(b, as_index(b, starts), SHAPE(whole.rank));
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
