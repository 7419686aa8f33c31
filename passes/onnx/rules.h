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
bool needs_exact_quotient(const Node *n); /* whether its last bit could show */

/* attention.c */
NodeRule onnx_attention, onnx_rotary_embedding;
/* From [batch, step, head * feature] to [batch, step, head, feature]. */
Value *split_heads(const Node *n, Value *x, int64_t heads);
/* From [batch, head, step, feature] to [batch, step, head * feature]. */
Value *join_heads(const Builder *b, Value *x);

/* contractions.c */
NodeRule onnx_conv, onnx_conv_transpose, onnx_matmul, onnx_gemm, onnx_grouped_matmul;
/* NumPy's matmul, in which either operand may be a vector. */
Value *node_matmul(const Node *n, Contraction c);

/* control_flow.c */
NodeRule onnx_if, onnx_loop, onnx_scan;

/* conversions.c */
NodeRule onnx_constant, onnx_identity, onnx_cast, onnx_cast_like, onnx_bit_cast;
Value *tensor_in_attribute(const Node *n, const char *name); /* which must be present */
/* Clamps to the range of `elem`, a float of 8 bits, unless the attribute `saturate` is 0. */
Value *saturated_for_float8(const Node *n, Value *x, Elem elem);

/* determinant.c */
NodeRule onnx_det;

/* einsum.c */
NodeRule onnx_einsum;

/* filtering.c */
NodeRule onnx_non_zero, onnx_compress, onnx_sized_by_data;

/* indexing.c */
NodeRule onnx_gather, onnx_gather_elements, onnx_scatter_elements, onnx_gather_nd, onnx_scatter_nd,
    onnx_one_hot, onnx_reverse_sequence, onnx_tensor_scatter;
/* Gives the indices as i32, counted from the start. One that is known to be out of range is an
 * error. */
Value *indices_along(const Node *n, Value *indices, int64_t extent);

/* layout.c */
NodeRule onnx_transpose, onnx_concat, onnx_split, onnx_tile, onnx_pad, onnx_center_crop_pad,
    onnx_depth_to_space, onnx_space_to_depth;
/* Cuts the first operand into all of these sizes. */
void split_into(const Node *n, int axis, Ints sizes, Value **parts);
/* `count` parts of `size`, of which the last may be shorter. */
Ints equal_parts(const Node *n, int64_t extent, int64_t size, int64_t count);

/* linear_attention.c */
NodeRule onnx_causal_conv_with_state, onnx_linear_attention;

/* losses.c */
NodeRule onnx_negative_log_likelihood_loss, onnx_softmax_cross_entropy_loss;

/* normalization.c */
NodeRule onnx_batch_normalization, onnx_instance_normalization, onnx_group_normalization,
    onnx_layer_normalization, onnx_rms_normalization, onnx_mean_variance_normalization,
    onnx_lp_normalization, onnx_lrn;

/* packing.c */
NodeRule onnx_pack, onnx_unpack;

/* pools.c */
NodeRule onnx_max_pool, onnx_average_pool, onnx_lp_pool, onnx_global_pool, onnx_global_lp_pool,
    onnx_max_roi_pool;

/* recurrent.c */
NodeRule onnx_recurrent;
enum { RECURRENT_PLAIN, RECURRENT_GRU, RECURRENT_LSTM };
/* Turns an LSTM's quantized weights into floats. `which` is 0 for those of the input and 1 for the
 * recurrent ones. Their rows have been through in_lstm_order(). */
typedef Value *LstmDecoder(const Node *n, int which, int direction, Value *weights);
Value *recurrent_layer(const Node *n, LstmDecoder *decode); /* which may be NULL */
/* Reorders the gates along the first axis, from ONNX's order to that of `Gate`. */
Value *in_lstm_order(const Builder *b, Value *x);

/* reductions.c */
NodeRule onnx_reduce, onnx_reduce_extreme, onnx_reduce_mean, onnx_reduce_l1, onnx_reduce_sum_square,
    onnx_reduce_l2, onnx_reduce_log_sum, onnx_reduce_log_sum_exp, onnx_log, onnx_arg_extreme,
    onnx_cumulate, onnx_log_cum_sum_exp, onnx_top_k;

/* resize.c */
NodeRule onnx_resize;
enum { RESIZE_UPSAMPLE = 1 };

/* sampling.c */
NodeRule onnx_grid_sample, onnx_affine_grid, onnx_roi_align, onnx_deform_conv;

/* sequences.c */
NodeRule onnx_sequence_empty, onnx_sequence_construct, onnx_sequence_length, onnx_sequence_at,
    onnx_sequence_insert, onnx_sequence_erase, onnx_concat_from_sequence, onnx_split_to_sequence,
    onnx_sequence_map, onnx_optional, onnx_optional_has_element, onnx_optional_get_element;

/* shapes.c */
NodeRule onnx_shape, onnx_size, onnx_reshape, onnx_flatten, onnx_squeeze, onnx_unsqueeze,
    onnx_expand, onnx_constant_of_shape, onnx_range, onnx_eye_like, onnx_trilu;
Value *as_matrix(const Builder *b, Value *x, int axis); /* whose columns start at that axis */

/* signal.c */
NodeRule onnx_dft, onnx_stft, onnx_window, onnx_mel_weight_matrix;
enum { WINDOW_HANN, WINDOW_HAMMING, WINDOW_BLACKMAN };

/* slice.c */
NodeRule onnx_slice;

/* softmax.c */
NodeRule onnx_softmax;
enum { SOFTMAX_PLAIN, SOFTMAX_LOG, SOFTMAX_HARD };

/* unpooling.c */
NodeRule onnx_max_unpool, onnx_col2im;

#endif
