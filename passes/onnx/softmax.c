/* Softmax, LogSoftmax and Hardmax. */
#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"

typedef Value *AlongAxis(const Builder *b, Value *x, int axis);

static Value *hardmax(const Builder *b, Value *x, int axis)
{
    Value *is_best = make_one_hot_mask(b, make_argmax(b, x, axis), axis, x->type->dims[axis]);
    return make_cast(b, is_best, x->type->elem);
}

/* The specification rounds the powers and their sum to the tensor's type, which shows in f16. Along
 * an axis of more than 65,504 elements that sum could overflow, so it stays in f32 there. */
static Value *softmax_of_f16(const Builder *b, Value *x, int axis)
{
    if (x->type->dims[axis] > 65504)
        return make_softmax(b, x, axis);
    x = make_binary(b, TOSA_SUB, x, make_reduction(b, TOSA_REDUCE_MAX, x, axis_bit(axis), true));
    Value *powers = make_cast(b, make_unary(b, TOSA_EXP, x), ELEM_F16);
    Value *sum = make_widened(b, make_reduction(b, TOSA_REDUCE_SUM, powers, axis_bit(axis), true));
    return make_divide(b, make_widened(b, powers), sum);
}

/* Before opset 13 these work on all the axes from the given one on. */
Value *onnx_softmax(const Node *n)
{
    const bool is_f16 = given_operand(n, n->op, 0)->type->elem == ELEM_F16;
    AlongAxis *const builders[] = {
        [SOFTMAX_PLAIN] = is_f16 ? softmax_of_f16 : make_softmax,
        [SOFTMAX_LOG] = make_log_softmax,
        [SOFTMAX_HARD] = hardmax,
    };
    Value *x = n->in[0];
    const bool flattens = n->frame->opset < 13;
    const int axis = node_axis(n, flattens ? 1 : -1, x->type->rank);
    if (!type_count(x->type))
        return x;
    if (!flattens || axis == x->type->rank - 1)
        return builders[n->variant](n->b, x, axis);
    return make_reshape(n->b, builders[n->variant](n->b, as_matrix(n->b, x, axis), 1), shape_of(x));
}
