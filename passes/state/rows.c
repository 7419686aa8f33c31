#include "passes/state/rows.h"

#include "tosa/shape.h"

int axis_in_reshaped(const Type *from, const Type *to, int axis)
{
    int64_t outer = 1;
    for (int d = 0; d < axis; d++)
        outer *= from->dims[d];
    int64_t passed = 1;
    for (int d = 0; d < to->rank; passed *= to->dims[d++])
        if (passed == outer && to->dims[d] == from->dims[axis])
            return d;
    return LOST_AXIS;
}

static int through_transpose(const Op *op, int axis)
{
    int d = 0;
    while (op_ints(op, "perms")[d] != axis)
        d++;
    return d;
}

static int kept_if(bool holds, int axis)
{
    return holds ? axis : LOST_AXIS;
}

static int through_argmax(const Op *op, int axis)
{
    return kept_if(axis != op_int(op, "axis"), axis - (axis > op_int(op, "axis")));
}

static int candidate_axis(const Op *op, int operand, int axis)
{
    const int last = op_operand_type(op, operand)->rank - 1;
    switch (tosa_code(op)) {
    case TOSA_RESHAPE:
        return operand ? LOST_AXIS
                       : axis_in_reshaped(op_operand_type(op, 0), op_result(op)->type, axis);
    case TOSA_TRANSPOSE: return through_transpose(op, axis);
    case TOSA_ARGMAX: return through_argmax(op, axis);
    case TOSA_IDENTITY:
    case TOSA_PAD:
    case TOSA_SLICE:
    case TOSA_TILE: return kept_if(!operand, axis);
    case TOSA_CONCAT:
    case TOSA_REVERSE:
    case TOSA_REDUCE_ALL:
    case TOSA_REDUCE_ANY:
    case TOSA_REDUCE_MAX:
    case TOSA_REDUCE_MIN:
    case TOSA_REDUCE_PRODUCT:
    case TOSA_REDUCE_SUM: return kept_if(axis != op_int(op, "axis"), axis);
    case TOSA_RESCALE:
        return kept_if(!operand && (axis != last || !op_int(op, "per_channel")), axis);
    case TOSA_MATMUL: return kept_if(operand < 2 && (axis == 0 || axis == 1 + operand), axis);
    case TOSA_GATHER: return kept_if(axis == 0 || axis == 2 - operand, axis);
    case TOSA_AVG_POOL2D:
    case TOSA_MAX_POOL2D:
    case TOSA_RESIZE: return kept_if(!operand && (axis == 0 || axis == last), axis);
    case TOSA_CONV2D:
    case TOSA_CONV3D:
    case TOSA_DEPTHWISE_CONV2D:
    case TOSA_TRANSPOSE_CONV2D: return kept_if(!operand && axis == 0, axis);
    case TOSA_MUL: return kept_if(operand < 2, axis);
    default:
        return kept_if(tosa_code(op) && op_has_trait(op, TRAIT_ELEMENTWISE) &&
                           tosa_ops[tosa_code(op)].operands[operand].kind == OPERAND_TENSOR,
                       axis);
    }
}

/* An op that broadcasts, pads, slices or tiles along the axis changes its extent, which is how
 * those are ruled out. */
int axis_through(const Op *op, int operand, int axis)
{
    const int after = candidate_axis(op, operand, axis);
    return kept_if(after != LOST_AXIS && after < op_result(op)->type->rank &&
                       op_result(op)->type->dims[after] == op_operand_type(op, operand)->dims[axis],
                   after);
}

int axis_before(const Op *op, int operand, int axis)
{
    for (int d = 0; d < op_operand_type(op, operand)->rank; d++)
        if (axis_through(op, operand, d) == axis)
            return d;
    return LOST_AXIS;
}

const Type *type_with_rows(Context *ctx, const Type *type, int axis, int64_t rows)
{
    int64_t *dims = COPY_ARRAY(ctx, int64_t, type->dims, type->rank);
    dims[axis] = rows;
    return type_with_dims(ctx, type, type->rank, dims);
}

Value *redo_on_rows(const Builder *b, const Op *op, Value *const *operands, int axis, int64_t rows)
{
    const Type *type = type_with_rows(b->ctx, op_result(op)->type, axis, rows);
    Value *result = tosa_build(b, tosa_code(op), type, op->operand_count, operands);
    op_copy_attrs(b->ctx, result->op, op);
    result->op->loc = op->loc;
    if (tosa_code(op) == TOSA_RESHAPE || tosa_code(op) == TOSA_SLICE) {
        const Builder before = builder_before(b->ctx, result->op);
        op_set_operand(result->op, op->operand_count - 1,
                       tosa_const_shape(&before, type->rank, type->dims));
    }
    return result;
}

static Value *reshape_to(const Builder *b, Value *x, Shape shape)
{
    const Type *type = type_with_dims(b->ctx, x->type, shape.rank, shape.dims);
    return type == x->type ? x : tosa_reshape(b, x, shape.rank, shape.dims);
}

Value *reshape_like(const Builder *b, Value *x, const Type *type)
{
    return type_same_dims(x->type, type) ? x : tosa_reshape(b, x, type->rank, type->dims);
}

Value *slice_rows(const Builder *b, Value *x, int axis, int64_t first, int64_t count)
{
    int64_t starts[MAX_RANK] = {0};
    starts[axis] = first;
    const Type *type = type_with_rows(b->ctx, x->type, axis, count);
    return type == x->type ? x : tosa_slice(b, x, starts, type->dims);
}

Value *join_rows(const Builder *b, int count, Value *const *parts, int axis)
{
    if (count == 1)
        return parts[0];
    int64_t rows = 0;
    for (int i = 0; i < count; i++)
        rows += parts[i]->type->dims[axis];
    Value *joined = tosa_build(b, TOSA_CONCAT, type_with_rows(b->ctx, parts[0]->type, axis, rows),
                               count, parts);
    op_set_attr(b->ctx, joined->op, "axis", attr_int(b->ctx, ELEM_I32, axis));
    return joined;
}

/* Reshapes to the rank of 3 that gather and scatter take, with `axis` in the middle. */
static Value *as_table(const Builder *b, Value *x, int axis)
{
    return reshape_to(b, x,
                      SHAPE(extent_product(x, 0, axis), x->type->dims[axis],
                            extent_product(x, axis + 1, x->type->rank)));
}

static Value *as_indices(const Builder *b, Value *places, const Value *x, int axis)
{
    Shape shape = shape_of(places);
    for (int d = 0; d < axis; d++)
        shape.dims[d] = x->type->dims[d];
    return make_reshape(b, make_broadcast(b, places, shape),
                        SHAPE(extent_product(x, 0, axis), shape.dims[axis]));
}

Value *gather_rows(const Builder *b, Value *x, int axis, Value *places)
{
    const int64_t count = places->type->dims[axis];
    Value *table = as_table(b, x, axis);
    Value *indices = as_indices(b, places, x, axis);
    Value *rows =
        TOSA_BUILD(b, TOSA_GATHER, type_with_rows(b->ctx, table->type, 1, count), table, indices);
    return reshape_like(b, rows, type_with_rows(b->ctx, x->type, axis, count));
}

Value *scatter_rows(const Builder *b, Value *x, int axis, Value *places, Value *rows)
{
    Value *table = as_table(b, x, axis);
    Value *indices = as_indices(b, places, x, axis);
    rows = as_table(b, rows, axis);
    return reshape_like(b, TOSA_BUILD(b, TOSA_SCATTER, table->type, table, indices, rows), x->type);
}

Value *places_along(const Builder *b, Value *list, const Value *x, int axis)
{
    Shape shape = shape_of(x);
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = d == axis ? type_count(list->type) : 1;
    return make_reshape(b, list, shape);
}
