/* Operators that change a tensor's element type or its quantization. */
#include <math.h>

#include "passes/frontend/division.h"
#include "passes/tflite/rules.h"

/* As C converts, but a float saturates. Scales play no part. */
Value *tfl_cast(const Layer *l)
{
    const Builder *b = l->b;
    const Elem from = declared_operand(l, 0)->elem;
    const Elem to = declared_result(l)->elem;
    if (from == to)
        return l->in[0];
    Value *x = from == ELEM_U8 ? make_centered(b, l->in[0], -UNSIGNED_OFFSET) : l->in[0];
    if (elem_is_float(from) && !elem_is_float(to) && to != ELEM_I1)
        x = make_truncation(b, x);
    if (to != ELEM_U8)
        return make_cast(b, x, to);
    if (elem_is_float(from))
        x = make_clamp(b, x, 0, UINT8_MAX);
    return make_cast(b, make_centered(b, x, UNSIGNED_OFFSET), ELEM_I8);
}

Value *tfl_quantize(const Layer *l)
{
    const Quantization to = result_quantization(l);
    if (!elem_is_float(l->in[0]->type->elem))
        return make_requantize(l->b, l->in[0], operand_quantization(l, 0), to);
    if (elem_bits(to.elem) > 16)
        layer_fail(l, "quantizes floats to at most 16 bits, not to %s", elem_name(to.elem));
    return make_quantize(l->b, l->in[0], to);
}

Value *tfl_dequantize(const Layer *l)
{
    return real_operand(l, 0);
}

/* The range is moved so that zero is one of its steps. */
Value *tfl_fake_quant(const Layer *l)
{
    const int64_t bits = layer_int(l, "num_bits");
    const float least = layer_float(l, "min");
    const float greatest = layer_float(l, "max");
    if (bits < 2 || bits > 16 || !isnormal(greatest - least) || least > greatest)
        layer_fail(l, "needs from 2 to 16 bits, and a min below its max");
    const float steps = (float)((1 << bits) - 1 - layer_int(l, "narrow_range"));
    const float scale = (greatest - least) / steps;
    const float zero = roundf(fminf(fmaxf(-least / scale, 0), steps));
    const float low = -zero * scale;
    Value *x = make_clamp(l->b, l->in[0], low, (steps - zero) * scale);
    x = make_with(l->b, TOSA_MUL, make_with(l->b, TOSA_SUB, x, low), 1 / scale);
    x = make_rounded_quotient(l->b, x, 1, (int)bits);
    return make_with(l->b, TOSA_ADD, make_with(l->b, TOSA_MUL, x, scale), low);
}

/* Dequantizes, applies the rule for floats, and quantizes. This serves operators for which
 * TensorFlow Lite Micro has no integer kernel to agree with. */
Value *tfl_through_floats(const Layer *l)
{
    Layer real = *l;
    real.in = COPY_ARRAY(l->ctx, Value *, l->in, l->op->operand_count);
    for (int i = 0; i < l->op->operand_count; i++)
        if (declared_operand(l, i)->elem == declared_operand(l, 0)->elem)
            real.in[i] = real_operand(l, i);
    return make_quantize(l->b, l->plain_rule(&real), result_quantization(l));
}
