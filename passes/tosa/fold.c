#include "passes/tosa/fold.h"

#include "support/integer.h"
#include "tosa/build.h"
#include "tosa/validate.h"

bool find_foldable(Context *ctx, Op *op, Foldable *foldable)
{
    if (!tosa_code(op) || !op->operand_count || op->operand_count > MAX_FOLDED_OPERANDS)
        return false;
    foldable->op = op;
    foldable->operand_bytes = 0;
    for (int i = 0; i < op->operand_count; i++) {
        const Attr *elements = value_static(op_operand(op, i));
        if (!elements)
            return false;
        foldable->operands[i] = elements;
        foldable->operand_bytes = saturating_add(foldable->operand_bytes, stored_bytes(elements));
    }
    if (!can_evaluate(op) || tosa_op_problem(ctx, op))
        return false;
    foldable->cost = evaluation_cost(op, foldable->operands);
    return true;
}

Value **fold(Context *ctx, const Foldable *foldable)
{
    Op *op = foldable->op;
    const Attr **elements = NEW_ARRAY(ctx, const Attr *, op->result_count);
    if (evaluate_op(ctx, op, foldable->operands, elements))
        return NULL;
    const Builder b = builder_before(ctx, op);
    Value **constants = NEW_ARRAY(ctx, Value *, op->result_count);
    for (int i = 0; i < op->result_count; i++)
        constants[i] = const_of_type(&b, op->results[i].type, elements[i]);
    return constants;
}

Value *const_of_type(const Builder *b, const Type *type, const Attr *dense)
{
    const Type *storage = type_with_elem(b->ctx, type, type->elem);
    Value *constant =
        tosa_const(b, dense->type == storage ? dense : dense_with_type(b->ctx, dense, storage));
    constant->type = type;
    return constant;
}

Value *splat_of_type(const Builder *b, const Type *type, Scalar value)
{
    return const_of_type(b, type, attr_splat(b->ctx, type, value));
}

bool match_splat(const Value *value, Scalar *element)
{
    const Attr *elements = value_constant(value);
    if (!elements || !dense_is_uniform(elements))
        return false;
    *element = dense_at(elements, 0);
    return true;
}
