/* The rows of the quantized operators, and of those that ONNX Runtime's optimiser fuses. */
#include "passes/onnx/operators.h"
#include "passes/onnx/quantized_rules.h"

enum {
    REALS = TYPE_BIT(ONNX_FLOAT16) | TYPE_BIT(ONNX_BFLOAT16) | TYPE_BIT(ONNX_FLOAT),
    NIBBLES = TYPE_BIT(ONNX_INT4) | TYPE_BIT(ONNX_UINT4),
    STORED = BYTES | NIBBLES | FLOAT8 | TYPE_BIT(ONNX_INT2) | TYPE_BIT(ONNX_UINT2) |
             TYPE_BIT(ONNX_INT16) | TYPE_BIT(ONNX_UINT16) | TYPE_BIT(ONNX_INT32)
};

// clang-format off
#define MICROSOFT(name, ...) ROW("com.microsoft." name, __VA_ARGS__)
#define QLINEAR(name, attributes, which) \
    MICROSOFT(name, "TAtAt>T", BYTES, onnx_qlinear_unary, attributes, which)
#define ATTENDING "mask_filter_value num_heads scale unidirectional"
#define PACKED_ATTENDING ATTENDING " do_rotary past_present_share_buffer"

const OnnxOperator quantized_operators[] = {
    ROW("ConvInteger", "UUuu>I", BYTES, onnx_conv_integer, WINDOW " group"),
    ROW("DequantizeLinear", "TAt>A", STORED, onnx_dequantize, "axis block_size output_dtype"),
    ROW("DynamicQuantizeLinear", "T>AAA", TYPE_BIT(ONNX_FLOAT), onnx_dynamic_quantize),
    ROW("MatMulInteger", "UUuu>I", BYTES, onnx_matmul_integer),
    ROW("QLinearConv", "UAUUAUAUi>A", BYTES, onnx_qlinear_conv, WINDOW " group"),
    ROW("QLinearMatMul", "UAUUAUAU>A", BYTES | FLOAT8, onnx_qlinear_matmul),
    ROW("QuantizeLinear", "AAu>V", STORED, onnx_quantize,
        "axis block_size output_dtype precision saturate"),
    MICROSOFT("DequantizeLinear", "TAt>A", STORED, onnx_dequantize, "axis"),
    MICROSOFT("DynamicQuantizeLSTM", "AUUaiaaaAUAU>aaa", BYTES, onnx_quantized_lstm,
        "activation_alpha activation_beta activations clip direction hidden_size input_forget",
        RECURRENT_LSTM),
    MICROSOFT("DynamicQuantizeMatMul", "AUAua>A", BYTES, onnx_dynamic_quantize_matmul),
    MICROSOFT("GatherBlockQuantized", "TIAt>A", NIBBLES | TYPE_BIT(ONNX_UINT8),
        onnx_gather_block_quantized, "bits block_size gather_axis quantize_axis"),
    MICROSOFT("MatMulBnb4", "WAW>W", REALS, onnx_matmul_bnb4,
        "K N block_size quant_type training_mode transB"),
    MICROSOFT("MatMulIntegerToFloat", "UUAAuua>A", BYTES, onnx_matmul_integer_to_float),
    MICROSOFT("MatMulNBits", "WAWaiw>W", REALS, onnx_matmul_nbits,
        "K N accuracy_level bits block_size"),
    MICROSOFT("QAttention", "UUAAAiuua>Aa", BYTES, onnx_quantized_attention, PACKED_ATTENDING),
    MICROSOFT("QEmbedLayerNormalization", "IiUUuUUiAAaAAUUuUU>Ai", BYTES,
        onnx_quantized_embed_normalization, "epsilon"),
    MICROSOFT("QGemm", "UAUUAUiau>A", BYTES, onnx_qlinear_gemm, "alpha transA transB"),
    MICROSOFT("QLinearAdd", "TAtTAtAt>T", BYTES, onnx_qlinear_binary, NULL, TOSA_ADD),
    QLINEAR("QLinearAveragePool", WINDOW " ceil_mode channels_last count_include_pad",
        QLINEAR_AVERAGE_POOL),
    MICROSOFT("QLinearConcat", "ATA*>T", BYTES, onnx_qlinear_concat, "axis"),
    MICROSOFT("QLinearConv", "UAUUAUAUi>A", BYTES, onnx_qlinear_conv, WINDOW " channels_last group"),
    QLINEAR("QLinearGlobalAveragePool", "channels_last", QLINEAR_GLOBAL_AVERAGE_POOL),
    QLINEAR("QLinearLeakyRelu", "alpha", QLINEAR_LEAKY_RELU),
    MICROSOFT("QLinearMul", "TAtTAtAt>T", BYTES, onnx_qlinear_binary, NULL, TOSA_MUL),
    QLINEAR("QLinearReduceMean", "axes keepdims", QLINEAR_REDUCE_MEAN),
    QLINEAR("QLinearSigmoid", NULL, QLINEAR_SIGMOID),
    QLINEAR("QLinearSoftmax", "axis opset", QLINEAR_SOFTMAX),
    MICROSOFT("QLinearWhere", "BTATTATAT>T", BYTES, onnx_qlinear_where),
    MICROSOFT("QuantizeLinear", "AAu>V", STORED, onnx_quantize, "axis"),
    {0},
};

const OnnxOperator microsoft_operators[] = {
    ROW("SimplifiedLayerNormalization", "WU>A", FLOATS, onnx_rms_normalization,
        "axis epsilon stash_type"),
    MICROSOFT("Attention", "WWwiww>Ww", REALS, onnx_packed_attention,
        PACKED_ATTENDING " qkv_hidden_sizes rotary_embedding_dim"),
    MICROSOFT("BiasGelu", "WW>W", FLOATS, onnx_bias_gelu, NULL, GELU_EXACT),
    MICROSOFT("EmbedLayerNormalization", "IiWWwWWii>Wiw", REALS, onnx_embed_normalization,
        "epsilon mask_index_type"),
    MICROSOFT("FastGelu", "Ww>W", FLOATS, onnx_bias_gelu, NULL, GELU_BY_TANH),
    MICROSOFT("FusedConv", "WWww>W", FLOATS, onnx_fused_conv,
        WINDOW " activation activation_params group"),
    MICROSOFT("FusedGemm", "WWw>W", FLOATS, onnx_fused_gemm,
        "activation activation_alpha activation_beta activation_gamma alpha beta transA transB"),
    MICROSOFT("FusedMatMul", "WW>W", FLOATS, onnx_fused_matmul,
        "alpha transA transB transBatchA transBatchB"),
    MICROSOFT("Gelu", "W>W", FLOATS, onnx_bias_gelu, NULL, GELU_EXACT),
    MICROSOFT("MultiHeadAttention", "WWWwiwww>Www", REALS, onnx_multi_head_attention, ATTENDING),
    MICROSOFT("NhwcMaxPool", "T>T", BYTES, onnx_nhwc_max_pool, WINDOW " ceil_mode"),
    MICROSOFT("QuickGelu", "W>W", FLOATS, onnx_quick_gelu, "alpha"),
    MICROSOFT("SkipLayerNormalization", "WWWww>Waaw", REALS, onnx_skip_normalization, "epsilon",
        NORM_OF_LAYER),
    MICROSOFT("SkipSimplifiedLayerNormalization", "WWWw>Waaw", REALS, onnx_skip_normalization,
        "epsilon", NORM_OF_SQUARES),
    {0},
};
// clang-format on
