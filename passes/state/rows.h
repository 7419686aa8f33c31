/* A tensor as rows along one axis, such as time, and the ops that treat each row on its own. */
#ifndef TOSA2C_PASSES_STATE_ROWS_H
#define TOSA2C_PASSES_STATE_ROWS_H

#include "passes/frontend/layout.h"

enum { LOST_AXIS = -1 };

/* Follows an axis of an operand to the op's result. Row i of the result must need only row i of the
 * operand, and be made in the same way for every i. Otherwise it gives LOST_AXIS. */
int axis_through(const Op *op, int operand, int axis);

int axis_in_reshaped(const Type *from, const Type *to, int axis);

/* The reverse: the operand's axis that leads to this axis of the result. If there is none, all rows
 * of the result read the same elements of the operand. */
int axis_before(const Op *op, int operand, int axis);

/* The op again, on other operands, which give its result `rows` rows along `axis`. */
Value *redo_on_rows(const Builder *b, const Op *op, Value *const *operands, int axis, int64_t rows);

const Type *type_with_rows(Context *ctx, const Type *type, int axis, int64_t rows);

/* Unlike the front ends' builders, these keep a quantized type. */
Value *reshape_like(const Builder *b, Value *x, const Type *type);
Value *slice_rows(const Builder *b, Value *x, int axis, int64_t first, int64_t count);
Value *join_rows(const Builder *b, int count, Value *const *parts, int axis);

/* `places` is of i32. It has the rank of `x`, broadcasts over the axes before `axis`, and has
 * extents of 1 after it. */
Value *gather_rows(const Builder *b, Value *x, int axis, Value *places);
Value *scatter_rows(const Builder *b, Value *x, int axis, Value *places, Value *rows);

/* Reshapes a list of places to what those two take. */
Value *places_along(const Builder *b, Value *list, const Value *x, int axis);

#endif
