/* Functions of one number, and gates that are made of them. */
#include <math.h>

#include "passes/frontend/functions.h"
#include "passes/onnx/rules.h"

Value *onnx_unary(const Node *n)
{
    return make_unary(n->b, (TosaCode)n->variant, n->in[0]);
}

Value *onnx_function(const Node *n)
{
    static Value *(*const builders[])(const Builder *, Value *) = {
        [FUNCTION_ACOS] = make_acos,
        [FUNCTION_ACOSH] = make_acosh,
        [FUNCTION_ASIN] = make_asin,
        [FUNCTION_ASINH] = make_asinh,
        [FUNCTION_ATAN] = make_atan,
        [FUNCTION_ATANH] = make_atanh,
        [FUNCTION_COSH] = make_cosh,
        [FUNCTION_EXPM1] = make_expm1,
        [FUNCTION_HARD_SWISH] = make_hard_swish,
        [FUNCTION_IS_NAN] = make_is_nan,
        [FUNCTION_LOG1P] = make_log1p,
        [FUNCTION_MISH] = make_mish,
        [FUNCTION_ROUND] = make_round_to_even,
        [FUNCTION_SINH] = make_sinh,
        [FUNCTION_SOFTPLUS] = make_softplus,
        [FUNCTION_SOFTSIGN] = make_softsign,
        [FUNCTION_SQRT] = make_sqrt,
        [FUNCTION_TAN] = make_tan,
    };
    return builders[n->variant](n->b, n->in[0]);
}

/* NaN stays NaN. */
Value *onnx_sign(const Node *n)
{
    Value *x = n->in[0];
    Value *sign = make_sign(n->b, x);
    return elem_is_float(x->type->elem) ? make_select(n->b, make_is_nan(n->b, x), x, sign) : sign;
}

Value *onnx_is_inf(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    const bool above = node_int(n, "detect_positive", 1);
    const bool below = node_int(n, "detect_negative", 1);
    if (!above && !below)
        return make_splat(b, ELEM_I1, shape_of(x), 0);
    return make_with(b, TOSA_EQUAL, above && below ? make_unary(b, TOSA_ABS, x) : x,
                     above ? INFINITY : -INFINITY);
}

Value *onnx_relu(const Node *n)
{
    return make_clamp(n->b, n->in[0], 0, INFINITY);
}

Value *onnx_leaky_relu(const Node *n)
{
    Value *slope = make_scalar(n->b, n->in[0]->type->elem, node_float(n, "alpha", 0.01));
    return make_leaky_relu(n->b, n->in[0], slope);
}

/* Before opset 7 a vector of slopes went along the channels. */
Value *onnx_prelu(const Node *n)
{
    Value *slope = n->in[1];
    if (n->frame->opset < 7 && slope->type->rank == 1)
        slope = along_channels(n, slope, n->in[0]);
    return make_leaky_relu(n->b, n->in[0], slope);
}

Value *onnx_elu(const Node *n)
{
    return make_elu(n->b, n->in[0], node_float(n, "alpha", 1));
}

Value *onnx_selu(const Node *n)
{
    Value *elu = make_elu(n->b, n->in[0], node_float(n, "alpha", 1.6732632423543772));
    return make_scaled_by(n->b, elu, node_float(n, "gamma", 1.0507009873554805));
}

Value *onnx_celu(const Node *n)
{
    const double alpha = node_float(n, "alpha", 1);
    Value *bend = make_expm1(n->b, make_scaled_by(n->b, n->in[0], 1 / alpha));
    return make_if_negative(n->b, n->in[0], make_scaled_by(n->b, bend, alpha));
}

Value *onnx_thresholded_relu(const Node *n)
{
    return make_thresholded(n->b, n->in[0], node_float(n, "alpha", 1));
}

Value *onnx_hard_sigmoid(const Node *n)
{
    return make_hard_sigmoid(n->b, n->in[0], node_float(n, "alpha", 0.2),
                             node_float(n, "beta", 0.5));
}

Value *onnx_shrink(const Node *n)
{
    const Builder *b = n->b;
    const double bias = node_float(n, "bias", 0);
    const double bound = node_float(n, "lambd", 0.5);
    Value *x = elem_is_float(n->in[0]->type->elem) ? n->in[0] : make_cast(b, n->in[0], ELEM_F64);
    Value *is_high = make_with(b, TOSA_GREATER, x, bound);
    Value *lowered = make_with(b, TOSA_SUB, x, bias);
    Value *rest = make_select(b, is_high, lowered, make_scalar(b, x->type->elem, 0));
    Value *is_low = make_from(b, TOSA_GREATER, -bound, x);
    return make_select(b, is_low, make_with(b, TOSA_ADD, x, bias), rest);
}

/* GeGLU and SwiGLU multiply the activation by a second operand. */
static Value *gating(const Node *n, Value *gate)
{
    return n->in[1] ? make_binary(n->b, TOSA_MUL, gate, n->in[1]) : gate;
}

Value *onnx_gelu(const Node *n)
{
    return gating(n, make_gelu(n->b, n->in[0], NODE_CHOICE(n, "approximate", "none", "tanh")));
}

Value *onnx_swish(const Node *n)
{
    return gating(n, make_swish(n->b, n->in[0], node_float(n, "alpha", 1)));
}

static Value *clip_bound(const Node *n, int index, const char *name)
{
    if (n->in[index])
        return make_rank_0(n->b, n->in[index]);
    if (!node_attr(n, name))
        return NULL;
    return make_cast(n->b, make_scalar(n->b, ELEM_F32, node_float(n, name, 0)),
                     n->in[0]->type->elem);
}

/* Where the bounds cross, the upper one wins. */
Value *onnx_clip(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    Value *low = clip_bound(n, 1, "min");
    Value *high = clip_bound(n, 2, "max");
    if (elem_is_float(x->type->elem) && (!low || value_constant(low)) &&
        (!high || value_constant(high))) {
        const double least = low ? dense_at(value_constant(low), 0).f : -INFINITY;
        const double greatest = high ? dense_at(value_constant(high), 0).f : INFINITY;
        if (least <= greatest)
            return make_clamp(b, x, least, greatest);
    }
    x = low ? make_binary(b, TOSA_MAXIMUM, x, low) : x;
    return high ? make_binary(b, TOSA_MINIMUM, x, high) : x;
}

/* Outside training, Dropout changes nothing. In training it is refused. */
Value *onnx_dropout(const Node *n)
{
    if (n->in[2] && operand_number(n, 2, "training mode") != 0 &&
        (!n->in[1] || operand_number(n, 1, "ratio") != 0))
        node_fail(n, "is in training mode, and so random; export the model for inference");
    const Elem mask = n->frame->opset < 10 ? n->in[0]->type->elem : ELEM_I1;
    n->results[1] = make_splat(n->b, mask, shape_of(n->in[0]), 1);
    return n->in[0];
}
