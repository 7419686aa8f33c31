/* The table of the operators that onnx-to-tosa lowers. docs/onnx.md is made from it. */
#ifndef TOSA2C_PASSES_ONNX_OPERATORS_H
#define TOSA2C_PASSES_ONNX_OPERATORS_H

#include "passes/onnx/node.h"

/* A bit for each DataType. */
#define TYPE_BIT(type) (1 << (type))

enum {
    BOOL = TYPE_BIT(ONNX_BOOL),
    BYTES = TYPE_BIT(ONNX_INT8) | TYPE_BIT(ONNX_UINT8),
    INTEGERS = BYTES | TYPE_BIT(ONNX_INT16) | TYPE_BIT(ONNX_UINT16) | TYPE_BIT(ONNX_INT32) |
               TYPE_BIT(ONNX_UINT32) | TYPE_BIT(ONNX_INT64),
    FLOATS = TYPE_BIT(ONNX_FLOAT16) | TYPE_BIT(ONNX_BFLOAT16) | TYPE_BIT(ONNX_FLOAT) |
             TYPE_BIT(ONNX_DOUBLE),
    FLOAT8 = TYPE_BIT(ONNX_FLOAT8E4M3FN) | TYPE_BIT(ONNX_FLOAT8E5M2),
    NUMBERS = INTEGERS | FLOATS,
    DATA = NUMBERS | BOOL | FLOAT8 | TYPE_BIT(ONNX_INT4)
};

/* A signature has a letter for each operand, then '>' and one for each result. A small letter is
 * optional, and '*' stands for any number more like the one before.
 *
 *     T  of one type, which is among `types`        I  int32 or int64
 *     U  of any type that is among `types`          B  bool
 *     A  a tensor of any type that has an Elem      S  a sequence
 *     V  any value
 *     W  as T, but the rule sees it in f32 for a smaller float, and in a signed integer of at least
 *        32 bits; such a result is converted back, so it is rounded once
 *
 * An attribute that a row does not list is refused, since it would change the result. */
typedef struct {
    const char *name; /* as onnx_operator_name() gives it */
    const char *signature;
    unsigned types;
    NodeRule *rule;
    const char *attributes; /* with spaces between them; may be NULL */
    int variant;
} OnnxOperator;

// clang-format off
#define ROW(row_name, ...) {.name = (row_name), __VA_ARGS__}
// clang-format on
#define WINDOW "auto_pad dilations kernel_shape pads strides"

extern const OnnxOperator quantized_operators[], microsoft_operators[];

/* Each list ends with a NULL name, and the lists with NULL. */
extern const OnnxOperator *const onnx_operator_lists[];

/* NULL if the op has no row. */
const OnnxOperator *find_row(Translation *translation, const Op *op);

/* Reports every operator of the module that has no row. */
_Noreturn void refuse_missing_rows(Translation *translation);

/* Does the same if such an operator is sure to be lowered. One inside an If may lie in a branch
 * that is never taken. */
void require_rows(Translation *translation);

/* Checks the node against its row, applies the rule and fills in the results. */
void apply_onnx_row(const Node *n, const OnnxOperator *row);

#endif
