"""The numbers that TensorFlow Lite's schema gives to types, operators and options."""

import numpy as np

# A tensor's type: its code, and the NumPy type of one element.
TYPES = {
    "f32": (0, np.float32),
    "f16": (1, np.float16),
    "i32": (2, np.int32),
    "u8": (3, np.uint8),
    "i64": (4, np.int64),
    "bool": (6, np.bool_),
    "i16": (7, np.int16),
    "c64": (8, np.complex64),
    "i8": (9, np.int8),
    "resource": (13, None),
    "u32": (15, np.uint32),
    "i4": (17, np.int8),
}

# In the order of their codes.
_OPERATORS = """
ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE
EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D
LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6
RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL
CUSTOM EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND
SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE
BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST
PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN
TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW
ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK
REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR
LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS
WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE
NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL
PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS
HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE
READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM
MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX
UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT
"""
OPERATORS = {name: code for code, name in enumerate(_OPERATORS.split())}

# The operators that share a table of options: its place in the union, and its fields in order.
_OPTIONS = {
    "CONV_2D": (1, "padding stride_w stride_h activation dilation_w_factor dilation_h_factor"),
    "DEPTHWISE_CONV_2D": (
        2,
        "padding stride_w stride_h depth_multiplier activation dilation_w_factor dilation_h_factor",
    ),
    "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D": (
        5,
        "padding stride_w stride_h filter_width filter_height activation",
    ),
    "SVDF": (6, "rank activation"),
    "FULLY_CONNECTED": (8, "activation weights_format keep_num_dims"),
    "SOFTMAX": (9, "beta"),
    "CONCATENATION": (10, "axis activation"),
    "ADD": (11, "activation pot_scale_int16"),
    "L2_NORMALIZATION": (12, "activation"),
    "LOCAL_RESPONSE_NORMALIZATION": (13, "radius bias alpha beta"),
    "RESIZE_BILINEAR": (15, "new_height new_width align_corners half_pixel_centers"),
    "RESHAPE": (17, "new_shape"),
    "SPACE_TO_DEPTH": (19, "block_size"),
    "MUL": (21, "activation"),
    "GATHER": (23, "axis batch_dims"),
    "MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ALL REDUCE_ANY": (27, "keep_dims"),
    "SUB": (28, "activation pot_scale_int16"),
    "DIV": (29, "activation"),
    "SQUEEZE": (30, "squeeze_dims"),
    "STRIDED_SLICE": (
        32,
        "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask offset",
    ),
    "SPLIT": (35, "num_splits"),
    "ARG_MAX": (40, "output_type"),
    "TRANSPOSE_CONV": (49, "padding stride_w stride_h activation"),
    "SHAPE": (55, "out_type"),
    "ARG_MIN": (57, "output_type"),
    "FAKE_QUANT": (58, "min max num_bits narrow_range"),
    "PACK": (59, "values_count axis"),
    "ONE_HOT": (61, "axis"),
    "UNPACK": (64, "num axis"),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (71, "activation cell_clip proj_clip time_major"),
    "RESIZE_NEAREST_NEIGHBOR": (74, "align_corners half_pixel_centers"),
    "LEAKY_RELU": (75, "alpha"),
    "MIRROR_PAD": (77, "mode"),
    "SPLIT_V": (79, "num_splits"),
    "REVERSE_SEQUENCE": (87, "seq_dim batch_dim"),
    "IF": (92, "then_subgraph_index else_subgraph_index"),
    "WHILE": (93, "cond_subgraph_index body_subgraph_index"),
    "DEPTH_TO_SPACE": (94, "block_size"),
    "BATCH_MATMUL": (101, "adj_x adj_y"),
    "CUMSUM": (102, "exclusive reverse"),
    "CALL_ONCE": (103, "init_subgraph_index"),
    "CONV_3D": (106, "padding stride_d stride_w stride_h activation"),
    "VAR_HANDLE": (111, "container shared_name"),
    "GELU": (116, "approximate"),
}
OPTIONS = {
    name: (place, fields.split())
    for names, (place, fields) in _OPTIONS.items()
    for name in names.split()
}

# The words that an option of an enumerated type takes.
ENUMERATORS = {
    "SAME": 0,
    "VALID": 1,
    "NONE": 0,
    "RELU": 1,
    "RELU_N1_TO_1": 2,
    "RELU6": 3,
    "TANH": 4,
    "SIGN_BIT": 5,
    "REFLECT": 0,
    "SYMMETRIC": 1,
    **{name: code for name, (code, _) in TYPES.items()},
}
