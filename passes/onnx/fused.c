/* The operators into which ONNX Runtime's optimiser fuses plain ones. */
#include <math.h>

#include "passes/frontend/functions.h"
#include "passes/onnx/named_activations.h"
#include "passes/onnx/quantized_rules.h"

/* `first` and `second` are the activation's own attributes, in their order; NAN for a default. */
static Value *activated(const Node *n, Value *x, double first, double second)
{
    const char *name = node_string(n, "activation", "");
    if (!*name)
        return x;
    Activation f = activation_named(n, name);
    f.parameters[0] = isnan(first) ? f.parameters[0] : first;
    f.parameters[1] = isnan(second) ? f.parameters[1] : second;
    return apply_activation(n->b, f, x);
}

Value *onnx_fused_conv(const Node *n)
{
    double parameters[] = {NAN, NAN};
    if (node_attr(n, "activation_params")) {
        Value *listed = make_cast(n->b, tensor_in_attribute(n, "activation_params"), ELEM_F32);
        const Attr *given = known_elements(n, listed);
        for (int i = 0; i < COUNT_OF(parameters) && i < given->count; i++)
            parameters[i] = dense_at(given, i).f;
    }
    return activated(n, make_biased(n->b, onnx_conv(n), n->in[3]), parameters[0], parameters[1]);
}

Value *onnx_fused_gemm(const Node *n)
{
    return activated(n, onnx_gemm(n), node_float(n, "activation_alpha", NAN),
                     node_float(n, "activation_beta", NAN));
}

/* Transposes as the two attributes say. If `batch` is set, the operand has its rows before the axes
 * of its batch. */
static Value *turned(const Node *n, Value *x, const char *batch, const char *matrix)
{
    const int rows = x->type->rank - 2;
    if (rows < 0)
        return x;
    x = node_int(n, batch, 0) ? make_moved_axis(n->b, x, 0, rows) : x;
    return node_int(n, matrix, 0) ? make_moved_axis(n->b, x, rows, rows + 1) : x;
}

Value *onnx_fused_matmul(const Node *n)
{
    Contraction c = {.input = turned(n, n->in[0], "transBatchA", "transA")};
    c.weights = turned(n, n->in[1], "transBatchB", "transB");
    return make_scaled_by(n->b, node_matmul(n, c), node_float(n, "alpha", 1));
}

Value *onnx_bias_gelu(const Node *n)
{
    return make_gelu(n->b, make_biased(n->b, n->in[0], n->in[1]), n->variant == GELU_BY_TANH);
}

Value *onnx_quick_gelu(const Node *n)
{
    return make_swish(n->b, n->in[0], node_float(n, "alpha", 1.702));
}

Value *onnx_skip_normalization(const Node *n)
{
    const Builder *b = n->b;
    const bool is_centered = n->variant == NORM_OF_LAYER;
    const double epsilon = node_float(n, "epsilon", 1e-12);
    Value *sum = n->results[3] =
        make_biased(b, make_biased(b, n->in[0], n->in[is_centered ? 4 : 3]), n->in[1]);
    const Axes row = axis_bit(checked_axis(b, -1, sum->type->rank));
    Value *x = is_centered ? make_moments(b, sum, row, epsilon).normalized
                           : make_rms_normalized(b, sum, row, epsilon);
    return make_biased(b, make_binary(b, TOSA_MUL, x, n->in[2]), is_centered ? n->in[3] : NULL);
}

Value *onnx_nhwc_max_pool(const Node *n)
{
    require_least_rank(n, n->in[0], 3);
    const Node pool = WITH_OPERANDS(n, channels_first(n->b, n->in[0]));
    return channels_last(n->b, onnx_max_pool(&pool));
}
