/* Activations that an attribute names, in a recurrent layer or a fused operator. */
#ifndef TOSA2C_PASSES_ONNX_NAMED_ACTIVATIONS_H
#define TOSA2C_PASSES_ONNX_NAMED_ACTIVATIONS_H

#include "passes/onnx/node.h"

typedef enum {
    SIGMOID,
    TANH,
    RELU,
    SOFTSIGN,
    SOFTPLUS,
    LEAKY_RELU,
    THRESHOLDED_RELU,
    ELU,
    AFFINE,
    SCALED_TANH,
    HARD_SIGMOID,
    CLIP,
} ActivationKind;

typedef struct {
    ActivationKind kind;
    int parameter_count;
    double parameters[2]; /* alpha and beta, or the bounds of a clip */
} Activation;

/* With its default parameters. */
Activation activation_named(const Node *n, const char *name);

Value *apply_activation(const Builder *b, Activation f, Value *x);

#endif
