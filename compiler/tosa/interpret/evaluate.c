/* Evaluates one op. It finds the op's function, keeps a splat a splat where it can, and
 * broadcasts the operands of elementwise ops. */
#include <string.h>

#include "ir/collector.h"
#include "ir/unseal.h"
#include "support/integer.h"
#include "tosa/interpret.h"
#include "tosa/interpret/evaluation.h"

static const Operator *const chapters[] = {
    pool_operators,   contraction_operators, fft_operators,        activation_operators,
    binary_operators, unary_operators,       comparison_operators, reduction_operators,
    layout_operators, image_operators,       conversion_operators};

static const Operator *find_operator(const Op *op)
{
    for (int c = 0; c < COUNT_OF(chapters); c++) {
        const Operator *entry = &chapters[c][tosa_code(op)];
        if (entry->real || entry->element || entry->tensor)
            return entry;
    }
    return NULL;
}

static bool is_known(const Type *type)
{
    return type->elem != ELEM_NONE && type_is_static(type) && type_bytes(type) < INT64_MAX;
}

bool can_evaluate(const Op *op)
{
    const Operator *entry = find_operator(op);
    if (!entry)
        return false;
    for (int i = 0; i < op->operand_count; i++) {
        const Value *operand = op_operand(op, i);
        if (!is_known(operand->type))
            return false;
        /* The verifier can check the result's type against a shape only if that shape is
         * constant. */
        if (operand->type->kind == TYPE_SHAPE && !value_constant(operand))
            return false;
    }
    for (int i = 0; i < op->result_count; i++)
        if (!is_known(op->results[i].type))
            return false;
    const bool needs_floats = entry->real || tosa_code(op) == TOSA_POW;
    return !needs_floats || elem_is_float(op_operand_type(op, 0)->elem);
}

static bool is_splat_of_first(const Attr *const *operands, int index)
{
    const size_t size = (size_t)elem_bytes(operands[0]->type->elem);
    return operands[index]->is_splat && operands[index]->type->elem == operands[0]->type->elem &&
           memcmp(operands[index]->data, operands[0]->data, size) == 0;
}

static bool is_tensor_operand(const Op *op, int index)
{
    return tosa_ops[tosa_code(op)].operands[index].kind == OPERAND_TENSOR;
}

static bool operand_allows_splat(const Op *op, const Attr *const *operands, int index,
                                 SplatRule rule)
{
    const Attr *operand = operands[index];
    switch (rule) {
    case SPLAT_IF_FIRST_IS: return index > 0 || operand->is_splat;
    case SPLAT_IF_ALL_ARE: return operand->is_splat;
    case SPLAT_IF_ALL_AGREE:
        return operand->type->kind == TYPE_SHAPE || is_splat_of_first(operands, index);
    case SPLAT_IF_TENSORS_ARE: return operand->is_splat || !is_tensor_operand(op, index);
    default: return false;
    }
}

static int64_t count_to_write(const Op *op, const Attr *const *operands)
{
    const Operator *entry = find_operator(op);
    const SplatRule rule = entry->tensor || entry->splat ? entry->splat : SPLAT_IF_TENSORS_ARE;
    const int64_t count = type_count(op_result(op)->type);
    for (int i = 0; i < op->operand_count; i++)
        if (!operand_allows_splat(op, operands, i, rule))
            return count;
    return min64(count, 1);
}

/* Operands of lower rank line up with the result's last dimensions. */
static int64_t broadcast_offset(const Index *index, const Type *result, const Type *operand)
{
    int64_t offset = 0;
    for (int d = 0; d < operand->rank; d++)
        if (operand->dims[d] != 1)
            offset = offset * operand->dims[d] + index->at[result->rank - operand->rank + d];
    return offset;
}

static void evaluate_elements(Evaluation *e, const Operator *entry)
{
    Scalar x[MAX_OPERAND_SPECS] = {0};
    int varying[MAX_OPERAND_SPECS];
    int varying_count = 0;
    for (int i = 0; i < e->op->operand_count; i++) {
        if (!e->in[i]->is_splat && is_tensor_operand(e->op, i))
            varying[varying_count++] = i;
        else if (e->in[i]->count > 0)
            x[i] = dense_at(e->in[i], 0);
    }
    Index index = {0};
    for (e->offset = 0; e->offset < e->count; e->offset++, index_next(&index, e->type)) {
        for (int v = 0; v < varying_count; v++) {
            const Attr *operand = e->in[varying[v]];
            x[varying[v]] =
                dense_at(operand, operand->count == e->count
                                      ? e->offset
                                      : broadcast_offset(&index, e->type, operand->type));
        }
        tensor_write(e, e->offset, entry->real ? real(entry->real(x[0].f)) : entry->element(e, x));
    }
}

Evaluation evaluation_plan(Context *ctx, const Op *op, const Attr *const *operands)
{
    return (Evaluation){.ctx = ctx,
                        .op = op,
                        .in = operands,
                        .in_elem = op_operand_type(op, 0)->elem,
                        .type = op_result(op)->type,
                        .count = count_to_write(op, operands),
                        .ignores_nan = op_string_is(op, "nan_mode", "IGNORE"),
                        .rounds = op_int(op, "round"),
                        .rounds_twice = op_string_is(op, "rounding_mode", "DOUBLE_ROUND"),
                        .scale32 = op_int(op, "scale32"),
                        .input_unsigned = op_int(op, "input_unsigned"),
                        .output_unsigned = op_int(op, "output_unsigned")};
}

void evaluation_run(Evaluation *e)
{
    const Operator *entry = find_operator(e->op);
    if (e->count == 0)
        return;
    if (entry->tensor)
        entry->tensor(e);
    else
        evaluate_elements(e, entry);
}

Attr evaluation_result(const Evaluation *e, int index)
{
    return (Attr){.kind = ATTR_DENSE,
                  .is_splat = e->count == 1,
                  .type = e->op->results[index].type,
                  .count = type_count(e->type),
                  .data = e->out[index]};
}

static bool keeps_bytes(const Op *op)
{
    return tosa_code(op) == TOSA_RESHAPE || tosa_code(op) == TOSA_IDENTITY;
}

EvaluationCost evaluation_cost(const Op *op, const Attr *const *operands)
{
    if (keeps_bytes(op))
        return (EvaluationCost){.work = 1};
    const Operator *entry = find_operator(op);
    const int64_t count = count_to_write(op, operands);
    const int element_bytes = op->result_count * elem_bytes(op_result(op)->type->elem);
    int64_t work = saturating_mul(count, entry->work ? entry->work(op) : 1);
    /* Contractions first widen their operands, splats too. */
    if (contraction_operators[tosa_code(op)].tensor)
        work = saturating_add(work, saturating_add(operands[0]->count, operands[1]->count));
    return (EvaluationCost){.work = work, .bytes = saturating_mul(count, element_bytes)};
}

static const char *evaluate_unsealed(Context *ctx, const Op *op, const Attr *const *operands,
                                     const Attr **results)
{
    if (keeps_bytes(op)) {
        results[0] = dense_with_type(ctx, operands[0], op_result(op)->type);
        return NULL;
    }
    Evaluation e = evaluation_plan(ctx, op, operands);
    for (int i = 0; i < op->result_count; i++) {
        e.out[i] = arena_alloc(ctx, (size_t)e.count + 1, (size_t)elem_bytes(e.type->elem));
        const Attr result = evaluation_result(&e, i);
        results[i] = COPY_ARRAY(ctx, Attr, &result, 1);
        leave_to_collector(ctx, result.data, (size_t)stored_bytes(&result));
    }
    evaluation_run(&e);
    return e.violation;
}

const char *evaluate_op(Context *ctx, const Op *op, const Attr *const *operands,
                        const Attr **results)
{
    bool has_sealed = false;
    for (int i = 0; i < op->operand_count; i++)
        has_sealed |= dense_is_sealed(operands[i]);
    if (!has_sealed)
        return evaluate_unsealed(ctx, op, operands, results);
    const Attr **unsealed = NEW_ARRAY(ctx, const Attr *, op->operand_count);
    for (int i = 0; i < op->operand_count; i++)
        unsealed[i] = dense_unsealed(ctx, operands[i]);
    evaluate_unsealed(ctx, op, unsealed, results);
    for (int i = 0; i < op->result_count; i++)
        results[i] = dense_sealed(ctx, results[i], dense_origin_for(results[i], operands[0]));
    return NULL;
}
