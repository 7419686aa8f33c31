/* Operators whose meaning is elsewhere: in the user's C, or in a subgraph. */
#include "passes/tflite/rules.h"

/* An unknown batch is taken from the first operand. Any other unknown extent is an error. */
static const Type *custom_result_type(const Layer *l, int index)
{
    const Value *result = &l->op->results[index];
    if (!type_is_static(result->type) && type_unknown_extents(result->type) > 1)
        layer_fail(l, "is a custom operator, and the model does not state its result's shape");
    Shape shape = shape_of(result);
    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] != DYNAMIC)
            continue;
        const Type *first = l->op->operand_count && l->in[0] ? declared_operand(l, 0) : NULL;
        if (d || !first || first->rank < 1 || first->dims[0] != DYNAMIC || !l->in[0]->type->rank)
            layer_fail(l, "is a custom operator, and the model does not state its result's shape");
        shape.dims[0] = l->in[0]->type->dims[0];
    }
    const Elem elem = result->type->elem ? result->type->elem : lowered_elem(result->type);
    if (!elem || has_element(result->type, TFL_COMPLEX))
        layer_fail(l, "is a custom operator that gives a tensor of %s", result->type->text);
    return checked_type(l->b, elem, shape);
}

/* The user's function sees tensors in the file's own types, so uint8 is converted on both sides. */
Value *tfl_custom(const Layer *l)
{
    Context *ctx = l->ctx;
    VEC(Value *) operands = {0};
    for (int i = 0; i < l->op->operand_count; i++)
        if (l->in[i])
            VEC_PUSH(ctx, &operands,
                     declared_operand(l, i)->elem == ELEM_U8 ? make_unsigned(l->b, l->in[i])
                                                             : l->in[i]);
    const Type **types = NEW_ARRAY(ctx, const Type *, l->op->result_count);
    for (int i = 0; i < l->op->result_count; i++)
        types[i] = custom_result_type(l, i);
    Op *call = op_create(l->b, &tosa_ops[TOSA_CUSTOM].def, operands.count, operands.items,
                         l->op->result_count, types);
    op_set_attr(ctx, call, "domain_name", attr_string(ctx, "TFL"));
    op_set_attr(ctx, call, "operator_name", tfl_option(ctx, l->op, "custom_code"));
    op_set_attr(ctx, call, "implementation_attrs", tfl_option(ctx, l->op, "custom_options"));
    for (int i = 0; i < call->result_count; i++)
        l->results[i] =
            types[i]->elem == ELEM_U8 ? make_signed(l->b, &call->results[i]) : &call->results[i];
    return l->results[0];
}

Value *tfl_composite(const Layer *l)
{
    Value **results = lower_subgraph(l, l->b, "decomposition_subgraph", l->op->operand_count, l->in,
                                     l->op->result_count);
    return give_layer_results(l, results);
}
