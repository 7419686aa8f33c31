/* The ops of the loop IR. */
#ifndef TOSA2C_LOOPS_OPS_H
#define TOSA2C_LOOPS_OPS_H

#include "ir/op.h"

typedef enum {
    LOOP_NONE,
    LOOP_GENERIC, /* see generic.h */
    LOOP_GROUP,   /* see group.h */
    LOOP_YIELD,
    LOOP_VIEW,     /* its operand's elements under another shape, as a tensor or as a buffer */
    LOOP_EMPTY,    /* a tensor whose elements are yet to be written */
    LOOP_VARIABLE, /* in the module: `sym_name`, `type` a tensor type, perhaps `initial_value` */
    LOOP_READ,     /* of the variable `name` */
    LOOP_WRITE,
    LOOP_CUSTOM, /* a call of the user's function; the attributes of tosa.custom */
    LOOP_BUFFER, /* see buffer.h */
    LOOP_KERNEL, /* see kernel.h */
    LOOP_COUNT
} LoopCode;

extern const OpDef loop_ops[LOOP_COUNT];

static inline LoopCode loop_code(const Op *op)
{
    return op && op->def->family & (FAMILY_GENERIC | FAMILY_BUFFER) ? (LoopCode)op->def->code
                                                                    : LOOP_NONE;
}

Value *build_view(const Builder *b, Value *value,
                  const Type *type); /* `value` if it has the type */
Value *build_empty(const Builder *b, const Type *type);

/* What a chain of views looks at. */
Value *view_source(Value *value);

#endif
