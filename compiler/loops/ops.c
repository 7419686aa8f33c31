#include "loops/ops.h"

#include "loops/syntax.h"

#define LOOP(op_code, op_name, op_family, op_traits)                                               \
    [op_code] = {.name = op_name,                                                                  \
                 .family = op_family,                                                              \
                 .code = op_code,                                                                  \
                 .traits = op_traits,                                                              \
                 .verify = loop_verify,                                                            \
                 .print = loop_print}

const OpDef loop_ops[LOOP_COUNT] = {
    LOOP(LOOP_GENERIC, "loop.generic", FAMILY_GENERIC, TRAIT_PURE),
    LOOP(LOOP_GROUP, "loop.group", FAMILY_GENERIC, TRAIT_PURE),
    LOOP(LOOP_YIELD, "loop.yield", FAMILY_GENERIC, TRAIT_TERMINATOR),
    LOOP(LOOP_VIEW, "loop.view", FAMILY_GENERIC, TRAIT_PURE),
    LOOP(LOOP_EMPTY, "loop.empty", FAMILY_GENERIC, TRAIT_PURE),
    LOOP(LOOP_VARIABLE, "loop.variable", FAMILY_BUFFER, 0),
    LOOP(LOOP_READ, "loop.read", FAMILY_GENERIC, 0),
    LOOP(LOOP_WRITE, "loop.write", FAMILY_GENERIC, 0),
    LOOP(LOOP_CUSTOM, "loop.custom", FAMILY_BUFFER, 0),
    LOOP(LOOP_BUFFER, "loop.buffer", FAMILY_BUFFER, TRAIT_PURE),
    LOOP(LOOP_KERNEL, "loop.kernel", FAMILY_BUFFER, 0),
};

Value *build_view(const Builder *b, Value *value, const Type *type)
{
    value = value->type == type ? value : view_source(value);
    if (value->type == type)
        return value;
    return op_result(op_create(b, &loop_ops[LOOP_VIEW], 1, &value, 1, &type));
}

Value *build_empty(const Builder *b, const Type *type)
{
    return op_result(op_create(b, &loop_ops[LOOP_EMPTY], 0, NULL, 1, &type));
}

Value *view_source(Value *value)
{
    while (loop_code(value->op) == LOOP_VIEW)
        value = op_operand(value->op, 0);
    return value;
}
