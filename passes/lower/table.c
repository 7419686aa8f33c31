/* Which pass lowers each op, and how. A const_shape needs no row, since it is erased with its last
 * use. A yield is lowered with the op around it. */
#include "passes/lower/lowering.h"

// clang-format off
const Rule lowering_rules[TOSA_COUNT] = {
    /* Tensor operators */
    [TOSA_ARGMAX] = {SHARE_GENERIC, .lower = lower_argmax},
    [TOSA_AVG_POOL2D] = {SHARE_NAMED, .lower = lower_avg_pool2d},
    [TOSA_CONV2D] = {SHARE_NAMED, .lower = lower_convolution},
    [TOSA_CONV3D] = {SHARE_NAMED, .lower = lower_convolution},
    [TOSA_DEPTHWISE_CONV2D] = {SHARE_NAMED, .lower = lower_depthwise_conv2d},
    [TOSA_FFT2D] = {SHARE_GENERIC, .lower = lower_fft2d},
    [TOSA_MATMUL] = {SHARE_NAMED, .lower = lower_matmul},
    [TOSA_MAX_POOL2D] = {SHARE_NAMED, .lower = lower_max_pool2d},
    [TOSA_RFFT2D] = {SHARE_GENERIC, .lower = lower_rfft2d},
    [TOSA_TRANSPOSE_CONV2D] = {SHARE_NAMED, .lower = lower_transpose_conv2d},

    /* Activation functions */
    [TOSA_CLAMP] = {SHARE_GENERIC, .element = lower_clamp},
    [TOSA_ERF] = {SHARE_GENERIC, .element = lower_function, .prim = PRIM_ERF},
    [TOSA_SIGMOID] = {SHARE_GENERIC, .element = lower_sigmoid},
    [TOSA_TANH] = {SHARE_GENERIC, .element = lower_function, .prim = PRIM_TANH},

    /* Elementwise binary operators */
    [TOSA_ADD] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_ADD},
    [TOSA_ARITHMETIC_RIGHT_SHIFT] = {SHARE_GENERIC, .element = lower_arithmetic_right_shift},
    [TOSA_BITWISE_AND] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_AND},
    [TOSA_BITWISE_OR] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_OR},
    [TOSA_BITWISE_XOR] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_XOR},
    [TOSA_INTDIV] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_DIV},
    [TOSA_LOGICAL_AND] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_AND},
    [TOSA_LOGICAL_LEFT_SHIFT] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_SHL},
    [TOSA_LOGICAL_RIGHT_SHIFT] = {SHARE_GENERIC, .element = lower_logical_right_shift},
    [TOSA_LOGICAL_OR] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_OR},
    [TOSA_LOGICAL_XOR] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_XOR},
    [TOSA_MAXIMUM] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_MAX},
    [TOSA_MINIMUM] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_MIN},
    [TOSA_MUL] = {SHARE_GENERIC, .element = lower_mul},
    [TOSA_POW] = {SHARE_GENERIC, .element = lower_pow},
    [TOSA_SUB] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_SUB},
    [TOSA_TABLE] = {SHARE_GENERIC, .element = lower_table},

    /* Elementwise unary operators */
    [TOSA_ABS] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_ABS},
    [TOSA_BITWISE_NOT] = {SHARE_GENERIC, .element = lower_not},
    [TOSA_CEIL] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_CEIL},
    [TOSA_CLZ] = {SHARE_GENERIC, .element = lower_clz},
    [TOSA_COS] = {SHARE_GENERIC, .element = lower_function, .prim = PRIM_COS},
    [TOSA_EXP] = {SHARE_GENERIC, .element = lower_function, .prim = PRIM_EXP},
    [TOSA_FLOOR] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_FLOOR},
    [TOSA_LOG] = {SHARE_GENERIC, .element = lower_function, .prim = PRIM_LOG},
    [TOSA_LOGICAL_NOT] = {SHARE_GENERIC, .element = lower_not},
    [TOSA_NEGATE] = {SHARE_GENERIC, .element = lower_negate},
    [TOSA_RECIPROCAL] = {SHARE_GENERIC, .element = lower_reciprocal},
    [TOSA_RSQRT] = {SHARE_GENERIC, .element = lower_rsqrt},
    [TOSA_SIN] = {SHARE_GENERIC, .element = lower_function, .prim = PRIM_SIN},

    /* Elementwise ternary and comparison operators; a > b is b < a */
    [TOSA_SELECT] = {SHARE_GENERIC, .element = lower_select},
    [TOSA_EQUAL] = {SHARE_GENERIC, .element = lower_primitive, .prim = PRIM_EQ},
    [TOSA_GREATER] = {SHARE_GENERIC, .element = lower_comparison, .prim = PRIM_LT},
    [TOSA_GREATER_EQUAL] = {SHARE_GENERIC, .element = lower_comparison, .prim = PRIM_LE},

    /* Reduction operators */
    [TOSA_REDUCE_ALL] = {SHARE_GENERIC, .lower = lower_reduce, .prim = PRIM_MIN},
    [TOSA_REDUCE_ANY] = {SHARE_GENERIC, .lower = lower_reduce, .prim = PRIM_MAX},
    [TOSA_REDUCE_MAX] = {SHARE_GENERIC, .lower = lower_reduce, .prim = PRIM_MAX},
    [TOSA_REDUCE_MIN] = {SHARE_GENERIC, .lower = lower_reduce, .prim = PRIM_MIN},
    [TOSA_REDUCE_PRODUCT] = {SHARE_GENERIC, .lower = lower_reduce, .prim = PRIM_MUL},
    [TOSA_REDUCE_SUM] = {SHARE_GENERIC, .lower = lower_reduce, .prim = PRIM_ADD},

    /* Data layout */
    [TOSA_CONCAT] = {SHARE_DATA_MOVEMENT, .lower = lower_concat},
    [TOSA_PAD] = {SHARE_DATA_MOVEMENT, .lower = lower_pad},
    [TOSA_RESHAPE] = {SHARE_DATA_MOVEMENT, .lower = lower_view},
    [TOSA_REVERSE] = {SHARE_DATA_MOVEMENT | SHARE_GENERIC, .lower = lower_reverse},
    [TOSA_SLICE] = {SHARE_DATA_MOVEMENT, .lower = lower_slice},
    [TOSA_TILE] = {SHARE_DATA_MOVEMENT | SHARE_GENERIC, .lower = lower_tile},
    [TOSA_TRANSPOSE] = {SHARE_DATA_MOVEMENT | SHARE_NAMED, .lower = lower_transpose},

    /* Scatter, gather and image operators */
    [TOSA_GATHER] = {SHARE_GENERIC, .lower = lower_gather},
    [TOSA_SCATTER] = {SHARE_GENERIC, .lower = lower_scatter},
    [TOSA_RESIZE] = {SHARE_GENERIC, .lower = lower_resize},

    /* Type conversion */
    [TOSA_CAST] = {SHARE_GENERIC, .element = lower_cast},
    [TOSA_RESCALE] = {SHARE_GENERIC, .element = lower_rescale},
    [TOSA_APPLY_SCALE] = {SHARE_APPLY_SCALE | SHARE_GENERIC, .element = lower_apply_scale},

    /* Data nodes, custom operators, control flow and variables */
    [TOSA_CONST] = {SHARE_CONSTANTS, .lower = lower_const},
    [TOSA_IDENTITY] = {SHARE_DATA_MOVEMENT | SHARE_GENERIC, .lower = lower_view},
    [TOSA_CUSTOM] = {SHARE_CUSTOM, .lower = lower_custom},
    [TOSA_COND_IF] = {SHARE_CONTROL_FLOW, .lower = lower_cond_if},
    [TOSA_WHILE_LOOP] = {SHARE_CONTROL_FLOW, .lower = lower_while_loop},
    [TOSA_VARIABLE] = {SHARE_VARIABLES, .lower = lower_variable},
    [TOSA_VARIABLE_WRITE] = {SHARE_VARIABLES, .lower = lower_variable_write},
    [TOSA_VARIABLE_READ] = {SHARE_VARIABLES, .lower = lower_variable_read},
};
// clang-format on
