/* Activation functions. */
#include <math.h>

#include "tosa/interpret/evaluation.h"

static void clamp(Evaluation *e)
{
    const Scalar min_val = op_attr(e->op, "min_val")->scalar;
    const Scalar max_val = op_attr(e->op, "max_val")->scalar;
    for (int64_t i = 0; i < e->count; i++)
        tensor_write(e, i, apply_min(e, apply_max(e, tensor_read(e, 0, i), min_val), max_val));
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

const Operator activation_operators[TOSA_COUNT] = {
    [TOSA_CLAMP] = {.tensor = clamp, .splat = SPLAT_IF_FIRST_IS},
    [TOSA_ERF] = {.real = erf},
    [TOSA_SIGMOID] = {.real = sigmoid},
    [TOSA_TANH] = {.real = tanh},
};
