#include "passes/frontend/movement.h"

#include <string.h>

#include "passes/frontend/layout.h"

bool chooses_from(const Op *op, int operand)
{
    switch (tosa_code(op)) {
    case TOSA_CONCAT:
    case TOSA_MAXIMUM:
    case TOSA_MINIMUM: return true;
    case TOSA_PAD: return operand != 1;
    case TOSA_SELECT: return operand != 0;
    case TOSA_RESIZE: return !operand && op_string_is(op, "mode", "NEAREST_NEIGHBOR");
    case TOSA_GATHER:
    case TOSA_MAX_POOL2D:
    case TOSA_REDUCE_MAX:
    case TOSA_REDUCE_MIN:
    case TOSA_RESHAPE:
    case TOSA_REVERSE:
    case TOSA_SLICE:
    case TOSA_TILE:
    case TOSA_TRANSPOSE: return !operand;
    default: return false;
    }
}

bool is_choice(const Op *op)
{
    return chooses_from(op, 0) || chooses_from(op, 1);
}

Value *make_like(const Builder *b, const Op *op, Elem elem, Value *const *operands)
{
    const TosaCode code = tosa_code(op);
    if (code == TOSA_RESHAPE)
        return make_reshape(b, operands[0], shape_of(op_result(op)));
    if ((code == TOSA_MAXIMUM || code == TOSA_MINIMUM) && !elem_is_float(elem))
        return make_binary(b, code, operands[0], operands[1]);
    const Elem sum = elem_is_float(elem) || elem == ELEM_I48 ? elem : ELEM_I32;
    NamedAttr *attrs = NEW_ARRAY(b->ctx, NamedAttr, op->attrs.count + 1);
    for (int i = 0; i < op->attrs.count; i++) {
        attrs[i] = op->attrs.items[i];
        if (strcmp(attrs[i].name, "acc_type") == 0)
            attrs[i].value = attr_type(b->ctx, type_scalar(b->ctx, sum));
    }
    return make_op(b, code, elem, attrs, op->operand_count, operands);
}

Value *before_reshapes(Value *x)
{
    while (tosa_code(x->op) == TOSA_RESHAPE)
        x = op_operand(x->op, 0);
    return x;
}
