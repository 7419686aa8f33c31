#include "tosa/shape.h"

#include <string.h>

#include "tosa/build.h"
#include "tosa/rules/check.h"

const Type *tosa_inferred_type(Context *ctx, const Op *op)
{
    Check c = {.ctx = ctx, .op = op, .silent = true, .ignores_result_shapes = true};
    const Type *declared = op_result(op)->type;
    if (declared->kind != TYPE_TENSOR)
        return declared;
    if (tosa_code(op))
        check_op(&c);
    return type_with_dims(ctx, declared, tosa_code(op) && !c.malformed ? c.rank : UNRANKED, c.dims);
}

const Type *type_meet(Context *ctx, const Type *a, const Type *b)
{
    if (b->rank == UNRANKED || type_is_static(a))
        return a;
    int64_t dims[MAX_RANK];
    for (int d = 0; d < b->rank; d++)
        dims[d] = extent_of(a, d) == DYNAMIC ? b->dims[d] : a->dims[d];
    return type_with_dims(ctx, a, b->rank, dims);
}

const Type *type_join(Context *ctx, const Type *a, const Type *b)
{
    int64_t dims[MAX_RANK];
    for (int d = 0; d < a->rank; d++)
        dims[d] = a->dims[d] == extent_of(b, d) ? a->dims[d] : DYNAMIC;
    return type_with_dims(ctx, a, a->rank == b->rank ? a->rank : UNRANKED, dims);
}

const int64_t *tosa_shape_operand(Context *ctx, const Op *op, int index)
{
    const Type *type = op_operand_type(op, index);
    int64_t values[MAX_SHAPE_LENGTH];
    if (type->kind != TYPE_SHAPE || type->dims[0] > MAX_SHAPE_LENGTH ||
        !shape_operand(&(Check){.op = op}, index, values))
        return NULL;
    return COPY_ARRAY(ctx, int64_t, values, type->dims[0]);
}

const Attr *tosa_window_attr(Context *ctx, const Op *op, const char *name)
{
    const OperandSpec *specs = tosa_ops[tosa_code(op)].operands;
    for (int i = 0; specs[i].name; i++) {
        if (specs[i].kind != OPERAND_SHAPE || strcmp(specs[i].name, name) != 0)
            continue;
        const int64_t *values = tosa_shape_operand(ctx, op, i);
        return values ? attr_ints(ctx, ELEM_I64, specs[i].rank, values) : NULL;
    }
    return op_attr(op, name);
}

Value *tosa_fold_shape(Context *ctx, Op *op)
{
    if (!tosa_is_draft(tosa_code(op)) || !tosa_gives_shape(tosa_code(op)))
        return NULL;
    Check c = {.ctx = ctx, .op = op, .silent = true};
    check_op(&c);
    if (c.malformed || !c.values || !op_result(op)->uses)
        return NULL;
    const Builder b = builder_before(ctx, op);
    Value *constant = tosa_const_shape(&b, (int)op_result(op)->type->dims[0], c.values);
    value_replace_uses(op_result(op), constant);
    return constant;
}

const Type *tosa_variable_type(Context *ctx, const Op *variable)
{
    const Attr *shape = op_attr(variable, "var_shape");
    const Attr *elem = op_attr(variable, "type");
    if (!shape || shape->kind != ATTR_DENSE || shape->type->elem != ELEM_INDEX || !elem ||
        elem->kind != ATTR_TYPE)
        return NULL;
    const int64_t rank = type_count(shape->type);
    if (rank > MAX_RANK || (rank && !shape->data))
        return NULL;
    int64_t dims[MAX_RANK];
    for (int d = 0; d < rank; d++)
        dims[d] = dense_at(shape, d).i < 0 ? DYNAMIC : dense_at(shape, d).i;
    return type_with_dims(ctx, type_with_kind(ctx, elem->type, TYPE_TENSOR), (int)rank, dims);
}
