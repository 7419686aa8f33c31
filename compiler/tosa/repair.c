#include "tosa/repair.h"

#include <string.h>

#include "tosa/build.h"
#include "tosa/captures.h"
#include "tosa/rules/rules.h"
#include "tosa/shape.h"

static bool is_well_formed(Context *ctx, const Op *op)
{
    Check c = {.ctx = ctx, .op = op, .silent = true};
    check_op(&c);
    return !c.malformed;
}

static bool is_ranked_tensor(const Type *type)
{
    return type->kind == TYPE_TENSOR && type->rank != UNRANKED;
}

/* A constant gets its new shape at once, so that it stays a constant. */
static Value *reshaped(const Builder *b, Value *value, int rank, const int64_t *dims)
{
    const Attr *dense = value_constant(value);
    if (!dense || !type_same_dims(dense->type, value->type))
        return tosa_reshape(b, value, rank, dims);
    Value *constant = tosa_const(
        b, dense_with_type(b->ctx, dense, type_with_dims(b->ctx, dense->type, rank, dims)));
    constant->type = type_with_dims(b->ctx, value->type, rank, dims);
    return constant;
}

bool repair_ranks(Context *ctx, Op *op)
{
    const TosaCode code = tosa_code(op);
    void (*const rule)(Check *) = tosa_ops[code].rule;
    const int count = code == TOSA_SELECT ? 3 : 2;
    if ((rule != broadcast_rule && rule != comparison_rule && rule != mul_rule) ||
        op->operand_count < count)
        return false;
    int rank = 0;
    for (int i = 0; i < count; i++) {
        if (!is_ranked_tensor(op_operand_type(op, i)))
            return false;
        rank = (int)max64(rank, op_operand_type(op, i)->rank);
    }
    const Builder b = builder_before(ctx, op);
    bool changed = false;
    for (int i = 0; i < count; i++) {
        const Type *type = op_operand_type(op, i);
        /* A reshape can leave only one extent open. */
        if (type->rank == rank || type_unknown_extents(type) > 1)
            continue;
        int64_t dims[MAX_RANK];
        for (int d = 0; d < rank; d++)
            dims[d] = d < rank - type->rank ? 1 : type->dims[d - (rank - type->rank)];
        op_set_operand(op, i, reshaped(&b, op_operand(op, i), rank, dims));
        changed = true;
    }
    return changed;
}

/* Repairs a window whose stride leaves a remainder. It shrinks the trailing pad, and crops the
 * input if that is not enough. */
static bool repair_stride_remainder(Context *ctx, Op *op)
{
    if (!tosa_code(op) || !op_attr(op, "stride"))
        return false;
    Check c = {.ctx = ctx, .op = op, .silent = true};
    check_op(&c);
    if (c.malformed || !(c.remainders[0] || c.remainders[1] || c.remainders[2]))
        return false;
    Value *input = op_operand(op, 0);
    const int axes = input->type->rank - 2;
    int64_t *pad = COPY_ARRAY(ctx, int64_t, op_ints(op, "pad"), 2 * axes);
    int64_t *dims = COPY_ARRAY(ctx, int64_t, input->type->dims, input->type->rank);
    bool crops = false;
    for (int axis = 0; axis < axes; axis++) {
        int64_t *after = &pad[2 * axis + 1];
        const int64_t excess = c.remainders[axis] - *after;
        if (excess > 0 && excess >= dims[axis + 1])
            return false; /* the windows see only padding */
        *after = max64(-excess, 0);
        dims[axis + 1] -= max64(excess, 0);
        crops |= excess > 0;
    }
    op_set_attr(ctx, op, "pad", attr_ints(ctx, ELEM_I64, 2 * (int64_t)axes, pad));
    const Builder b = builder_before(ctx, op);
    if (crops)
        op_set_operand(op, 0, tosa_slice(&b, input, (int64_t[MAX_RANK]){0}, dims));
    return true;
}

typedef VEC(Value *) ValueList;

static bool is_constant(const Value *value)
{
    return value->op && op_has_trait(value->op, TRAIT_CONSTANT);
}

static void append_results(Context *ctx, Op *op, int count, Value *const *like)
{
    Value *results = NEW_ARRAY(ctx, Value, op->result_count + count);
    for (int i = 0; i < op->result_count + count; i++) {
        const bool is_new = i >= op->result_count;
        const Type *type = is_new ? like[i - op->result_count]->type : op->results[i].type;
        results[i] = (Value){.type = type, .op = op, .index = i};
        if (!is_new)
            value_replace_uses(&op->results[i], &results[i]);
    }
    op->results = results;
    op->result_count += count;
}

static void close_region(Context *ctx, Block *region, const UseList *captures,
                         const ValueList *passed)
{
    Map inner = {0};
    for (int i = 0; i < passed->count; i++)
        map_put(ctx, &inner, passed->items[i],
                block_add_argument(ctx, region, passed->items[i]->type));
    const Builder at_start = builder_before(ctx, region->first);
    for (int i = 0; i < captures->count; i++) {
        Use *use = captures->items[i];
        if (!map_get(&inner, use->value) && is_constant(use->value))
            op_clone(&at_start, use->value->op, &inner);
        Value *replacement = map_get(&inner, use->value);
        if (replacement)
            use_set(use, replacement);
    }
    map_clear(ctx, &inner);
}

/* Repairs regions that use outer values. It passes those as operands, and copies constants
 * inside. */
static bool repair_captures(Context *ctx, Op *op)
{
    const TosaCode code = tosa_code(op);
    if ((code != TOSA_COND_IF && code != TOSA_WHILE_LOOP) || !is_well_formed(ctx, op))
        return false;
    UseList captures[2];
    ValueList passed = {0};
    Map seen = {0};
    for (int r = 0; r < 2; r++) {
        captures[r] = region_captures(ctx, &op->regions[r]);
        for (int i = 0; i < captures[r].count; i++) {
            Value *value = captures[r].items[i]->value;
            if (is_constant(value) || value->type->kind != TYPE_TENSOR || map_get(&seen, value))
                continue;
            map_put(ctx, &seen, value, value);
            VEC_PUSH(ctx, &passed, value);
        }
    }
    map_clear(ctx, &seen);
    for (int r = 0; r < 2; r++)
        close_region(ctx, &op->regions[r], &captures[r], &passed);
    if (passed.count)
        op_append_operands(ctx, op, passed.count, passed.items);
    if (passed.count && code == TOSA_WHILE_LOOP) {
        const Block *body = &op->regions[1];
        op_append_operands(ctx, body->last, passed.count, body->arguments.items + op->result_count);
        append_results(ctx, op, passed.count, passed.items);
    }
    return captures[0].count || captures[1].count;
}

static bool is_narrow_integer(Elem elem)
{
    return elem && elem_kind(elem) == KIND_INTEGER && elem_bits(elem) < 32;
}

/* Repairs an integer mul whose result is narrower than i32, or that shifts narrow operands. It
 * multiplies in i32. */
static bool repair_narrow_mul(Context *ctx, Op *op)
{
    if (tosa_code(op) != TOSA_MUL || op->operand_count != 3 || op->result_count != 1)
        return false;
    Value *result = op_result(op);
    const Type *narrow = result->type;
    const Elem input = op_operand_type(op, 0)->elem;
    if (input != op_operand_type(op, 1)->elem || !(is_narrow_integer(input) || input == ELEM_I32) ||
        !(is_narrow_integer(narrow->elem) || narrow->elem == ELEM_I32))
        return false;
    const Attr *shift = value_constant(op_operand(op, 2));
    const bool widens =
        input != ELEM_I32 && (!shift || !type_count(shift->type) || dense_at(shift, 0).i);
    Builder b = builder_before(ctx, op);
    for (int i = 0; i < 2 && widens; i++)
        op_set_operand(op, i, tosa_cast(&b, op_operand(op, i), ELEM_I32));
    if (narrow->elem == ELEM_I32)
        return widens;
    b.before = op->next;
    Value *wrapped = tosa_build(&b, TOSA_CAST, narrow, 0, NULL);
    value_replace_uses(result, wrapped);
    result->type = type_with_elem(ctx, narrow, ELEM_I32);
    op_set_operands(ctx, wrapped->op, 1, &result);
    return true;
}

/* Gives rank 1 to a pad_const, zero point, shift or multiplier of rank 0. */
static bool repair_scalar_operands(Context *ctx, Op *op)
{
    const OperandSpec *specs = tosa_ops[tosa_code(op)].operands;
    const Builder b = builder_before(ctx, op);
    bool changed = false;
    for (int i = 0; specs[i].name && i < op->operand_count; i++) {
        const Type *type = op_operand_type(op, i);
        if (specs[i].kind == OPERAND_CONSTANT && type->kind == TYPE_TENSOR && type->rank == 0) {
            op_set_operand(op, i, reshaped(&b, op_operand(op, i), 1, (int64_t[]){1}));
            changed = true;
        }
    }
    return changed;
}

/* Replaces each entry of a shape operand that equals `open` by the result's extent, or by -1 if
 * that is unknown. */
static bool close_extents(Context *ctx, Op *op, int operand, int64_t open)
{
    const int64_t *old = tosa_shape_operand(ctx, op, operand);
    const Type *result = op_result(op)->type;
    const int length = old ? (int)op_operand_type(op, operand)->dims[0] : 0;
    int64_t extents[MAX_SHAPE_LENGTH];
    int unknown = 0;
    for (int d = 0; d < length; d++) {
        extents[d] = old[d] == open ? max64(extent_of(result, d), -1) : old[d];
        unknown += extents[d] == -1;
    }
    if (!length || memcmp(extents, old, (size_t)length * sizeof *old) == 0 ||
        (unknown > 1 && tosa_code(op) == TOSA_RESHAPE))
        return false;
    const Builder b = builder_before(ctx, op);
    op_set_operand(op, operand, tosa_const_shape(&b, length, extents));
    return true;
}

/* Repairs a reshape whose unknown extent is written as INT64_MIN. */
static bool repair_reshape_extent(Context *ctx, Op *op)
{
    return tosa_code(op) == TOSA_RESHAPE && op->operand_count == 2 && op->result_count == 1 &&
           close_extents(ctx, op, 1, DYNAMIC);
}

/* Writes out a slice's size of -1, which means "to the end", where the end is known. */
static bool repair_slice_size(Context *ctx, Op *op)
{
    return tosa_code(op) == TOSA_SLICE && is_well_formed(ctx, op) && close_extents(ctx, op, 2, -1);
}

/* Sets the flags of a rescale whose types are unsigned. */
static bool repair_unsigned_flags(Context *ctx, Op *op)
{
    if (tosa_code(op) != TOSA_RESCALE || !is_well_formed(ctx, op))
        return false;
    const bool input =
        elem_is_unsigned(op_operand_type(op, 0)->elem) && !op_int(op, "input_unsigned");
    const bool output =
        elem_is_unsigned(op_result(op)->type->elem) && !op_int(op, "output_unsigned");
    if (input)
        op_set_attr(ctx, op, "input_unsigned", attr_bool(ctx, true));
    if (output)
        op_set_attr(ctx, op, "output_unsigned", attr_bool(ctx, true));
    return input || output;
}

/* A reduction of a scalar becomes an identity. */
static bool repair_scalar_reduction(Context *ctx, Op *op)
{
    if (tosa_ops[tosa_code(op)].rule != reduction_rule || !is_well_formed(ctx, op) ||
        op_operand_type(op, 0)->rank != 0)
        return false;
    op->def = &tosa_ops[TOSA_IDENTITY].def;
    op_remove_attr(op, "axis");
    op_remove_attr(op, "nan_mode");
    return true;
}

/* Drops the operands of a concat that are empty along its axis. */
static bool repair_empty_parts(Context *ctx, Op *op)
{
    if (tosa_code(op) != TOSA_CONCAT || !is_well_formed(ctx, op) || op_int(op, "axis") < 0)
        return false;
    const int axis = (int)op_int(op, "axis");
    Value **parts = op_operand_values(ctx, op);
    int count = 0;
    for (int i = 0; i < op->operand_count; i++)
        if (extent_of(parts[i]->type, axis) != 0)
            parts[count++] = parts[i];
    if (count == 0 || count == op->operand_count)
        return false;
    op_set_operands(ctx, op, count, parts);
    return true;
}

bool repair_departures(Context *ctx, Op *op)
{
    static bool (*const repairs[])(Context *, Op *) = {
        repair_scalar_operands, repair_ranks,          repair_stride_remainder,
        repair_captures,        repair_narrow_mul,     repair_reshape_extent,
        repair_slice_size,      repair_unsigned_flags, repair_scalar_reduction,
        repair_empty_parts,
    };
    bool changed = false;
    for (int i = 0; i < COUNT_OF(repairs); i++)
        changed |= repairs[i](ctx, op);
    return changed;
}
