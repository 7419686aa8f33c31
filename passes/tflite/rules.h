/* The rules of tfl-to-tosa, by the files that hold them. A `variant` is a TosaCode, unless an
 * enumeration here says otherwise. */
#ifndef TOSA2C_PASSES_TFLITE_RULES_H
#define TOSA2C_PASSES_TFLITE_RULES_H

#include "passes/tflite/layer.h"

/* activations.c */
enum { CLAMP_RELU, CLAMP_RELU6, CLAMP_N1_TO_1, CLAMP_0_TO_1 };
LayerRule tfl_unary, tfl_relu, tfl_leaky_relu, tfl_prelu, tfl_elu, tfl_gelu, tfl_hard_swish;
LayerRule tfl_round, tfl_sign, tfl_sqrt, tfl_square;

/* quantized_activations.c */
LayerRule tfl_quantized_function, tfl_quantized_relu, tfl_quantized_leaky_relu, tfl_quantized_prelu;
LayerRule tfl_quantized_abs, tfl_quantized_rsqrt, tfl_quantized_sigmoid, tfl_quantized_hard_swish;

/* arithmetic.c; a comparison's variant may hold these too */
enum { COMPARE_SWAPPED = 1 << 8, COMPARE_NEGATED = 1 << 9 };
LayerRule tfl_binary, tfl_divide, tfl_floor_div, tfl_floor_mod, tfl_squared_difference, tfl_add_n;
LayerRule tfl_compare, tfl_select, tfl_select_v2, tfl_atan2;
Value *compare_as_variant(const Layer *l, Value *x, Value *y);

/* quantized_arithmetic.c */
LayerRule tfl_quantized_add, tfl_quantized_mul, tfl_quantized_divide, tfl_quantized_compare;
LayerRule tfl_quantized_squared_difference, tfl_quantized_add_n, tfl_quantized_cumsum;

/* conversions.c */
LayerRule tfl_cast, tfl_quantize, tfl_dequantize, tfl_fake_quant, tfl_through_floats;

/* normalization.c */
LayerRule tfl_softmax, tfl_log_softmax, tfl_l2_normalization, tfl_local_response_normalization;
LayerRule tfl_quantized_softmax, tfl_quantized_log_softmax, tfl_quantized_l2_normalization;

/* contractions.c */
LayerRule tfl_conv_2d, tfl_conv_3d, tfl_depthwise_conv_2d, tfl_transpose_conv;
LayerRule tfl_fully_connected, tfl_batch_matmul, tfl_pool, tfl_l2_pool;

/* reductions.c */
LayerRule tfl_reduce, tfl_mean, tfl_quantized_sum, tfl_quantized_mean, tfl_quantized_extreme;
LayerRule tfl_arg_max, tfl_arg_min, tfl_cumsum;

/* shapes.c */
LayerRule tfl_identity, tfl_reshape, tfl_squeeze, tfl_expand_dims, tfl_shape, tfl_rank;
LayerRule tfl_broadcast_args, tfl_broadcast_to, tfl_fill, tfl_zeros_like, tfl_range;

/* layout.c */
LayerRule tfl_transpose, tfl_reverse, tfl_tile, tfl_pad, tfl_mirror_pad;
LayerRule tfl_concatenation, tfl_pack, tfl_unpack, tfl_split, tfl_split_v;
LayerRule tfl_space_to_depth, tfl_depth_to_space, tfl_space_to_batch, tfl_batch_to_space;

/* slices.c */
LayerRule tfl_slice, tfl_strided_slice, tfl_dynamic_update_slice;
LayerRule lower_list_update; /* of a concatenation; NULL if it is none */

/* indexing.c */
LayerRule tfl_gather, tfl_gather_nd, tfl_embedding_lookup, tfl_one_hot, tfl_scatter_nd;
LayerRule tfl_sparse_to_dense, tfl_reverse_sequence, tfl_matrix_diag, tfl_matrix_set_diag;

/* resize.c */
LayerRule tfl_resize_bilinear, tfl_resize_nearest;

/* lstm.c, svdf.c and circular_buffer.c */
LayerRule tfl_lstm, tfl_svdf, tfl_quantized_svdf, tfl_circular_buffer;

/* state.c */
LayerRule tfl_variable_tensor, tfl_var_handle, tfl_read_variable, tfl_assign_variable;
LayerRule tfl_call_once;

/* control_flow.c */
LayerRule tfl_if, tfl_while;

/* selection.c and detection.c */
LayerRule tfl_top_k, tfl_suppression, tfl_detection;

/* fourier.c */
enum { PART_REAL, PART_IMAGINARY };
LayerRule tfl_rfft2d, tfl_complex_part, tfl_complex_abs;

/* calls.c */
LayerRule tfl_custom, tfl_composite;

#endif
