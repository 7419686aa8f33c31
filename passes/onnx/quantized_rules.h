/* The rules of the quantized operators, and of the others of ONNX Runtime's own domain. */
#ifndef TOSA2C_PASSES_ONNX_QUANTIZED_RULES_H
#define TOSA2C_PASSES_ONNX_QUANTIZED_RULES_H

#include "passes/onnx/rules.h"
#include "passes/onnx/scaling.h"

/* The node as another rule sees it, with other operands. */
Node with_operands(const Node *n, int count, Value *const *operands);
#define WITH_OPERANDS(n, ...)                                                                      \
    with_operands(n, COUNT_OF(((Value *[]){__VA_ARGS__})), (Value *[]){__VA_ARGS__})

/* fused.c */
NodeRule onnx_fused_conv, onnx_fused_gemm, onnx_fused_matmul, onnx_bias_gelu, onnx_quick_gelu,
    onnx_skip_normalization, onnx_nhwc_max_pool;
enum { GELU_EXACT, GELU_BY_TANH };
enum { NORM_OF_LAYER, NORM_OF_SQUARES };

/* fused_attention.c */
NodeRule onnx_packed_attention, onnx_quantized_attention, onnx_multi_head_attention,
    onnx_embed_normalization, onnx_quantized_embed_normalization;

/* integer_products.c */
NodeRule onnx_dynamic_quantize, onnx_matmul_integer, onnx_conv_integer,
    onnx_matmul_integer_to_float, onnx_dynamic_quantize_matmul;
/* In f32, summed in integers. */
Value *scaled_product(const Node *n, Value *x, Scaling of_x, Value *y, Scaling of_y);

/* packed_weights.c */
NodeRule onnx_matmul_nbits, onnx_matmul_bnb4, onnx_gather_block_quantized, onnx_quantized_lstm;

/* qlinear.c */
NodeRule onnx_quantize, onnx_dequantize, onnx_qlinear_conv, onnx_qlinear_matmul, onnx_qlinear_gemm,
    onnx_qlinear_unary, onnx_qlinear_binary, onnx_qlinear_concat, onnx_qlinear_where;
enum {
    QLINEAR_AVERAGE_POOL,
    QLINEAR_GLOBAL_AVERAGE_POOL,
    QLINEAR_LEAKY_RELU,
    QLINEAR_REDUCE_MEAN,
    QLINEAR_SIGMOID,
    QLINEAR_SOFTMAX
};

#endif
