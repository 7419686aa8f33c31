/* The rules of canonicalize. Each keeps the specification's result for every input that meets the
 * REQUIREs, so none rests on an identity of real numbers. */
#ifndef TOSA2C_PASSES_TOSA_RULES_H
#define TOSA2C_PASSES_TOSA_RULES_H

#include "tosa/build.h"

/* A rule sees an op with one result, and builds before it. It returns NULL having changed nothing,
 * the op's own result if it changed the op in place, or a replacement of the result's type. */
Value *simplify_arithmetic(const Builder *b, Op *op);
Value *simplify_layout(const Builder *b, Op *op);
Value *simplify_contraction(const Builder *b, Op *op);

/* Gives `value` if it has the type of the op's result, and else NULL. */
static inline Value *if_same_type(const Op *op, Value *value)
{
    return value->type == op_result(op)->type ? value : NULL;
}

/* The op that defines an operand, if it is of that kind. */
static inline Op *producer(const Op *op, int operand, TosaCode code)
{
    Op *defining = op_operand(op, operand)->op;
    return tosa_code(defining) == code ? defining : NULL;
}

/* As producer(), but only if `op` is its one user, so that merging the two removes it. */
static inline Op *sole_producer(const Op *op, int operand, TosaCode code)
{
    return value_has_one_use(op_operand(op, operand)) ? producer(op, operand, code) : NULL;
}

static inline Value *with_operand(Op *op, int operand, Value *value)
{
    op_set_operand(op, operand, value);
    return op_result(op);
}

#endif
