/* Ops that only choose among their operands' elements, by place or by size. A change of scale or of
 * type that keeps the order of numbers can be made before or after them alike. */
#ifndef TOSA2C_PASSES_FRONTEND_MOVEMENT_H
#define TOSA2C_PASSES_FRONTEND_MOVEMENT_H

#include "passes/frontend/build.h"

/* Whether the op, which may be NULL, is one of them, and chooses from this operand. */
bool chooses_from(const Op *op, int operand);
bool is_choice(const Op *op);

/* The same op with other operands, and a result of `elem`. It need not be a choice. */
Value *make_like(const Builder *b, const Op *op, Elem elem, Value *const *operands);

/* What a chain of reshapes starts from. */
Value *before_reshapes(Value *x);

#endif
