/* Gives unsigned tensors the signless type of their width, with the same bits.
 *
 *     tosa.rescale %x : (tensor<4xui8>) -> ...   ->   tosa.rescale %x {input_unsigned = true}
 *                                                         : (tensor<4xi8>) -> ...
 *
 * Only rescale can say that signless bits are unsigned, so any other op whose result depends on
 * the sign is refused. */
#include "passes/registry.h"
#include "tosa/ops.h"

static const Type *signless_type(Context *ctx, const Type *type);

static const Type *const *signless_types(Context *ctx, int count, const Type *const *types)
{
    const Type **converted = NEW_ARRAY(ctx, const Type *, count);
    for (int i = 0; i < count; i++)
        converted[i] = signless_type(ctx, types[i]);
    return converted;
}

static bool is_unsigned(const Type *type)
{
    return elem_is_unsigned(type->elem) && !type->quant;
}

static const Type *signless_type(Context *ctx, const Type *type)
{
    if (type->kind == TYPE_FUNCTION)
        return type_function(
            ctx, type->input_count, signless_types(ctx, type->input_count, type->inputs),
            type->result_count, signless_types(ctx, type->result_count, type->results));
    if (!is_unsigned(type))
        return type;
    return type_with_elem(ctx, type, elem_signless(type->elem));
}

static bool touches_unsigned(const Op *op)
{
    bool touches = false;
    for (int i = 0; i < op->operand_count; i++)
        touches |= is_unsigned(op_operand_type(op, i));
    for (int i = 0; i < op->result_count; i++)
        touches |= is_unsigned(op->results[i].type);
    return touches;
}

static bool cast_depends_on_sign(const Type *input, const Type *result)
{
    return elem_is_float(input->elem) || elem_is_float(result->elem) ||
           (is_unsigned(input) && elem_bits(result->elem) > elem_bits(input->elem));
}

static bool depends_on_sign(const Op *op)
{
    if (!touches_unsigned(op))
        return false;
    switch (tosa_code(op)) {
    case TOSA_NONE: return op->def->family == FAMILY_FOREIGN;
    case TOSA_CAST:
        return !op_int(op, "input_unsigned") &&
               cast_depends_on_sign(op_operand_type(op, 0), op_result(op)->type);
    case TOSA_GATHER:
    case TOSA_ROW_GATHER:
    case TOSA_SCATTER: return is_unsigned(op_operand_type(op, 1));
    case TOSA_ADD:
    case TOSA_BITWISE_AND:
    case TOSA_BITWISE_NOT:
    case TOSA_BITWISE_OR:
    case TOSA_BITWISE_XOR:
    case TOSA_EQUAL:
    case TOSA_LOGICAL_LEFT_SHIFT:
    case TOSA_LOGICAL_RIGHT_SHIFT:
    case TOSA_SELECT:
    case TOSA_SUB:
    case TOSA_DIM:
    case TOSA_RESCALE: return false;
    default:
        return tosa_code(op) < TOSA_CONCAT || tosa_code(op) == TOSA_RESIZE ||
               tosa_code(op) == TOSA_APPLY_SCALE || tosa_is_draft(tosa_code(op));
    }
}

/* This must see every op before any type changes. */
static void keep_meaning(Op *op, void *ctx)
{
    if (depends_on_sign(op))
        op_error(ctx, op,
                 "would compute something else on signless types; convert its unsigned "
                 "tensors with tosa.rescale");
    if (tosa_code(op) != TOSA_RESCALE)
        return;
    if (is_unsigned(op_operand_type(op, 0)))
        op_set_attr(ctx, op, "input_unsigned", attr_bool(ctx, true));
    if (is_unsigned(op_result(op)->type))
        op_set_attr(ctx, op, "output_unsigned", attr_bool(ctx, true));
}

static void convert(Op *op, void *ctx)
{
    const bool has_quantized_result = op->result_count && op_result(op)->type->quant;
    for (int i = 0; i < op->result_count; i++)
        op->results[i].type = signless_type(ctx, op->results[i].type);
    for (int r = 0; r < op->region_count; r++) {
        for (int i = 0; i < op->regions[r].arguments.count; i++) {
            Value *argument = op->regions[r].arguments.items[i];
            argument->type = signless_type(ctx, argument->type);
        }
    }
    for (int i = 0; i < op->attrs.count && !has_quantized_result; i++) {
        const Attr **attr = &op->attrs.items[i].value;
        if ((*attr)->kind == ATTR_TYPE)
            *attr = attr_type(ctx, signless_type(ctx, (*attr)->type));
        else if ((*attr)->kind == ATTR_DENSE && is_unsigned((*attr)->type))
            *attr = dense_with_type(ctx, *attr, signless_type(ctx, (*attr)->type));
    }
}

static void run(const PassRun *run)
{
    op_walk(run->root, keep_meaning, run->ctx);
    op_walk(run->root, convert, run->ctx);
    convert(run->root, run->ctx);
}

const Pass tosa_convert_integer_type_to_signless_pass = {
    .name = "tosa-convert-integer-type-to-signless",
    .summary = "Replace unsigned types by signless ones, in signatures too",
    .anchor = ANCHOR_ANY,
    .run = run,
};
