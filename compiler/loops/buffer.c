#include "loops/buffer.h"

#include "ir/builtin.h"
#include "support/integer.h"

Value *build_buffer(const Builder *b, const Type *tensor)
{
    const Type *type =
        type_with_kind(b->ctx, type_with_elem(b->ctx, tensor, tensor->elem), TYPE_BUFFER);
    return op_result(op_create(b, &loop_ops[LOOP_BUFFER], 0, NULL, 1, &type));
}

int64_t buffer_alignment(const Target *target)
{
    return max64((int64_t)target->lanes * 4, target->least_alignment);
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

int pool_count(const Op *func)
{
    return op_attr(func, "pool_bytes") ? (int)op_attr(func, "pool_bytes")->count : 1;
}

int64_t pool_bytes(const Op *func, int pool)
{
    return op_attr(func, "pool_bytes") ? op_ints(func, "pool_bytes")[pool]
                                       : op_int(func, "workspace_bytes");
}

PoolOffset pool_offset(const Op *func, int64_t offset)
{
    int pool = 0;
    for (; pool + 1 < pool_count(func) && offset >= pool_bytes(func, pool); pool++)
        offset -= pool_bytes(func, pool);
    return (PoolOffset){pool, offset};
}

static bool is_count(const Attr *attr, int64_t most)
{
    return attr->kind == ATTR_SCALAR && !elem_is_float(attr->type->elem) && attr->scalar.i >= 0 &&
           attr->scalar.i <= most;
}

static bool has_buffer_signature(const Op *func)
{
    const Type *type = func_type(func);
    const Attr *input_count = op_attr(func, "input_count");
    bool has = input_count && is_count(input_count, type->input_count) && !type->result_count;
    for (int i = 0; i < type->input_count; i++)
        has &= type->inputs[i]->kind == TYPE_BUFFER && type->inputs[i]->elem != ELEM_NONE &&
               type_is_static(type->inputs[i]);
    return has;
}

static bool has_sound_pools(const Op *func)
{
    const Attr *pools = op_attr(func, "pool_bytes");
    if (!pools)
        return true;
    bool has = pools->kind == ATTR_INTS && pools->count > 0;
    int64_t total = 0;
    for (int i = 0; has && i < pools->count; i++) {
        has = pools->ints[i] >= 0;
        total = saturating_add(total, pools->ints[i]);
    }
    return has && total == op_int(func, "workspace_bytes");
}

static bool has_sound_plan(const Op *func)
{
    const int64_t most = INT64_MAX / 4;
    const Attr *workspace = op_attr(func, "workspace_bytes");
    const Attr *state = op_attr(op_parent(func), "tosa2c.state_bytes");
    const Attr *offsets = op_attr(func, "argument_offsets");
    bool has = (!workspace || is_count(workspace, most)) && (!state || is_count(state, most)) &&
               (!offsets ||
                (offsets->kind == ATTR_INTS && offsets->count == func_type(func)->input_count));
    for (int i = 0; has && offsets && i < offsets->count; i++)
        has = offsets->ints[i] >= 0 && offsets->ints[i] <= most;
    return has;
}

static bool is_stored(const Value *value)
{
    return value_static(value) || loop_code(value->op) == LOOP_BUFFER ||
           (!value->op && builtin_code(value->block->parent) == BUILTIN_FUNC);
}

static void require_stored_operands(Op *op, void *user)
{
    const bool takes_buffers =
        op->def->family == FAMILY_BUFFER || builtin_code(op) == BUILTIN_EXTRACT;
    for (int i = 0; takes_buffers && i < op->operand_count; i++)
        if (!is_stored(op_operand(op, i)))
            op_fatal(user, op, "operand #%d must be a buffer or a constant", i);
}

void require_bufferized(Context *ctx, const Op *func)
{
    if (!has_buffer_signature(func))
        op_fatal(ctx, func,
                 "must take only buffers and have an 'input_count', as bufferize leaves it");
    if (!has_sound_plan(func) || !has_sound_pools(func))
        op_fatal(ctx, func, "has sizes or offsets that plan-memory did not write");
    op_walk((Op *)func, require_stored_operands, ctx);
}
