#include "passes/onnx/named_activations.h"

#include <math.h>
#include <strings.h>

#include "passes/frontend/functions.h"
#include "support/text.h"

static const struct {
    const char *name;
    Activation activation;
} activations[] = {
    {"Sigmoid", {.kind = SIGMOID}},
    {"Tanh", {.kind = TANH}},
    {"Relu", {.kind = RELU}},
    {"Softsign", {.kind = SOFTSIGN}},
    {"Softplus", {.kind = SOFTPLUS}},
    {"LeakyRelu", {LEAKY_RELU, 1, {0.01}}},
    {"ThresholdedRelu", {THRESHOLDED_RELU, 1, {1}}},
    {"Elu", {ELU, 1, {1}}},
    {"Affine", {AFFINE, 2, {1, 0}}},
    {"ScaledTanh", {SCALED_TANH, 2, {1, 1}}},
    {"HardSigmoid", {HARD_SIGMOID, 2, {0.2, 0.5}}},
    {"Clip", {CLIP, 2, {-INFINITY, INFINITY}}},
};

Activation activation_named(const Node *n, const char *name)
{
    for (int i = 0; i < COUNT_OF(activations); i++)
        if (strcasecmp(activations[i].name, name) == 0)
            return activations[i].activation;
    node_fail(n, "has the activation %s, which tosa2c does not know", quoted_name(n->ctx, name));
}

Value *apply_activation(const Builder *b, Activation f, Value *x)
{
    const double alpha = f.parameters[0];
    const double beta = f.parameters[1];
    switch (f.kind) {
    case SIGMOID: return make_unary(b, TOSA_SIGMOID, x);
    case TANH: return make_unary(b, TOSA_TANH, x);
    case RELU: return make_clamp(b, x, 0, INFINITY);
    case SOFTSIGN: return make_softsign(b, x);
    case SOFTPLUS: return make_softplus(b, x);
    case LEAKY_RELU: return make_if_negative(b, x, make_scaled_by(b, x, alpha));
    case THRESHOLDED_RELU: return make_thresholded(b, x, alpha);
    case ELU: return make_elu(b, x, alpha);
    case AFFINE: return make_with(b, TOSA_ADD, make_scaled_by(b, x, alpha), beta);
    case SCALED_TANH:
        return make_scaled_by(b, make_unary(b, TOSA_TANH, make_scaled_by(b, x, beta)), alpha);
    case CLIP: return make_clamp(b, x, alpha, beta);
    default: return make_hard_sigmoid(b, x, alpha, beta);
    }
}
