/* Quantized tensors as ONNX has them: integers or small floats, with a scale and a zero point for
 * the tensor, for each place along an axis, or for each block of such places. */
#ifndef TOSA2C_PASSES_ONNX_SCALING_H
#define TOSA2C_PASSES_ONNX_SCALING_H

#include "passes/onnx/node.h"

typedef struct {
    Value *scale;
    Value *zero_point; /* NULL for 0 */
    int64_t axis;      /* unless there is one scale */
    int64_t block;     /* 0 unless there are blocks */
} Scaling;

/* From the operand at `index`, and the one after it. */
Scaling operand_scaling(const Node *n, int index, int64_t axis);

/* The same numbers in a signed type of TOSA's, less the middle of their range if they are unsigned.
 * For a zero point that is left out, signed_zero() gives what 0 becomes. */
Value *as_signed(const Node *n, Value *x);
int64_t signed_zero(const Value *x);

/* To f32. In the second form `x` and the zero point may be of any two types. */
Value *dequantize_tensor(const Node *n, Value *x, Scaling scaling);
Value *scaled_numbers(const Node *n, Value *x, Scaling scaling);

/* From f32. The quotient is rounded to `precision`. */
Value *quantize_tensor(const Node *n, Value *real, Scaling scaling, DataType type, Elem precision);

/* Gives the function's ports the scales that the two above have seen them have. */
void describe_scales(Translation *t, Op *func);

#endif
