#include "passes/lower/lowering.h"

#include <math.h>

#include "ir/builtin.h"
#include "support/integer.h"
#include "support/text.h"

Affine numbered_axis(Lowering *l, char letter, int number, int64_t extent)
{
    if (extent == 1)
        return affine_constant(0);
    if (l->g.axes.count == MAX_AXES)
        refuse_op(l, "it needs more than the limit of %d nested loops", MAX_AXES);
    return parallel_axis(&l->g, format_string(l->ctx, "%c%d", letter, number), extent);
}

void dimension_axes(Lowering *l, const Type *type, const int64_t *keys, Affine *index)
{
    int loops = 0;
    for (int d = 0; d < type->rank; d++)
        loops += type->dims[d] > 1;
    int64_t extent = 1;
    for (int d = 0; d < type->rank; d++) {
        extent *= type->dims[d];
        if (loops > MAX_SEPARATE_DIMENSIONS && d + 1 < type->rank && keys[d] == keys[d + 1]) {
            index[d] = affine_constant(0);
            continue;
        }
        index[d] = numbered_axis(l, 'd', d, extent);
        extent = 1;
    }
}

void named_axes(Lowering *l, const char *const *names, Affine *index)
{
    for (int d = 0; d < l->type->rank; d++)
        index[d] = parallel_axis(&l->g, names[d], l->type->dims[d]);
}

const Expr *load_at(Lowering *l, Value *tensor, const Affine *index)
{
    return expr_load(&l->g, tensor, affine_offset(tensor->type, index));
}

const Expr *load_scalar(Lowering *l, int operand, Elem type)
{
    const Expr *value = expr_load(&l->g, op_operand(l->op, operand), affine_constant(0));
    return expr_convert(l->ctx, value, type);
}

const Expr *subtract_zero_point(Context *ctx, const Expr *value, const Expr *zero_point)
{
    const bool is_float_zero =
        elem_is_float(value->type) && zero_point->kind == EXPR_CONSTANT && zero_point->value.f == 0;
    return is_float_zero ? value : expr_binary(ctx, PRIM_SUB, value, zero_point);
}

const Attr *constant_shape(const Lowering *l, int operand)
{
    const Attr *shape = value_constant(op_operand(l->op, operand));
    if (!shape)
        refuse_op(l, "its %s is not a constant", tosa_ops[tosa_code(l->op)].operands[operand].name);
    return shape;
}

Value *build_table(const Lowering *l, Elem elem, int64_t count, TableEntry *entry, const void *user)
{
    void *data = arena_alloc(l->ctx, (size_t)count, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < count; i++)
        elem_store(elem, data, i, entry(user, i));
    return build_constant(&l->b, attr_dense(l->ctx, type_tensor_1d(l->ctx, elem, count), data));
}

const Expr *clamp_between(Context *ctx, const Expr *value, Range range)
{
    const Range limits = elem_range(value->type);
    value = expr_with_int(ctx, PRIM_MAX, value, max64(range.low, limits.low));
    return expr_with_int(ctx, PRIM_MIN, value, min64(range.high, limits.high));
}

const Expr *clamp_to_type(Context *ctx, const Expr *value, Elem storage)
{
    return clamp_between(ctx, value, elem_range(storage));
}

const Expr *as_unsigned(Context *ctx, const Expr *value, Elem storage)
{
    const uint64_t mask = UINT64_MAX >> (64 - elem_bits(storage));
    return expr_with_int(ctx, PRIM_AND, value, (int64_t)mask);
}

const Expr *round_shift(Context *ctx, const Expr *value, const Expr *shift)
{
    shift = expr_convert(ctx, shift, ELEM_I64);
    const Expr *unit = expr_binary(ctx, PRIM_SHL, expr_int(ctx, ELEM_I64, 1), shift);
    const Expr *half = expr_with_int(ctx, PRIM_USHR, unit, 1);
    return expr_binary(ctx, PRIM_SHR, expr_binary(ctx, PRIM_ADD, value, half), shift);
}

Prim with_nan_mode(const Lowering *l, Prim prim)
{
    if (!elem_is_float(input_elem(l)) || !op_string_is(l->op, "nan_mode", "IGNORE"))
        return prim;
    return prim == PRIM_MIN ? PRIM_MINNUM : prim == PRIM_MAX ? PRIM_MAXNUM : prim;
}

const Expr *reduction_identity(const Lowering *l, Prim prim)
{
    const Elem elem = input_elem(l);
    const Elem type = compute_type(elem);
    if (prim == PRIM_ADD || prim == PRIM_MUL)
        return expr_int(l->ctx, type, prim == PRIM_MUL);
    if (prim == PRIM_MINNUM || prim == PRIM_MAXNUM)
        return expr_float(l->ctx, type, NAN);
    if (elem_is_float(elem))
        return expr_float(l->ctx, type, prim == PRIM_MIN ? INFINITY : -INFINITY);
    return expr_int(l->ctx, type, prim == PRIM_MIN ? elem_max(elem) : elem_min(elem));
}
