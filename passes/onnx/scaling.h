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

/* Converts to a signed type of TOSA's. Unsigned numbers are lowered by the middle of their range,
 * and signed_zero() gives what 0 becomes, which is the default zero point. */
Value *as_signed(const Node *n, Value *x);
int64_t signed_zero(const Value *x);

/* Both give (x - zero point) * scale in f32. dequantize_tensor() takes ONNX's own types.
 * scaled_numbers() takes numbers that are signed already, and their zero point may be of another
 * type. */
Value *dequantize_tensor(const Node *n, Value *x, Scaling scaling);
Value *scaled_numbers(const Node *n, Value *x, Scaling scaling);

/* From f32. The quotient is rounded to `precision`. */
Value *quantize_tensor(const Node *n, Value *real, Scaling scaling, DataType type, Elem precision);

/* Notes on the function's inputs and outputs the scales with which dequantize_tensor() and
 * quantize_tensor() have met them. */
void describe_scales(Translation *t, Op *func);

#endif
