/* Operators of several quantized numbers, as TensorFlow Lite Micro computes them. */
#include <math.h>

#include "passes/frontend/functions.h"
#include "passes/frontend/reduce.h"
#include "passes/tflite/fixed_point.h"
#include "passes/tflite/rules.h"

static Value *centered_operand(const Layer *l, int index)
{
    return make_centered(l->b, l->in[index], operand_quantization(l, index).zero_point);
}

/* The centered operand, shifted left by `bits` and then multiplied by `factor`. */
static Value *aligned_operand(const Layer *l, int index, int bits, double factor)
{
    Value *x = centered_operand(l, index);
    if (bits)
        x = make_with(l->b, TOSA_LOGICAL_LEFT_SHIFT, x, bits);
    return make_scaled(l->b, x, multiplier_of(factor));
}

static Value *rescaled_result(const Layer *l, Value *x, double factor)
{
    const Rescaling rescaling = result_rescaling(l, factor);
    return make_rescale(l->b, x, 0, &rescaling);
}

/* Twice the larger scale. Each operand then fills at most half of the range, so their sum fits. */
static double common_scale(const Layer *l)
{
    return 2 * (double)fmaxf(operand_quantization(l, 0).scale, operand_quantization(l, 1).scale);
}

Value *tfl_quantized_add(const Layer *l)
{
    const int bits = l->in[0]->type->elem == ELEM_I16 ? 15 : 20;
    const double common = common_scale(l);
    Value *terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] = aligned_operand(l, i, bits, operand_quantization(l, i).scale / common);
    return rescaled_result(l, make_binary(l->b, (TosaCode)l->variant, terms[0], terms[1]),
                           common / ldexp(result_quantization(l).scale, bits));
}

Value *tfl_quantized_squared_difference(const Layer *l)
{
    const int bits = l->in[0]->type->elem == ELEM_I16 ? 0 : 7;
    const double common = common_scale(l);
    Value *terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] = aligned_operand(l, i, bits, operand_quantization(l, i).scale / common);
    Value *difference = make_binary(l->b, TOSA_SUB, terms[0], terms[1]);
    return rescaled_result(l, make_square(l->b, difference),
                           common * common / ldexp(result_quantization(l).scale, 2 * bits));
}

Value *tfl_quantized_mul(const Layer *l)
{
    const double scale =
        (double)operand_quantization(l, 0).scale * operand_quantization(l, 1).scale;
    Value *x = centered_operand(l, 0);
    return rescaled_result(l, make_binary(l->b, TOSA_MUL, x, centered_operand(l, 1)),
                           scale / result_quantization(l).scale);
}

/* The dividend is shifted up as far as it goes, and multiplied by the divisor's reciprocal. */
Value *tfl_quantized_divide(const Layer *l)
{
    const Builder *b = l->b;
    const Quantization to = result_quantization(l);
    Scaled factor = fixed_constant(b, operand_quantization(l, 0).scale /
                                          ((double)operand_quantization(l, 1).scale * to.scale));
    Value *x = centered_operand(l, 0);
    Value *y = centered_operand(l, 1);
    x = make_with_sign_of(b, x, y);
    const Scaled inverse = fixed_reciprocal(b, make_unary(b, TOSA_ABS, y), 31);
    Value *unsigned_x =
        make_binary(b, TOSA_BITWISE_XOR, x, make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, 31));
    Value *room = make_with(b, TOSA_SUB, make_unary(b, TOSA_CLZ, unsigned_x), 1);
    x = fixed_product(b, make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, x, room), inverse.fraction);
    factor.shift =
        make_binary(b, TOSA_ADD, factor.shift, make_binary(b, TOSA_ADD, inverse.shift, room));
    x = make_clamp(b, fixed_scale(b, x, factor), -UINT16_MAX, UINT16_MAX);
    return activated(l, make_saturated(b, x, to.elem, to.zero_point));
}

/* Bytes are compared as real numbers with 8 bits of fraction. */
Value *tfl_quantized_compare(const Layer *l)
{
    enum { FRACTION_BITS = 8 };
    const Quant *quant = declared_operand(l, 0)->quant;
    if (quant == declared_operand(l, 1)->quant && (!quant || l->in[0]->type->elem != ELEM_I8))
        return tfl_compare(l);
    Value *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = l->in[0]->type->elem == ELEM_I8
                       ? aligned_operand(l, i, FRACTION_BITS, operand_quantization(l, i).scale)
                       : real_operand(l, i);
    return compare_as_variant(l, sides[0], sides[1]);
}

/* Rescales a sum of `count` centered bytes. The kernels subtract the zero point once more than
 * there are terms, so this does too. They also give the sum 19 bits of fraction. A sum that is too
 * large for that is rescaled without them. */
static Value *rescaled_sum(const Layer *l, Value *sum, int64_t count)
{
    enum { FRACTION_BITS = 19, LIMIT = INT32_MAX >> FRACTION_BITS };
    const Builder *b = l->b;
    const Quantization from = operand_quantization(l, 0);
    const double factor = (double)from.scale / result_quantization(l).scale;
    sum = make_centered(b, sum, from.zero_point);
    Value *small = make_clamp(b, sum, -LIMIT, LIMIT);
    Value *fine = rescaled_result(l, make_with(b, TOSA_LOGICAL_LEFT_SHIFT, small, FRACTION_BITS),
                                  ldexp(factor, -FRACTION_BITS));
    if ((count + 1) * UINT8_MAX <= LIMIT)
        return fine;
    Value *fits = make_binary(b, TOSA_EQUAL, sum, small);
    return make_select(b, fits, fine, rescaled_result(l, sum, factor));
}

Value *tfl_quantized_add_n(const Layer *l)
{
    for (int i = 1; i < l->op->operand_count; i++)
        if (declared_operand(l, i)->quant != declared_operand(l, 0)->quant)
            return tfl_through_floats(l);
    Value *sum = centered_operand(l, 0);
    for (int i = 1; i < l->op->operand_count; i++)
        sum = make_binary(l->b, TOSA_ADD, sum, centered_operand(l, i));
    return rescaled_sum(l, sum, l->op->operand_count);
}

Value *tfl_quantized_cumsum(const Layer *l)
{
    Layer centered = *l;
    centered.in = (Value *[]){centered_operand(l, 0), l->in[1]};
    const Type *type = l->in[0]->type;
    return rescaled_sum(l, tfl_cumsum(&centered), type->dims[known_axis(l, 1, type->rank)]);
}
