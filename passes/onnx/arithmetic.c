/* Elementwise operators of several numbers or booleans. */
#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/later_rounding.h"
#include "passes/frontend/remainder.h"
#include "passes/onnx/rules.h"
#include "support/text.h"

Value *onnx_combine(const Node *n)
{
    Value *result = n->in[0];
    for (int i = 1; i < n->op->operand_count && n->in[i]; i++)
        result = make_binary(n->b, (TosaCode)n->variant, result, n->in[i]);
    return result;
}

Value *onnx_less(const Node *n)
{
    return make_binary(n->b, (TosaCode)n->variant, n->in[1], n->in[0]);
}

/* The node that makes this input, if it is of that operator; else NULL. */
static const Op *input_made_by(const Op *op, int index, const char *name)
{
    const Op *source = op && index < op->operand_count ? op_operand(op, index)->op : NULL;
    return is_operator(source, name) ? source : NULL;
}

/* Exporters spell a layer norm's divisor as Sqrt(Add(ReduceMean(...), epsilon)). */
static bool divides_by_deviation(const Op *op)
{
    return is_operator(op, "Div") &&
           input_made_by(input_made_by(input_made_by(op, 1, "Sqrt"), 0, "Add"), 0, "ReduceMean");
}

/* What enters a function or a subgraph is out of sight, so it may be rounded. */
static FloatUse role_of(const Op *user)
{
    if (!onnx_is(user, ONNX_OPERATOR) || user->region_count)
        return USE_ROUNDS;
    if (divides_by_deviation(user))
        return USE_NORMALIZES;
    const char *name = onnx_operator_name(user);
    if (is_operator(user, "Cast"))
        return elem_is_float(data_types[data_type_numbered(op_int(user, "to"))].elem)
                   ? USE_PASSES_ON
                   : USE_ROUNDS;
    if (has_word("CastLike Ceil Equal Floor Greater GreaterOrEqual Less LessOrEqual Mod Round",
                 name))
        return USE_ROUNDS;
    return has_word("Abs Add Clip Concat Div Expand Flatten Gather Identity Max Min Mul "
                    "Neg Pad ReduceMax ReduceMin Relu Reshape Slice Split Squeeze Sub Sum Tile "
                    "Transpose Unsqueeze Where",
                    name)
               ? USE_PASSES_ON
               : USE_OTHER;
}

bool needs_exact_quotient(const Node *n)
{
    if (!elem_is_float(n->in[0]->type->elem))
        return false;
    bool is_constant = true;
    for (int i = 0; i < n->op->operand_count; i++)
        is_constant &= !n->in[i] || value_constant(n->in[i]);
    return is_constant || is_rounded_later(n->ctx, op_result(n->op), role_of);
}

Value *onnx_divide(const Node *n)
{
    return (needs_exact_quotient(n) ? make_exact_divide : make_divide)(n->b, n->in[0], n->in[1]);
}

Value *onnx_mean(const Node *n)
{
    Value *count = make_scalar(n->b, n->in[0]->type->elem, n->op->operand_count);
    return (needs_exact_quotient(n) ? make_exact_divide : make_divide)(n->b, onnx_combine(n),
                                                                       count);
}

Value *onnx_mod(const Node *n)
{
    return (node_int(n, "fmod", 0) ? make_remainder : make_floor_remainder)(n->b, n->in[0],
                                                                            n->in[1]);
}

/* Raises by repeated squaring, so the result is exact and wraps as a product does. With a negative
 * exponent it is 0, unless the base is 1 or -1. */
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
        square = make_square(b, square);
    }
    if (least >= 0)
        return power;
    Value *is_unit = make_with(b, TOSA_EQUAL, make_unary(b, TOSA_ABS, base), 1);
    Value *fraction = make_select(b, is_unit, power, make_scalar(b, elem, 0));
    return make_select(b, make_is_negative(b, exponent), fraction, power);
}

/* In f32 a power may fall just short of a whole result, so it is computed in f64 where that would
 * show. One constant exponent does not need that, since the back end turns a small whole one into
 * products. */
Value *onnx_pow(const Node *n)
{
    const Builder *b = n->b;
    Value *base = n->in[0];
    Value *exponent = make_widened(b, n->in[1]);
    if (!elem_is_float(base->type->elem) && !elem_is_float(exponent->type->elem))
        return integer_power(b, base, exponent);
    const Attr *known = value_constant(exponent);
    const bool is_wide =
        !elem_is_float(base->type->elem) || (!(known && dense_is_uniform(known)) &&
                                             is_rounded_later(n->ctx, op_result(n->op), role_of));
    const Elem elem = is_wide ? ELEM_F64 : base->type->elem;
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
