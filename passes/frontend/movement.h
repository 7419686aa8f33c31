/* A choice is an op whose every result is one of its operands' elements, picked by its place or by
 * its size: a transpose, a gather or a maximum, say. A change of scale or type that keeps the order
 * of numbers gives the same result before a choice as after it. */
#ifndef TOSA2C_PASSES_FRONTEND_MOVEMENT_H
#define TOSA2C_PASSES_FRONTEND_MOVEMENT_H

#include "passes/frontend/build.h"

/* Whether the op is a choice that picks from this operand. The op may be NULL. */
bool chooses_from(const Op *op, int operand);
bool is_choice(const Op *op);

/* The same op with other operands, and a result of `elem`. It need not be a choice. */
Value *make_like(const Builder *b, const Op *op, Elem elem, Value *const *operands);

/* What a chain of reshapes starts from. */
Value *before_reshapes(Value *x);

#endif
