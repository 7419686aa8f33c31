/* The rules that the table of operators names, and what some of them share. */
#ifndef TOSA2C_PASSES_ONNX_RULES_H
#define TOSA2C_PASSES_ONNX_RULES_H

#include "passes/frontend/reduce.h"
#include "passes/onnx/windows.h"

/* activations.c */
NodeRule onnx_unary, onnx_function, onnx_sign, onnx_is_inf, onnx_relu, onnx_leaky_relu, onnx_prelu,
    onnx_elu, onnx_selu, onnx_celu, onnx_thresholded_relu, onnx_hard_sigmoid, onnx_shrink,
    onnx_gelu, onnx_swish, onnx_clip, onnx_dropout;
enum {
    FUNCTION_ACOS,
    FUNCTION_ACOSH,
    FUNCTION_ASIN,
    FUNCTION_ASINH,
    FUNCTION_ATAN,
    FUNCTION_ATANH,
    FUNCTION_COSH,
    FUNCTION_EXPM1,
    FUNCTION_HARD_SWISH,
    FUNCTION_IS_NAN,
    FUNCTION_LOG1P,
    FUNCTION_MISH,
    FUNCTION_ROUND,
    FUNCTION_SINH,
    FUNCTION_SOFTPLUS,
    FUNCTION_SOFTSIGN,
    FUNCTION_SQRT,
    FUNCTION_TAN
};

/* arithmetic.c */
NodeRule onnx_combine, onnx_mean, onnx_less, onnx_divide, onnx_mod, onnx_pow, onnx_bit_shift,
    onnx_where;

/* contractions.c */
NodeRule onnx_conv, onnx_conv_transpose, onnx_matmul, onnx_gemm;

/* conversions.c */
NodeRule onnx_constant, onnx_identity, onnx_cast, onnx_cast_like;
Value *tensor_in_attribute(const Node *n, const char *name); /* which must be present */

/* indexing.c */
NodeRule onnx_gather, onnx_gather_elements, onnx_scatter_elements, onnx_gather_nd, onnx_scatter_nd,
    onnx_one_hot, onnx_reverse_sequence, onnx_tensor_scatter;
/* Of [batch, step, ...], each up to its own length. */
Value *reversed_sequences(const Builder *b, Value *x, Value *lengths);

/* layout.c */
NodeRule onnx_transpose, onnx_concat, onnx_split, onnx_slice, onnx_tile, onnx_pad,
    onnx_center_crop_pad, onnx_depth_to_space, onnx_space_to_depth;
/* Cuts the first operand into all of these sizes. */
void split_into(const Node *n, int axis, Ints sizes, Value **parts);
Ints equal_parts(const Node *n, int64_t extent, int64_t size, int64_t count); /* but the last */

/* normalization.c */
NodeRule onnx_batch_normalization, onnx_instance_normalization, onnx_group_normalization,
    onnx_layer_normalization, onnx_rms_normalization, onnx_mean_variance_normalization,
    onnx_lp_normalization, onnx_lrn;

/* pools.c */
NodeRule onnx_max_pool, onnx_average_pool, onnx_lp_pool, onnx_global_pool, onnx_global_lp_pool;

/* reductions.c */
NodeRule onnx_reduce, onnx_reduce_extreme, onnx_reduce_mean, onnx_reduce_l1, onnx_reduce_sum_square,
    onnx_reduce_l2, onnx_reduce_log_sum, onnx_reduce_log_sum_exp, onnx_arg_extreme, onnx_softmax,
    onnx_cumulate, onnx_log_cum_sum_exp, onnx_top_k;
enum { SOFTMAX_PLAIN, SOFTMAX_LOG, SOFTMAX_HARD };

/* shapes.c */
NodeRule onnx_shape, onnx_size, onnx_reshape, onnx_flatten, onnx_squeeze, onnx_unsqueeze,
    onnx_expand, onnx_constant_of_shape, onnx_range, onnx_eye_like, onnx_trilu;
Value *as_matrix(const Builder *b, Value *x, int axis); /* whose columns start at that axis */

#endif
