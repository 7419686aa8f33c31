/* Functions of one float. */
#include <math.h>

#include "passes/tflite/rules.h"

Value *tfl_unary(const Layer *l)
{
    return make_unary(l->b, (TosaCode)l->variant, l->in[0]);
}

/* Also of the integers of a requantized tensor. */
Value *tfl_relu(const Layer *l)
{
    static const float bounds[][2] = {[CLAMP_RELU] = {0, INFINITY},
                                      [CLAMP_RELU6] = {0, 6},
                                      [CLAMP_N1_TO_1] = {-1, 1},
                                      [CLAMP_0_TO_1] = {0, 1}};
    const float *real = bounds[l->variant];
    if (elem_is_float(l->in[0]->type->elem))
        return make_clamp(l->b, l->in[0], real[0], real[1]);
    const Quantization q = result_quantization(l);
    return make_clamp(l->b, l->in[0], (double)quantize_real(q, real[0]),
                      (double)quantize_real(q, real[1]));
}

static Value *if_negative(const Layer *l, Value *then)
{
    return make_select(l->b, make_from(l->b, TOSA_GREATER, 0, l->in[0]), then, l->in[0]);
}

Value *tfl_leaky_relu(const Layer *l)
{
    return if_negative(l, make_with(l->b, TOSA_MUL, l->in[0], layer_float(l, "alpha")));
}

Value *tfl_prelu(const Layer *l)
{
    return if_negative(l, make_binary(l->b, TOSA_MUL, l->in[0], real_operand(l, 1)));
}

Value *tfl_elu(const Layer *l)
{
    return if_negative(l, make_with(l->b, TOSA_SUB, make_unary(l->b, TOSA_EXP, l->in[0]), 1));
}

Value *tfl_gelu(const Layer *l)
{
    const Builder *b = l->b;
    Value *x = l->in[0];
    Value *step = NULL;
    if (layer_int(l, "approximate")) {
        const double slope = sqrt(2 / M_PI);
        Value *bend = make_with(b, TOSA_MUL, make_binary(b, TOSA_MUL, x, x), 0.044715 * slope);
        step = make_unary(b, TOSA_TANH,
                          make_binary(b, TOSA_MUL, x, make_with(b, TOSA_ADD, bend, slope)));
    } else {
        step = make_unary(b, TOSA_ERF, make_with(b, TOSA_MUL, x, M_SQRT1_2));
    }
    step = make_with(b, TOSA_ADD, step, 1);
    return make_binary(b, TOSA_MUL, make_with(b, TOSA_MUL, x, 0.5), step);
}

Value *tfl_hard_swish(const Layer *l)
{
    Value *step = make_clamp(l->b, make_with(l->b, TOSA_ADD, l->in[0], 3), 0, 6);
    return make_with(l->b, TOSA_MUL, make_binary(l->b, TOSA_MUL, l->in[0], step), 1.0 / 6);
}

Value *tfl_round(const Layer *l)
{
    return make_round_to_even(l->b, l->in[0]);
}

Value *tfl_sign(const Layer *l)
{
    const Elem elem = l->in[0]->type->elem;
    Value *above = make_cast(l->b, make_with(l->b, TOSA_GREATER, l->in[0], 0), elem);
    Value *below = make_cast(l->b, make_from(l->b, TOSA_GREATER, 0, l->in[0]), elem);
    return make_binary(l->b, TOSA_SUB, above, below);
}

Value *tfl_sqrt(const Layer *l)
{
    return make_sqrt(l->b, l->in[0]);
}

Value *tfl_square(const Layer *l)
{
    return make_binary(l->b, TOSA_MUL, l->in[0], l->in[0]);
}
