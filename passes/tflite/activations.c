/* Functions of one float. */
#include <math.h>

#include "passes/frontend/functions.h"
#include "passes/tflite/rules.h"

Value *tfl_unary(const Layer *l)
{
    return make_unary(l->b, (TosaCode)l->variant, l->in[0]);
}

/* tfl_quantized_relu() also calls this, on integers that have the result's quantization. */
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

Value *tfl_leaky_relu(const Layer *l)
{
    return make_leaky_relu(l->b, l->in[0], make_scalar(l->b, ELEM_F32, layer_float(l, "alpha")));
}

Value *tfl_prelu(const Layer *l)
{
    return make_leaky_relu(l->b, l->in[0], real_operand(l, 1));
}

Value *tfl_elu(const Layer *l)
{
    return make_elu(l->b, l->in[0], 1);
}

Value *tfl_gelu(const Layer *l)
{
    return make_gelu(l->b, l->in[0], layer_int(l, "approximate"));
}

Value *tfl_hard_swish(const Layer *l)
{
    return make_hard_swish(l->b, l->in[0]);
}

Value *tfl_round(const Layer *l)
{
    return make_round_to_even(l->b, l->in[0]);
}

Value *tfl_sign(const Layer *l)
{
    return make_sign(l->b, l->in[0]);
}

Value *tfl_sqrt(const Layer *l)
{
    return make_sqrt(l->b, l->in[0]);
}

Value *tfl_square(const Layer *l)
{
    return make_square(l->b, l->in[0]);
}
