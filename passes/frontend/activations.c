#include <math.h>

#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"

Value *make_elu(const Builder *b, Value *x, double alpha)
{
    Value *bend = make_with(b, TOSA_SUB, make_unary(b, TOSA_EXP, x), 1);
    return make_if_negative(b, x, make_scaled_by(b, bend, alpha));
}

/* The form with tanh is computed with a sigmoid: (1 + tanh(u)) / 2 is sigmoid(2u), and that loses
 * no digits for a negative u. */
Value *make_gelu(const Builder *b, Value *x, bool by_tanh)
{
    if (by_tanh) {
        const double slope = 2 * sqrt(2 / M_PI);
        Value *bend = make_with(b, TOSA_MUL, make_square(b, x), 0.044715 * slope);
        bend = make_binary(b, TOSA_MUL, x, make_with(b, TOSA_ADD, bend, slope));
        return make_binary(b, TOSA_MUL, x, make_unary(b, TOSA_SIGMOID, bend));
    }
    Value *step =
        make_with(b, TOSA_ADD, make_unary(b, TOSA_ERF, make_with(b, TOSA_MUL, x, M_SQRT1_2)), 1);
    return make_binary(b, TOSA_MUL, make_with(b, TOSA_MUL, x, 0.5), step);
}

Value *make_hard_sigmoid(const Builder *b, Value *x, double slope, double offset)
{
    return make_clamp(b, make_with(b, TOSA_ADD, make_scaled_by(b, x, slope), offset), 0, 1);
}

Value *make_hard_swish(const Builder *b, Value *x)
{
    Value *step = make_clamp(b, make_with(b, TOSA_ADD, x, 3), 0, 6);
    return make_with(b, TOSA_MUL, make_binary(b, TOSA_MUL, x, step), 1.0 / 6);
}

Value *make_leaky_relu(const Builder *b, Value *x, Value *slope)
{
    return make_if_negative(b, x, make_binary(b, TOSA_MUL, x, slope));
}

/* With e = exp(x), tanh(log(1 + e)) is e(e + 2) / (e(e + 2) + 2). That is 1 from x = 20 on, so the
 * clamp only keeps the products from overflowing. */
Value *make_mish(const Builder *b, Value *x)
{
    Value *e = make_unary(b, TOSA_EXP, make_clamp(b, x, -INFINITY, 20));
    Value *above = make_binary(b, TOSA_MUL, e, make_with(b, TOSA_ADD, e, 2));
    return make_binary(b, TOSA_MUL, x, make_divide(b, above, make_with(b, TOSA_ADD, above, 2)));
}

Value *make_softplus(const Builder *b, Value *x)
{
    return make_log_add_exp(b, x, make_scalar(b, x->type->elem, 0));
}

Value *make_softsign(const Builder *b, Value *x)
{
    return make_divide(b, x, make_with(b, TOSA_ADD, make_unary(b, TOSA_ABS, x), 1));
}

Value *make_swish(const Builder *b, Value *x, double alpha)
{
    return make_binary(b, TOSA_MUL, x, make_unary(b, TOSA_SIGMOID, make_scaled_by(b, x, alpha)));
}

Value *make_thresholded(const Builder *b, Value *x, double threshold)
{
    Value *is_above = make_with(b, TOSA_GREATER, x, threshold);
    return make_select(b, is_above, x, make_scalar(b, x->type->elem, 0));
}
