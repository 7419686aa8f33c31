/* Shape inference for one op, by the shape rule in its entry of the op table. */
#ifndef TOSA2C_TOSA_SHAPE_H
#define TOSA2C_TOSA_SHAPE_H

#include "ir/op.h"

/* The type that the operands and attributes imply for the op's results. It has the first
 * result's element type, and ignores that result's declared shape. Unknown extents are DYNAMIC.
 * An op without a shape rule, or whose operands do not fit, gives an unranked type. It reports
 * nothing, and the op need not have been verified. */
const Type *tosa_inferred_type(Context *ctx, const Op *op);

/* Of two compatible types, the type with every extent that either knows, and the element type of
 * `a`. */
const Type *type_meet(Context *ctx, const Type *a, const Type *b);

/* The type with only the extents on which both agree. */
const Type *type_join(Context *ctx, const Type *a, const Type *b);

/* The elements of a !tosa.shape operand, or NULL unless a constant defines it. */
const int64_t *tosa_shape_operand(Context *ctx, const Op *op, int index);

/* A window's kernel, stride or pad, as an array of integers. An adaptive pool has these as
 * operands, and gives NULL for one that is not constant. */
const Attr *tosa_window_attr(Context *ctx, const Op *op, const char *name);

/* If the op is one of the draft's operators on shapes and its result is known, replaces the
 * result's uses by a constant and returns that. The op stays, for the validator to see.
 * Otherwise returns NULL. It reports nothing. */
Value *tosa_fold_shape(Context *ctx, Op *op);

/* The tensor type that a tosa.variable declares, or NULL if its attributes are malformed. */
const Type *tosa_variable_type(Context *ctx, const Op *variable);

#endif
