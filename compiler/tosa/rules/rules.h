/* The rules that the op table names. Each follows the ERROR_IFs and level checks of its operator in
 * the specification, and gives the shape of the results. */
#ifndef TOSA2C_TOSA_RULES_RULES_H
#define TOSA2C_TOSA_RULES_RULES_H

#include "tosa/rules/check.h"

/* tensor.c */
void avg_pool_rule(Check *c);
void conv_rule(Check *c);
void depthwise_rule(Check *c);
void fft_rule(Check *c);
void pool_rule(Check *c);
void rfft_rule(Check *c);
void transpose_conv_rule(Check *c);

/* matmul.c */
void matmul_rule(Check *c);

/* elementwise.c */
void apply_scale_rule(Check *c);
void broadcast_rule(Check *c);
void cast_rule(Check *c);
void clamp_rule(Check *c);
void comparison_rule(Check *c);
void identity_rule(Check *c);
void mul_rule(Check *c);
void negate_rule(Check *c);
void rescale_rule(Check *c);
void same_shape_rule(Check *c);
void table_rule(Check *c);
void trigonometric_rule(Check *c);

/* layout.c */
void argmax_rule(Check *c);
void concat_rule(Check *c);
void pad_rule(Check *c);
void reduction_rule(Check *c);
void reshape_rule(Check *c);
void reverse_rule(Check *c);
void slice_rule(Check *c);
void tile_rule(Check *c);
void transpose_rule(Check *c);

/* sampling.c */
void gather_rule(Check *c);
void resize_rule(Check *c);
void row_gather_rule(Check *c);
void scatter_rule(Check *c);

/* shapes.c */
void assert_equal_shape_rule(Check *c);
void concat_shape_rule(Check *c);
void dim_rule(Check *c);
void shape_arithmetic_rule(Check *c);
void slice_shape_rule(Check *c);

/* graph.c */
void cond_if_rule(Check *c);
void const_rule(Check *c);
void const_shape_rule(Check *c);
void custom_rule(Check *c);
void variable_rule(Check *c);
void while_loop_rule(Check *c);

#endif
