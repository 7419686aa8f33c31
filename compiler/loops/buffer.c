#include "loops/buffer.h"

#include "support/integer.h"

Value *build_buffer(const Builder *b, const Type *tensor)
{
    const Type *type =
        type_with_kind(b->ctx, type_with_elem(b->ctx, tensor, tensor->elem), TYPE_BUFFER);
    return op_result(op_create(b, &loop_ops[LOOP_BUFFER], 0, NULL, 1, &type));
}

int64_t buffer_alignment(const Target *target)
{
    return max64((int64_t)target->lanes * 4, target->is_microcontroller ? 8 : 16);
}

bool workspace_offset(const Op *func, const Value *buffer, int64_t *offset)
{
    if (!buffer->op && op_attr(func, "argument_offsets"))
        *offset = op_ints(func, "argument_offsets")[buffer->index];
    else if (loop_code(buffer->op) == LOOP_BUFFER && !op_attr(buffer->op, "name"))
        *offset = op_int(buffer->op, "offset");
    else
        return false;
    return true;
}
