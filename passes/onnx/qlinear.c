/* QuantizeLinear, DequantizeLinear, and the operators that are a float operator between those two.
 * They are lowered as just that, and compute_in_integers() then treats both spellings alike. */
#include "passes/frontend/conversion.h"
#include "passes/frontend/functions.h"
#include "passes/onnx/quantized_rules.h"

enum { MOST_OPTIONAL_OPERANDS = 8 };

Node with_operands(const Node *n, int count, Value *const *operands)
{
    Node other = *n;
    other.in = NEW_ARRAY(n->ctx, Value *, count + MOST_OPTIONAL_OPERANDS);
    for (int i = 0; i < count; i++)
        other.in[i] = operands[i];
    return other;
}

static Scaling node_scaling(const Node *n)
{
    return (Scaling){n->in[1], n->in[2], node_int(n, "axis", 1), node_size(n, "block_size", 0, 0)};
}

/* An attribute that holds the number of a float type. If it is 0 or absent, the type is the
 * scale's. */
static Elem float_elem(const Node *n, const char *name)
{
    const Elem elem = node_int(n, name, 0) ? node_elem(n, name, ELEM_NONE) : n->in[1]->type->elem;
    if (elem != ELEM_F32 && elem != ELEM_F16 && elem != ELEM_BF16)
        node_fail(n, "needs float, float16 or bfloat16 for its scale and its '%s'", name);
    return elem;
}

Value *onnx_quantize(const Node *n)
{
    const int64_t named = node_int(n, "output_dtype", 0);
    const DataType type = named      ? data_type_numbered(named)
                          : n->in[2] ? data_type_of(n->in[2]->type)
                                     : ONNX_UINT8;
    const Elem precision = float_elem(n, "precision");
    Scaling scaling = node_scaling(n);
    scaling.scale = make_conversion(n->b, scaling.scale, precision);
    Value *real = make_widened(n->b, make_conversion(n->b, n->in[0], precision));
    return quantize_tensor(n, real, scaling, type, precision);
}

Value *onnx_dequantize(const Node *n)
{
    const Elem elem = float_elem(n, "output_dtype");
    return make_cast(n->b, dequantize_tensor(n, n->in[0], node_scaling(n)), elem);
}

/* An operand that has its scale and its zero point after it. */
static Value *real_operand(const Node *n, int index, int64_t axis)
{
    return dequantize_tensor(n, n->in[index], operand_scaling(n, index + 1, axis));
}

static Value *real_tensor(const Node *n, int index)
{
    require_count(n, "scale", type_count(n->in[index + 1]->type), 1);
    return real_operand(n, index, 0);
}

/* Without a zero point the result has the type of the first operand. */
static Value *quantized_result(const Node *n, Value *real, int scale)
{
    const Scaling scaling = operand_scaling(n, scale, 0);
    const Value *like = scaling.zero_point ? scaling.zero_point : n->in[0];
    require_count(n, "result's scale", type_count(scaling.scale->type), 1);
    return quantize_tensor(n, real, scaling, data_type_of(like->type), ELEM_F32);
}

static Value *image_operand(const Node *n)
{
    Value *x = real_tensor(n, 0);
    if (!node_int(n, "channels_last", 0))
        return x;
    require_least_rank(n, x, 3);
    return channels_first(n->b, x);
}

static Value *image_result(const Node *n, Value *real, int scale)
{
    return quantized_result(n, node_int(n, "channels_last", 0) ? channels_last(n->b, real) : real,
                            scale);
}

enum { INPUT, INPUT_SCALE, WEIGHTS = 3, WEIGHT_SCALE, AFTER_WEIGHTS = 6 };

/* Dequantizes a bias, whose scale is that of the input times that of the weights. */
static Value *real_bias(const Node *n, Value *bias)
{
    const Builder *b = n->b;
    if (!bias)
        return NULL;
    Value *scale = make_binary(b, TOSA_MUL, make_cast(b, n->in[WEIGHT_SCALE], ELEM_F32),
                               make_cast(b, n->in[INPUT_SCALE], ELEM_F32));
    return folded_throughout(b, make_binary(b, TOSA_MUL, make_cast(b, bias, ELEM_F32), scale));
}

Value *onnx_qlinear_conv(const Node *n)
{
    Contraction c = {.input = image_operand(n)};
    c.weights = real_operand(n, WEIGHTS, 0);
    c.bias = real_bias(n, n->in[AFTER_WEIGHTS + 2]);
    return image_result(n, node_convolution(n, c), AFTER_WEIGHTS);
}

/* Scales of a rank above 1 have an extent of 1 along the axis that is summed, so that axis is
 * treated as a single block. */
static Value *real_matrices(const Node *n, int index, int axis, int summed_axis)
{
    Scaling scaling = operand_scaling(n, index + 1, axis);
    if (scaling.scale->type->rank > 1) {
        scaling.axis = summed_axis;
        scaling.block = INT32_MAX;
    }
    return dequantize_tensor(n, n->in[index], scaling);
}

Value *onnx_qlinear_matmul(const Node *n)
{
    Contraction c = {.input = real_matrices(n, INPUT, -2, -1)};
    c.weights = real_matrices(n, WEIGHTS, -1, -2);
    return quantized_result(n, node_matmul(n, c), AFTER_WEIGHTS);
}

/* Without a scale the result is in floats. */
Value *onnx_qlinear_gemm(const Node *n)
{
    Value *x = real_tensor(n, INPUT);
    Value *weights = real_operand(n, WEIGHTS, !node_int(n, "transB", 0));
    Value *bias = real_bias(n, n->in[AFTER_WEIGHTS]);
    if (bias)
        bias = folded(n->b, make_scaled_by(n->b, bias, node_float(n, "alpha", 1)));
    const Node gemm = WITH_OPERANDS(n, x, weights, bias);
    Value *product = onnx_gemm(&gemm);
    return n->in[AFTER_WEIGHTS + 1] ? quantized_result(n, product, AFTER_WEIGHTS + 1) : product;
}

Value *onnx_qlinear_unary(const Node *n)
{
    static const struct {
        NodeRule *rule;
        int variant;
    } plain[] = {
        [QLINEAR_AVERAGE_POOL] = {onnx_average_pool, 0},
        [QLINEAR_GLOBAL_AVERAGE_POOL] = {onnx_global_pool, TOSA_NONE},
        [QLINEAR_LEAKY_RELU] = {onnx_leaky_relu, 0},
        [QLINEAR_REDUCE_MEAN] = {onnx_reduce_mean, 0},
        [QLINEAR_SIGMOID] = {onnx_unary, TOSA_SIGMOID},
        [QLINEAR_SOFTMAX] = {onnx_softmax, SOFTMAX_PLAIN},
    };
    Node inner = WITH_OPERANDS(n, image_operand(n));
    Frame frame = *n->frame;
    frame.opset = node_int(n, "opset", frame.opset);
    inner.frame = &frame;
    inner.variant = plain[n->variant].variant;
    return image_result(n, plain[n->variant].rule(&inner), 3);
}

Value *onnx_qlinear_binary(const Node *n)
{
    Value *x = real_tensor(n, 0);
    return quantized_result(n, make_binary(n->b, (TosaCode)n->variant, x, real_tensor(n, 3)), 6);
}

Value *onnx_qlinear_concat(const Node *n)
{
    const int count = (n->op->operand_count - 2) / 3;
    if (!count || n->op->operand_count != 2 + 3 * count)
        node_fail(n, "needs a scale and a zero point for each of its parts");
    Value **parts = NEW_ARRAY(n->ctx, Value *, count);
    for (int i = 0; i < count; i++)
        parts[i] = real_tensor(n, 2 + 3 * i);
    const int axis = checked_axis(n->b, node_required_int(n, "axis"), parts[0]->type->rank);
    return quantized_result(n, make_concat(n->b, count, parts, axis), 0);
}

Value *onnx_qlinear_where(const Node *n)
{
    Value *then = real_tensor(n, 1);
    return quantized_result(n, make_select(n->b, n->in[0], then, real_tensor(n, 4)), 7);
}
