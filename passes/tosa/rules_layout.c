/* Rules for the ops that only move data. */
#include <string.h>

#include "ir/builtin.h"
#include "passes/tosa/fold.h"
#include "passes/tosa/permutation.h"
#include "passes/tosa/rules.h"
#include "support/integer.h"
#include "tosa/shape.h"

enum { MAX_TENSOR_LIST_SIZE = 64 }; /* at level 8K */

static bool shape_is_all(const Op *op, int operand, int64_t value)
{
    const Attr *shape = value_constant(op_operand(op, operand));
    return shape && (!shape->count || (dense_is_uniform(shape) && dense_at(shape, 0).i == value));
}

static Value *input_if(bool is_unchanged, const Op *op)
{
    return is_unchanged ? if_same_type(op, op_operand(op, 0)) : NULL;
}

static Value *simplify_reshape(Op *op)
{
    const Op *first = producer(op, 0, TOSA_RESHAPE);
    Value *same = input_if(type_unknown_extents(op_result(op)->type) <= 1, op);
    return same || !first ? same : with_operand(op, 0, op_operand(first, 0));
}

static Value *simplify_reverse(const Op *op)
{
    const Type *input = op_operand_type(op, 0);
    const int64_t axis = op_int(op, "axis");
    const Op *first = producer(op, 0, TOSA_REVERSE);
    if (first && op_int(first, "axis") == axis)
        return if_same_type(op, op_operand(first, 0));
    return input_if(input->rank == 0 || (axis < input->rank && input->dims[axis] == 1), op);
}

static Value *simplify_pad(const Builder *b, Op *op)
{
    if (shape_is_all(op, 1, 0))
        return input_if(true, op);
    const Op *first = sole_producer(op, 0, TOSA_PAD);
    const Attr *fill = value_constant(op_operand(op, 2));
    if (!first || !fill || !attr_equal(fill, value_constant(op_operand(first, 2))))
        return NULL;
    const int64_t *inner = tosa_shape_operand(b->ctx, first, 1);
    const int64_t *outer = tosa_shape_operand(b->ctx, op, 1);
    const int length = 2 * op_operand_type(op, 0)->rank;
    int64_t both[2 * MAX_RANK];
    if (!inner || !outer || length <= 0)
        return NULL;
    for (int i = 0; i < length; i++) {
        if (inner[i] < 0 || outer[i] < 0)
            return NULL;
        both[i] = saturating_add(inner[i], outer[i]);
    }
    op_set_operand(op, 1, tosa_const_shape(b, length, both));
    return with_operand(op, 0, op_operand(first, 0));
}

/* The part of its input that a slice takes. */
typedef struct {
    int rank;
    int64_t start[MAX_RANK], size[MAX_RANK];
} Window;

static bool slice_window(Context *ctx, const Op *op, Window *window)
{
    const Type *input = op_operand_type(op, 0);
    const int64_t *start = tosa_shape_operand(ctx, op, 1);
    const int64_t *size = tosa_shape_operand(ctx, op, 2);
    window->rank = input->rank;
    if (!start || !size || input->rank <= 0)
        return false;
    for (int d = 0; d < input->rank; d++) {
        const int64_t extent = input->dims[d] == DYNAMIC ? INT32_MAX : input->dims[d];
        if (start[d] < 0 || size[d] < 1 || size[d] > extent - start[d])
            return false;
        window->start[d] = start[d];
        window->size[d] = size[d];
    }
    return true;
}

static Value *build_slice(const Builder *b, Value *input, const Window *window, const Type *type)
{
    Value *start = tosa_const_shape(b, window->rank, window->start);
    Value *size = tosa_const_shape(b, window->rank, window->size);
    return TOSA_BUILD(b, TOSA_SLICE, type, input, start, size);
}

static Value *slice_of_slice(const Builder *b, const Op *first, Window window, const Type *type)
{
    Window inner;
    if (!slice_window(b->ctx, first, &inner) || inner.rank != window.rank)
        return NULL;
    for (int d = 0; d < window.rank; d++)
        window.start[d] += inner.start[d];
    return build_slice(b, op_operand(first, 0), &window, type);
}

static Value *slice_of_concat(const Builder *b, const Op *concat, Window window, const Type *type)
{
    const int64_t axis = op_int(concat, "axis");
    for (int i = 0; i < concat->operand_count && i < MAX_TENSOR_LIST_SIZE; i++) {
        const Type *part = op_operand_type(concat, i);
        if (part->rank != window.rank || part->dims[axis] == DYNAMIC || window.start[axis] < 0)
            return NULL;
        if (window.start[axis] + window.size[axis] <= part->dims[axis])
            return part->quant == type->quant ? build_slice(b, op_operand(concat, i), &window, type)
                                              : NULL;
        window.start[axis] -= part->dims[axis];
    }
    return NULL;
}

/* Drops the padding that the slice does not read. */
static Value *slice_of_pad(const Builder *b, const Op *pad, Window window, const Type *type)
{
    Value *input = op_operand(pad, 0);
    const int64_t *old = tosa_shape_operand(b->ctx, pad, 1);
    const size_t length = 2 * (size_t)window.rank;
    int64_t padding[2 * MAX_RANK];
    int64_t dims[MAX_RANK];
    if (!old || input->type->rank != window.rank)
        return NULL;
    memcpy(padding, old, length * sizeof *old);
    for (int64_t d = 0; d < window.rank; d++) {
        const int64_t extent = dims[d] = input->type->dims[d];
        int64_t *low = &padding[2 * d];
        int64_t *high = low + 1;
        if (*low < 0 || *high < 0 || *low > INT32_MAX || *high > INT32_MAX)
            return NULL;
        if (extent == DYNAMIC)
            continue;
        const int64_t unread = min64(*low, window.start[d]);
        *high = max64(0, window.start[d] + window.size[d] - *low - extent);
        *low -= unread;
        window.start[d] -= unread;
        dims[d] = *low + extent + *high;
    }
    if (memcmp(padding, old, length * sizeof *old) == 0)
        return NULL;
    Value *shape = tosa_const_shape(b, (int)length, padding);
    Value *padded = TOSA_BUILD(b, TOSA_PAD, type_with_dims(b->ctx, input->type, window.rank, dims),
                               input, shape, op_operand(pad, 2));
    return build_slice(b, padded, &window, type);
}

/* MLIR lets a size of -1 stand for the result's extent. */
static Value *spell_out_slice_size(const Builder *b, Op *op)
{
    const Type *type = op_result(op)->type;
    const int64_t *old = tosa_shape_operand(b->ctx, op, 2);
    int64_t size[MAX_RANK];
    bool changed = false;
    for (int d = 0; old && d < type->rank; d++) {
        size[d] = old[d] == -1 && type->dims[d] != DYNAMIC ? type->dims[d] : old[d];
        changed |= size[d] != old[d];
    }
    return changed ? with_operand(op, 2, tosa_const_shape(b, type->rank, size)) : NULL;
}

static Value *simplify_slice(const Builder *b, Op *op)
{
    const Type *type = op_result(op)->type;
    const Op *first = op_operand(op, 0)->op;
    Window window;
    if (!slice_window(b->ctx, op, &window))
        return spell_out_slice_size(b, op);
    if (type_is_static(type) && op_operand_type(op, 0) == type)
        return op_operand(op, 0);
    switch (tosa_code(first)) {
    case TOSA_SLICE: return slice_of_slice(b, first, window, type);
    case TOSA_CONCAT: return slice_of_concat(b, first, window, type);
    case TOSA_PAD:
        return sole_producer(op, 0, TOSA_PAD) ? slice_of_pad(b, first, window, type) : NULL;
    default: return NULL;
    }
}

/* The first operand, through a tensor.cast if the result leaves other extents unknown. */
static Value *input_as_result(const Builder *b, const Op *op)
{
    Value *input = op_operand(op, 0);
    const Type *type = op_result(op)->type;
    if (input->type == type || input->type->quant != type->quant)
        return if_same_type(op, input);
    return op_result(op_create(b, &builtin_ops[BUILTIN_CAST], 1, &input, 1, &type));
}

static Value *simplify_concat(const Builder *b, const Op *op)
{
    Value *parts[MAX_TENSOR_LIST_SIZE];
    int count = 0;
    bool changed = false;
    if (op->operand_count == 1)
        return input_as_result(b, op);
    if (op->operand_count > MAX_TENSOR_LIST_SIZE)
        return NULL;
    for (int i = 0; i < op->operand_count; i++) {
        const Op *inner = sole_producer(op, i, TOSA_CONCAT);
        const int room = MAX_TENSOR_LIST_SIZE - count - (op->operand_count - 1 - i);
        if (!inner || op_int(inner, "axis") != op_int(op, "axis") || inner->operand_count > room) {
            parts[count++] = op_operand(op, i);
            continue;
        }
        for (int j = 0; j < inner->operand_count; j++)
            parts[count++] = op_operand(inner, j);
        changed = true;
    }
    if (!changed)
        return NULL;
    Value *flat = tosa_build(b, TOSA_CONCAT, op_result(op)->type, count, parts);
    op_copy_attrs(b->ctx, flat->op, op);
    return flat;
}

/* A resize by 1 changes nothing, unless it is bilinear. That multiplies each neighbour by zero,
 * which turns an infinity into NaN. */
static Value *simplify_resize(const Builder *b, const Op *op)
{
    const int64_t *scale = tosa_shape_operand(b->ctx, op, 1);
    return input_if(scale && scale[0] == scale[1] && scale[2] == scale[3] &&
                        shape_is_all(op, 2, 0) && shape_is_all(op, 3, 0) &&
                        op_string_is(op, "mode", "NEAREST_NEIGHBOR"),
                    op);
}

Value *simplify_layout(const Builder *b, Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_IDENTITY: return input_if(true, op);
    case TOSA_TILE: return input_if(shape_is_all(op, 1, 1), op);
    case TOSA_RESHAPE: return simplify_reshape(op);
    case TOSA_TRANSPOSE: return simplify_transpose(b, op);
    case TOSA_REVERSE: return simplify_reverse(op);
    case TOSA_PAD: return simplify_pad(b, op);
    case TOSA_SLICE: return simplify_slice(b, op);
    case TOSA_CONCAT: return simplify_concat(b, op);
    case TOSA_RESIZE: return simplify_resize(b, op);
    default: return NULL;
    }
}
