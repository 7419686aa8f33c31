/* Data layout, scatter and gather: the operators that move elements and keep their bits. */
#include <string.h>

#include "tosa/interpret/evaluation.h"

static void copy(Evaluation *e, int64_t to, int operand, int64_t from, int64_t count)
{
    const Attr *source = e->in[operand];
    const int64_t size = elem_bytes(e->type->elem);
    char *out = (char *)e->out[0] + to * size;
    if (source->is_splat)
        for (int64_t i = 0; i < count; i++)
            memcpy(out + i * size, source->data, (size_t)size);
    else if (count > 0 && e->out[0] != source->data)
        memcpy(out, (const char *)source->data + from * size, (size_t)(count * size));
}

static int64_t shape_at(const Evaluation *e, int operand, int index)
{
    return dense_at(e->in[operand], index).i;
}

/* How an index along one axis of the result moves through the input. It adds (start + index) %
 * extent * stride to the input's offset. */
typedef struct {
    int64_t start, extent, stride;
} Walk;

static Walk walk_along(const Evaluation *e, int64_t axis)
{
    return (Walk){.extent = operand_dims(e, 0)[axis], .stride = axis_stride(e->in[0]->type, axis)};
}

static int64_t walk_offset(Walk walk, int64_t index)
{
    const int64_t at = walk.start + index;
    return (at < walk.extent ? at : at % walk.extent) * walk.stride;
}

/* A fixed size lets the C compiler turn each memcpy() into one move. */
static inline void copy_row(char *out, const char *in, Walk walk, int64_t length, int64_t size)
{
    for (int64_t i = 0; i < length; i++)
        memcpy(out + i * size, in + walk_offset(walk, i) * size, (size_t)size);
}

/* Copies a row at a time for speed, because the constant folder transposes whole models' weights
 * here. */
static void copy_along(Evaluation *e, int64_t base, const Walk *walks)
{
    if (e->in[0]->is_splat || e->type->rank == 0) {
        copy(e, 0, 0, 0, e->count);
        return;
    }
    Type rows = *e->type;
    const int64_t length = rows.dims[--rows.rank];
    const int64_t size = elem_bytes(rows.elem);
    Index index = {0};
    for (int64_t i = 0; i < e->count; i += length, index_next(&index, &rows)) {
        int64_t from = base;
        for (int d = 0; d < rows.rank; d++)
            from += walk_offset(walks[d], index.at[d]);
        char *out = (char *)e->out[0] + i * size;
        const char *in = (const char *)e->in[0]->data + from * size;
        if (size == 1)
            copy_row(out, in, walks[rows.rank], length, 1);
        else if (size == 4)
            copy_row(out, in, walks[rows.rank], length, 4);
        else
            copy_row(out, in, walks[rows.rank], length, size);
    }
}

static void concat(Evaluation *e)
{
    const int64_t axis = op_int(e->op, "axis");
    const int64_t stride = axis_stride(e->type, axis);
    if (e->count == 1 && e->in[0]->is_splat) {
        copy(e, 0, 0, 0, 1);
        return;
    }
    for (int64_t outer = 0, to = 0; to < e->count; outer++) {
        for (int t = 0; t < e->op->operand_count; t++) {
            const int64_t run = operand_dims(e, t)[axis] * stride;
            copy(e, to, t, outer * run, run);
            to += run;
        }
    }
}

static void pad(Evaluation *e)
{
    Index index = {0};
    for (int64_t i = 0; i < e->count; i++, index_next(&index, e->type)) {
        bool is_pad = false;
        int64_t from = 0;
        for (int d = 0; d < e->type->rank && !is_pad; d++) {
            const int64_t at = index.at[d] - shape_at(e, 1, 2 * d);
            is_pad = at < 0 || at >= operand_dims(e, 0)[d];
            from = is_pad ? 0 : from * operand_dims(e, 0)[d] + at;
        }
        if (is_pad)
            tensor_write(e, i, tensor_read(e, 2, 0));
        else
            copy(e, i, 0, from, 1);
    }
}

static void reshape(Evaluation *e)
{
    copy(e, 0, 0, 0, e->count);
}

static void reverse(Evaluation *e)
{
    const int64_t axis = op_int(e->op, "axis");
    Walk walks[MAX_RANK];
    int64_t base = 0;
    for (int d = 0; d < e->type->rank; d++) {
        walks[d] = walk_along(e, d);
        if (d == axis) {
            base = (walks[d].extent - 1) * walks[d].stride;
            walks[d].stride = -walks[d].stride;
        }
    }
    copy_along(e, base, walks);
}

static void slice(Evaluation *e)
{
    Walk walks[MAX_RANK];
    for (int d = 0; d < e->type->rank; d++) {
        walks[d] = walk_along(e, d);
        walks[d].start = shape_at(e, 1, d);
    }
    copy_along(e, 0, walks);
}

static void tile(Evaluation *e)
{
    Walk walks[MAX_RANK];
    for (int d = 0; d < e->type->rank; d++)
        walks[d] = walk_along(e, d);
    copy_along(e, 0, walks);
}

static void transpose(Evaluation *e)
{
    Walk walks[MAX_RANK];
    for (int d = 0; d < e->type->rank; d++)
        walks[d] = walk_along(e, op_ints(e->op, "perms")[d]);
    copy_along(e, 0, walks);
}

/* The row of `values` that entry `i` of `indices` names, or -1. */
static int64_t indexed_row(Evaluation *e, int64_t i)
{
    const int64_t k = dense_at(e->in[1], i).i;
    const int64_t rows = operand_dims(e, 0)[1];
    if (k >= 0 && k < rows)
        return i / operand_dims(e, 1)[1] * rows + k;
    e->violation = "an index is out of range";
    e->is_fatal = true;
    return -1;
}

static void gather(Evaluation *e)
{
    const int64_t channels = e->type->dims[2];
    for (int64_t i = 0; i < e->in[1]->count; i++) {
        const int64_t row = indexed_row(e, i);
        if (row >= 0)
            copy(e, i * channels, 0, row * channels, channels);
    }
}

/* Of several writes to one row, the last stays. */
static void scatter(Evaluation *e)
{
    const int64_t channels = e->type->dims[2];
    bool *modified = heap_alloc(e->ctx, (size_t)(e->count / channels), sizeof *modified);
    copy(e, 0, 0, 0, e->count);
    for (int64_t i = 0; i < e->in[1]->count; i++) {
        const int64_t row = indexed_row(e, i);
        if (row < 0)
            continue;
        require(e, !modified[row], "an index is repeated");
        modified[row] = true;
        copy(e, row * channels, 2, i * channels, channels);
    }
    heap_free(e->ctx, modified);
}

static int64_t writes_per_row(const Op *op)
{
    const int64_t rows = op_operand_type(op, 0)->dims[1];
    return 1 + (rows ? op_operand_type(op, 1)->dims[1] / rows : 0);
}

const Operator layout_operators[TOSA_COUNT] = {
    [TOSA_CONCAT] = {.tensor = concat, .splat = SPLAT_IF_ALL_AGREE},
    [TOSA_PAD] = {.tensor = pad, .splat = SPLAT_IF_ALL_AGREE},
    [TOSA_RESHAPE] = {.tensor = reshape, .splat = SPLAT_IF_FIRST_IS},
    [TOSA_REVERSE] = {.tensor = reverse, .splat = SPLAT_IF_FIRST_IS},
    [TOSA_SLICE] = {.tensor = slice, .splat = SPLAT_IF_FIRST_IS},
    [TOSA_TILE] = {.tensor = tile, .splat = SPLAT_IF_FIRST_IS},
    [TOSA_TRANSPOSE] = {.tensor = transpose, .splat = SPLAT_IF_FIRST_IS},
    [TOSA_GATHER] = {.tensor = gather},
    [TOSA_SCATTER] = {.tensor = scatter, .work = writes_per_row},
    [TOSA_IDENTITY] = {.tensor = reshape, .splat = SPLAT_IF_FIRST_IS},
};
