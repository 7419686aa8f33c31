/* Functions of one quantized number, as TensorFlow Lite Micro computes them. */
#include <math.h>

#include "passes/tflite/fixed_point.h"
#include "passes/tflite/int16_tables.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

/* A rule on bytes is run on all of them at compile time, and becomes a table. */
static Value *tabulated(const Layer *l, LayerRule *rule)
{
    if (l->in[0]->type->elem != ELEM_I8)
        return rule(l);
    Layer on_all = *l;
    on_all.in = (Value *[]){make_all_bytes(l->b)};
    return make_lookup(l->b, l->in[0], rule(&on_all));
}

static Value *centered_input(const Layer *l)
{
    return make_centered(l->b, l->in[0], operand_quantization(l, 0).zero_point);
}

static Value *saturated_result(const Layer *l, Value *x)
{
    const Quantization q = result_quantization(l);
    return make_saturated(l->b, x, q.elem, q.zero_point);
}

static double scale_ratio(const Layer *l)
{
    return (double)operand_quantization(l, 0).scale / result_quantization(l).scale;
}

/* TensorFlow Lite's tables multiply by the inverse of the scale, where QUANTIZE divides. */
static Value *float_function(const Layer *l)
{
    const Quantization q = result_quantization(l);
    Layer real = *l;
    real.in = (Value *[]){real_operand(l, 0)};
    Value *steps = make_with(l->b, TOSA_MUL, l->plain_rule(&real), 1 / q.scale);
    return make_quantize(l->b, steps, (Quantization){q.elem, 1, q.zero_point});
}

Value *tfl_quantized_function(const Layer *l)
{
    return tabulated(l, float_function);
}

Value *tfl_quantized_relu(const Layer *l)
{
    const int64_t zero_point = operand_quantization(l, 0).zero_point;
    const Rescaling rescaling = result_rescaling(l, scale_ratio(l));
    Value *x = make_rescale(l->b, l->in[0], zero_point, &rescaling);
    Layer rescaled = *l;
    rescaled.in = &x;
    return tfl_relu(&rescaled);
}

static Value *by_sign(const Layer *l, Value *x, Value *if_negative, double factor)
{
    Value *otherwise = make_scaled(l->b, x, multiplier_of(factor));
    return saturated_result(l,
                            make_select(l->b, make_is_negative(l->b, x), if_negative, otherwise));
}

static Value *leaky_relu(const Layer *l)
{
    const double slope = (double)operand_quantization(l, 0).scale * layer_float(l, "alpha") /
                         result_quantization(l).scale;
    Value *x = centered_input(l);
    Value *leak = make_scaled(l->b, x, multiplier_of(fabs(slope)));
    return by_sign(l, x, slope < 0 ? make_unary(l->b, TOSA_NEGATE, leak) : leak, scale_ratio(l));
}

Value *tfl_quantized_leaky_relu(const Layer *l)
{
    return tabulated(l, leaky_relu);
}

Value *tfl_quantized_prelu(const Layer *l)
{
    const double from = operand_quantization(l, 0).scale;
    const double to = result_quantization(l).scale;
    const Quantization alpha = operand_quantization(l, 1);
    Value *x = centered_input(l);
    Value *leak = make_binary(l->b, TOSA_MUL, x, make_centered(l->b, l->in[1], alpha.zero_point));
    return by_sign(l, x, make_scaled(l->b, leak, multiplier_of(from * alpha.scale / to)),
                   from / to);
}

Value *tfl_quantized_abs(const Layer *l)
{
    const Rescaling rescaling = result_rescaling(l, scale_ratio(l));
    return make_rescale(l->b, make_unary(l->b, TOSA_ABS, centered_input(l)), 0, &rescaling);
}

/* An input that is not positive gives the type's greatest value. */
static Value *rsqrt(const Layer *l)
{
    enum { EXTRA_BITS = 20 };
    const Builder *b = l->b;
    const double factor =
        1 / (sqrt((double)operand_quantization(l, 0).scale) * result_quantization(l).scale);
    Value *x = centered_input(l);
    Scaled root = fixed_rsqrt(b, x);
    root.shift = make_with(b, TOSA_SUB, root.shift, EXTRA_BITS);
    Value *fine = fixed_scale(b, make_scalar(b, ELEM_I32, 1), root);
    Value *result = fixed_scale(b, fine, fixed_constant(b, ldexp(factor, -EXTRA_BITS)));
    result = saturated_result(l, make_with(b, TOSA_MINIMUM, result, UINT16_MAX));
    Value *is_positive = make_with(b, TOSA_GREATER, x, 0);
    return make_select(b, is_positive, result,
                       make_scalar(b, result->type->elem, (double)elem_max(result->type->elem)));
}

Value *tfl_quantized_rsqrt(const Layer *l)
{
    return tabulated(l, rsqrt);
}

/* The argument is in Q4. Beyond 15 either function is at its limit. */
static Value *sigmoid_of_byte(const Layer *l)
{
    enum { INTEGER_BITS = 4, RESULT_SHIFT = 23 };
    const Builder *b = l->b;
    const double factor = ldexp(operand_quantization(l, 0).scale, 31 - INTEGER_BITS);
    const double radius = floor(ldexp(15, 30 - INTEGER_BITS - ilogb(factor)));
    const bool is_tanh = l->variant == TOSA_TANH;
    Value *x = centered_input(l);
    Value *argument = fixed_scale(b, x, fixed_constant(b, factor));
    Value *y = (is_tanh ? fixed_tanh : fixed_logistic)(b, argument, INTEGER_BITS);
    y = fixed_shift_right(b, y, RESULT_SHIFT + is_tanh);
    Value *limit = make_with(b, TOSA_MUL, make_clamp(b, x, -1, 1), UINT8_MAX);
    Value *is_far = make_with(b, TOSA_GREATER_EQUAL, make_unary(b, TOSA_ABS, x),
                              fmin(fmax(radius, 1), INT16_MAX));
    return saturated_result(l, make_select(b, is_far, limit, y));
}

/* A scale within 0.07% of 2^-12, or for tanh of 2^-11, counts as that power of two. */
static Multiplier table_factor(float scale, bool is_tanh)
{
    const float exponent = logf(scale) * (1 / logf(2));
    const float excess = roundf(exponent) + 12;
    if (fabsf(exponent - roundf(exponent)) < 1e-3F && (excess == 0 || (is_tanh && excess == 1)))
        return (Multiplier){3 << (int)excess, 0};
    double multiplier = scale * 4096.0 * 3;
    int shift = 0;
    for (; multiplier <= INT16_MAX / 2.0 && shift <= 30; shift++)
        multiplier *= 2;
    return (Multiplier){(int64_t)fmin(multiplier, UINT16_MAX), shift};
}

Value *tfl_quantized_sigmoid(const Layer *l)
{
    const bool is_tanh = l->variant == TOSA_TANH;
    const Quantization from = operand_quantization(l, 0);
    if (from.elem == ELEM_I8 && (is_tanh ? result_is_quantized_as(l, 0x1p-7F, 0)
                                         : result_is_quantized_as(l, 0x1p-8F, INT8_MIN)))
        return tabulated(l, sigmoid_of_byte);
    if (from.elem == ELEM_I16 && !from.zero_point && result_is_quantized_as(l, 0x1p-15F, 0))
        return (is_tanh ? tanh_of_i16 : logistic_of_i16)(l->b, l->in[0],
                                                         table_factor(from.scale, is_tanh));
    return tfl_quantized_function(l);
}

/* The product of a Q15 number and the first 15 bits of a multiplier. */
static Value *short_product(const Builder *b, Value *x, Multiplier m)
{
    const int64_t factor = min64((m.multiplier + (1 << 15)) >> 16, INT16_MAX);
    return make_shifted_product(b, x, make_scalar(b, ELEM_I32, (double)factor), 15);
}

static Value *short_shift_left(const Builder *b, Value *x, int64_t count)
{
    x = make_with(b, TOSA_LOGICAL_LEFT_SHIFT, x, (double)min64(count, 15));
    return make_clamp(b, x, INT16_MIN, INT16_MAX);
}

/* Computes x * (t + 1) / 2, where t is x / 3 saturated to [-1, 1]. As in the kernel, every step has
 * 16 bits. */
static Value *hard_swish_of_byte(const Layer *l)
{
    const Builder *b = l->b;
    const float fine_scale = operand_quantization(l, 0).scale / 128;
    const Multiplier to_result = multiplier_of(fine_scale / result_quantization(l).scale);
    const Multiplier to_third = multiplier_of(fine_scale / (3.0F / 32768));
    if (to_result.shift < 31)
        return float_function(l);
    Value *x = make_with(b, TOSA_MUL, centered_input(l), 128);
    Value *third =
        short_product(b, short_shift_left(b, x, max64(30 - to_third.shift, 0)), to_third);
    third = to_third.shift < 31 ? short_shift_left(b, third, 1)
                                : fixed_shift_right(b, third, (int)to_third.shift - 31);
    Value *factor =
        make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, make_with(b, TOSA_ADD, third, 1 << 15), 1);
    Value *product = make_binary(b, TOSA_MUL, factor, short_product(b, x, to_result));
    product = make_with(b, TOSA_INTDIV, product, 1 << 15);
    return saturated_result(l, fixed_shift_right(b, product, (int)to_result.shift - 31));
}

Value *tfl_quantized_hard_swish(const Layer *l)
{
    return tabulated(l, l->in[0]->type->elem == ELEM_I8 ? hard_swish_of_byte : float_function);
}
