/* Elementwise operators of several numbers or booleans. */
#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/onnx/rules.h"

Value *onnx_combine(const Node *n)
{
    Value *result = n->in[0];
    for (int i = 1; i < n->op->operand_count && n->in[i]; i++)
        result = make_binary(n->b, (TosaCode)n->variant, result, n->in[i]);
    return result;
}

Value *onnx_mean(const Node *n)
{
    return make_with(n->b, TOSA_MUL, onnx_combine(n), 1.0 / n->op->operand_count);
}

Value *onnx_less(const Node *n)
{
    return make_binary(n->b, (TosaCode)n->variant, n->in[1], n->in[0]);
}

/* Whether the last bit of the quotient may decide a whole number. */
static bool is_rounded_next(const Node *n)
{
    FOR_EACH_USE (use, op_result(n->op)) {
        const Op *user = use->user;
        if (is_operator(user, "Ceil") || is_operator(user, "Floor") || is_operator(user, "Round") ||
            (is_operator(user, "Cast") &&
             !elem_is_float(data_types[data_type_numbered(op_int(user, "to"))].elem)))
            return true;
    }
    return false;
}

Value *onnx_divide(const Node *n)
{
    const bool is_exact =
        elem_is_float(n->in[0]->type->elem) &&
        (is_rounded_next(n) || (value_constant(n->in[0]) && value_constant(n->in[1])));
    return (is_exact ? make_exact_divide : make_divide)(n->b, n->in[0], n->in[1]);
}

Value *onnx_mod(const Node *n)
{
    return (node_int(n, "fmod", 0) ? make_remainder : make_floor_remainder)(n->b, n->in[0],
                                                                            n->in[1]);
}

/* Exact, since it wraps as a product does. A negative exponent leaves only the powers of 1 and -1.
 */
static Value *integer_power(const Builder *b, Value *base, Value *exponent)
{
    const Elem elem = base->type->elem;
    const Attr *known = value_constant(exponent);
    int64_t least = -1;
    int64_t greatest = elem_max(exponent->type->elem);
    if (known && known->count)
        dense_bounds(known, &least, &greatest);
    Value *one = make_scalar(b, elem, 1);
    Value *power = make_broadcast(b, one, broadcast_shape(b, shape_of(base), shape_of(exponent)));
    Value *square = base;
    for (int bit = 0; bit == 0 || (bit < 63 && greatest >> bit > 0); bit++) {
        Value *digit = make_with(b, TOSA_BITWISE_AND, exponent, ldexp(1, bit));
        Value *factor = make_select(b, make_cast(b, digit, ELEM_I1), square, one);
        power = make_binary(b, TOSA_MUL, power, factor);
        square = make_binary(b, TOSA_MUL, square, square);
    }
    if (least >= 0)
        return power;
    Value *is_unit = make_with(b, TOSA_EQUAL, make_unary(b, TOSA_ABS, base), 1);
    Value *fraction = make_select(b, is_unit, power, make_scalar(b, elem, 0));
    return make_select(b, make_from(b, TOSA_GREATER, 0, exponent), fraction, power);
}

Value *onnx_pow(const Node *n)
{
    const Builder *b = n->b;
    Value *base = n->in[0];
    Value *exponent = make_widened(b, n->in[1]);
    if (!elem_is_float(base->type->elem) && !elem_is_float(exponent->type->elem))
        return integer_power(b, base, exponent);
    const Elem elem = elem_is_float(base->type->elem) ? base->type->elem : ELEM_F64;
    base = make_cast(b, base, elem);
    return make_binary(b, TOSA_POW, base, make_cast(b, exponent, elem));
}

/* A count outside the type's width shifts every bit out. */
Value *onnx_bit_shift(const Node *n)
{
    const Builder *b = n->b;
    const Elem elem = n->in[0]->type->elem;
    if (!node_attr(n, "direction"))
        node_fail(n, "lacks its attribute 'direction'");
    const bool is_left = NODE_CHOICE(n, "direction", "RIGHT", "LEFT");
    Value *x = make_widened(b, n->in[0]);
    Value *count = make_widened(b, n->in[1]);
    Value *limited = make_clamp(b, count, 0, elem_bits(elem) - 1);
    Value *shifted =
        make_binary(b, is_left ? TOSA_LOGICAL_LEFT_SHIFT : TOSA_ARITHMETIC_RIGHT_SHIFT, x, limited);
    Value *fill = is_left
                      ? make_scalar(b, x->type->elem, 0)
                      : make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, elem_bits(x->type->elem) - 1);
    Value *is_inside = make_binary(b, TOSA_EQUAL, count, limited);
    return make_conversion(b, make_select(b, is_inside, shifted, fill), elem);
}

Value *onnx_where(const Node *n)
{
    return make_select(n->b, n->in[0], n->in[1], n->in[2]);
}
