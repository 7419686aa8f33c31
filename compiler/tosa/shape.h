/* Shape inference for one op, by the shape rule in its entry of the op table. */
#ifndef TOSA2C_TOSA_SHAPE_H
#define TOSA2C_TOSA_SHAPE_H

#include "ir/op.h"

/* The type that the operands and attributes give the op's results, with the element type of the
 * first result, whose declared shape plays no part. Unknown extents are DYNAMIC;
 * an op without a shape rule, or one whose operands do not fit, gives an unranked type. Never
 * reports, and the op need not have been verified. */
const Type *tosa_inferred_type(Context *ctx, const Op *op);

/* What either of two compatible types knows about the shape, with the element type of `a`. */
const Type *type_meet(Context *ctx, const Type *a, const Type *b);

/* What both know. */
const Type *type_join(Context *ctx, const Type *a, const Type *b);

/* The elements of a !tosa.shape operand, or NULL unless a constant defines it. */
const int64_t *tosa_shape_operand(Context *ctx, const Op *op, int index);

/* A window's kernel, stride or pad as ints. An adaptive pool has it as an operand, and NULL stands
 * for one that is no constant. */
const Attr *tosa_window_attr(Context *ctx, const Op *op, const char *name);

/* If the op is one of the draft's operators on shapes and its result is known, gives its users a
 * constant instead, and returns that. The op stays, for the validator to see. Else NULL; never
 * reports. */
Value *tosa_fold_shape(Context *ctx, Op *op);

/* The tensor type that a tosa.variable declares, or NULL if its attributes are malformed. */
const Type *tosa_variable_type(Context *ctx, const Op *variable);

#endif
