#include "tosa/build.h"

Value *tosa_build(const Builder *b, TosaCode code, const Type *type, int count,
                  Value *const *operands)
{
    return op_result(op_create(b, &tosa_ops[code].def, count, operands, 1, &type));
}

Value *tosa_const(const Builder *b, const Attr *dense)
{
    Value *value = tosa_build(b, TOSA_CONST, dense->type, 0, NULL);
    op_set_attr(b->ctx, value->op, "values", dense);
    return value;
}

Value *tosa_const_shape(const Builder *b, int length, const int64_t *values)
{
    Context *ctx = b->ctx;
    Value *shape = tosa_build(b, TOSA_CONST_SHAPE, type_shape(ctx, length), 0, NULL);
    op_set_attr(ctx, shape->op, "values",
                attr_dense_ints(ctx, type_tensor_1d(ctx, ELEM_INDEX, length), values));
    return shape;
}

Value *tosa_const_scalar(const Builder *b, Elem elem, Scalar value)
{
    return tosa_const(b, attr_splat(b->ctx, type_tensor_1d(b->ctx, elem, 1), value));
}

static Value *extents_operand(const Builder *b, int rank, const int64_t *dims)
{
    int64_t extents[MAX_RANK] = {0};
    for (int d = 0; d < rank; d++)
        extents[d] = dims[d] == DYNAMIC ? -1 : dims[d];
    return tosa_const_shape(b, rank, extents);
}

Value *tosa_reshape(const Builder *b, Value *input, int rank, const int64_t *dims)
{
    Value *shape = extents_operand(b, rank, dims);
    return TOSA_BUILD(b, TOSA_RESHAPE, type_with_dims(b->ctx, input->type, rank, dims), input,
                      shape);
}

Value *tosa_slice(const Builder *b, Value *input, const int64_t *start, const int64_t *dims)
{
    const int rank = input->type->rank;
    Value *first = tosa_const_shape(b, rank, start);
    Value *size = extents_operand(b, rank, dims);
    return TOSA_BUILD(b, TOSA_SLICE, type_with_dims(b->ctx, input->type, rank, dims), input, first,
                      size);
}

Value *tosa_cast(const Builder *b, Value *input, Elem elem)
{
    return TOSA_BUILD(b, TOSA_CAST, type_with_elem(b->ctx, input->type, elem), input);
}

Value *tosa_transpose(const Builder *b, Value *input, const int64_t *perms)
{
    const int rank = input->type->rank;
    int64_t dims[MAX_RANK] = {0};
    for (int d = 0; d < rank; d++)
        dims[d] = input->type->dims[perms[d]];
    Value *result =
        TOSA_BUILD(b, TOSA_TRANSPOSE, type_with_dims(b->ctx, input->type, rank, dims), input);
    op_set_attr(b->ctx, result->op, "perms", attr_ints(b->ctx, ELEM_I32, rank, perms));
    return result;
}
