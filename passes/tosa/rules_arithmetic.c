/* Rules for elementwise ops and reductions. */
#include <math.h>

#include "passes/tosa/fold.h"
#include "passes/tosa/rules.h"

static Elem result_elem(const Op *op)
{
    return op_result(op)->type->elem;
}

/* Whether broadcasting with `other` is sure to leave the shape of `type` as it is. */
static bool fits_within(const Type *other, const Type *type)
{
    if (type->rank == UNRANKED || other->rank != type->rank)
        return false;
    for (int d = 0; d < type->rank; d++)
        if (other->dims[d] != 1 && (other->dims[d] != type->dims[d] || type->dims[d] == DYNAMIC))
            return false;
    return true;
}

/* Operand `index`, if none of the first `count` operands broadcasts it to a larger shape; else
 * NULL. */
static Value *unbroadcast_operand(const Op *op, int index, int count)
{
    Value *kept = op_operand(op, index);
    for (int i = 0; i < count; i++)
        if (op_operand(op, i) != kept && !fits_within(op_operand_type(op, i), kept->type))
            return NULL;
    return if_same_type(op, kept);
}

/* Floats compare by their bits, so 0.0 is not -0.0. */
static bool operand_is(const Op *op, int index, Scalar wanted)
{
    Scalar element;
    return match_splat(op_operand(op, index), &element) && element.i == wanted.i;
}

static Value *uniform_result(const Builder *b, const Op *op, int64_t value)
{
    const Type *type = op_result(op)->type;
    return type_is_static(type) ? splat_of_type(b, type, (Scalar){.i = value}) : NULL;
}

static Value *drop_neutral(const Op *op, Scalar neutral)
{
    if (operand_is(op, 1, neutral))
        return unbroadcast_operand(op, 0, 2);
    if (op_has_trait(op, TRAIT_COMMUTATIVE) && operand_is(op, 0, neutral))
        return unbroadcast_operand(op, 1, 2);
    return NULL;
}

static Value *simplify_mul(const Builder *b, const Op *op)
{
    const Scalar zero = {0};
    Scalar shift;
    if (elem_is_float(result_elem(op)))
        return drop_neutral(op, (Scalar){.f = 1.0});
    if (operand_is(op, 0, zero) || operand_is(op, 1, zero))
        return uniform_result(b, op, 0);
    if (!match_splat(op_operand(op, 2), &shift) || shift.i < 0 || shift.i > 30)
        return NULL;
    return drop_neutral(op, (Scalar){.i = INT64_C(1) << shift.i});
}

static bool ignores_nan(const Op *op)
{
    return op_string_is(op, "nan_mode", "IGNORE");
}

typedef struct {
    Scalar low, high;
} Bounds;

static bool clamp_bounds(const Op *op, Bounds *bounds)
{
    const Attr *low = op_attr(op, "min_val");
    const Attr *high = op_attr(op, "max_val");
    *bounds = (Bounds){low->scalar, high->scalar};
    return low->type->elem == result_elem(op) && high->type->elem == result_elem(op);
}

static Scalar clip(Elem elem, Scalar value, Bounds bounds)
{
    if (elem_is_float(elem))
        return value.f < bounds.low.f ? bounds.low : value.f >= bounds.high.f ? bounds.high : value;
    return value.i < bounds.low.i ? bounds.low : value.i > bounds.high.i ? bounds.high : value;
}

static Value *merge_clamps(const Builder *b, Op *op, Bounds outer)
{
    const Elem elem = result_elem(op);
    const Op *first = sole_producer(op, 0, TOSA_CLAMP);
    Bounds inner;
    if (!first || !clamp_bounds(first, &inner))
        return NULL;
    const Bounds both = {clip(elem, inner.low, outer), clip(elem, inner.high, outer)};
    /* A NaN that only the second clamp ignores becomes that clamp's own lower bound. */
    if (elem_is_float(elem) && !ignores_nan(first) && ignores_nan(op) && both.low.i != outer.low.i)
        return NULL;
    if (ignores_nan(first))
        op_set_attr(b->ctx, op, "nan_mode", op_attr(first, "nan_mode"));
    op_set_attr(b->ctx, op, "min_val", attr_scalar(b->ctx, elem, both.low));
    op_set_attr(b->ctx, op, "max_val", attr_scalar(b->ctx, elem, both.high));
    return with_operand(op, 0, op_operand(first, 0));
}

static Value *simplify_clamp(const Builder *b, Op *op)
{
    const Elem elem = result_elem(op);
    Bounds bounds;
    if (!clamp_bounds(op, &bounds))
        return NULL;
    const bool passes_all =
        elem_is_float(elem)
            ? bounds.low.f == -INFINITY && bounds.high.f == INFINITY && !ignores_nan(op)
            : bounds.low.i <= elem_min(elem) && bounds.high.i >= elem_max(elem);
    return passes_all ? if_same_type(op, op_operand(op, 0)) : merge_clamps(b, op, bounds);
}

/* Whether every value of `from` is one of `to`. */
static bool cast_is_exact(Elem from, Elem to)
{
    if (elem_is_float(from))
        return (to == ELEM_F32 || to == ELEM_F64) && elem_bits(from) >= 16 &&
               elem_bits(from) < elem_bits(to);
    if (elem_is_float(to))
        return elem_bits(to) >= 2 * elem_bits(from) && elem_bits(from) >= 8;
    return elem_min(to) <= elem_min(from) && elem_max(to) >= elem_max(from);
}

/* Between any two of these the integer profile has a cast. */
static bool is_profile_integer(Elem elem)
{
    return elem == ELEM_I1 || elem == ELEM_I8 || elem == ELEM_I16 || elem == ELEM_I32;
}

static Value *simplify_cast(Op *op)
{
    const Op *first = producer(op, 0, TOSA_CAST);
    Value *same = if_same_type(op, op_operand(op, 0));
    if (same || !first)
        return same;
    Value *source = op_operand(first, 0);
    const Elem from = source->type->elem;
    if (from == ELEM_NONE || op_int(first, "input_unsigned") ||
        !cast_is_exact(from, result_elem(first)))
        return NULL;
    if (from == result_elem(op))
        return if_same_type(op, source);
    const bool stays_integer = is_profile_integer(from) && is_profile_integer(result_elem(op)) &&
                               !elem_is_float(result_elem(first));
    return stays_integer ? with_operand(op, 0, source) : NULL;
}

static bool has_zero_points(const Op *negate)
{
    return !operand_is(negate, 1, (Scalar){0}) || !operand_is(negate, 2, (Scalar){0});
}

/* Narrower integers saturate, so negating -128 twice gives -127. */
static Value *simplify_negate(const Op *op)
{
    const Op *first = producer(op, 0, TOSA_NEGATE);
    if (!first || has_zero_points(op) || has_zero_points(first) ||
        !(elem_is_float(result_elem(op)) || result_elem(op) == ELEM_I32))
        return NULL;
    return if_same_type(op, op_operand(first, 0));
}

static Value *simplify_select(Op *op)
{
    Scalar condition;
    if (op_operand(op, 1) == op_operand(op, 2) && unbroadcast_operand(op, 1, 3))
        return op_operand(op, 1);
    if (match_splat(op_operand(op, 0), &condition))
        return unbroadcast_operand(op, condition.i ? 1 : 2, 3);
    const Op *negation = producer(op, 0, TOSA_LOGICAL_NOT);
    if (!negation)
        return NULL;
    Value *on_true = op_operand(op, 1);
    op_set_operand(op, 1, op_operand(op, 2));
    op_set_operand(op, 2, on_true);
    return with_operand(op, 0, op_operand(negation, 0));
}

static Value *compare_with_itself(const Builder *b, const Op *op, bool outcome)
{
    if (op_operand(op, 0) != op_operand(op, 1) || elem_is_float(op_operand_type(op, 0)->elem))
        return NULL;
    return uniform_result(b, op, outcome);
}

static bool reduces_one_element(const Op *op)
{
    const Type *input = op_operand_type(op, 0);
    const int64_t axis = op_int(op, "axis");
    return axis >= 0 && axis < input->rank && input->dims[axis] == 1;
}

static Value *simplify_reduction(const Op *op)
{
    /* A float sum starts from 0.0, which turns -0.0 into 0.0. */
    if (tosa_code(op) == TOSA_REDUCE_SUM && elem_is_float(result_elem(op)))
        return NULL;
    return reduces_one_element(op) ? if_same_type(op, op_operand(op, 0)) : NULL;
}

static Value *undo_repetition(const Op *op, bool is_involution)
{
    const Op *first = producer(op, 0, tosa_code(op));
    if (!first)
        return NULL;
    return if_same_type(op, op_operand(is_involution ? first : op, 0));
}

/* Whether the tile only stretches axes of extent 1 that another operand already spans. */
static bool tile_is_broadcast(const Op *op, int index, int count)
{
    const Type *tiled = op_operand_type(op, index);
    const Type *source = op_operand_type(op_operand(op, index)->op, 0);
    if (!type_is_static(tiled) || !fits_within(source, tiled))
        return false;
    for (int d = 0; d < tiled->rank; d++) {
        bool is_spanned = source->dims[d] == tiled->dims[d];
        for (int i = 0; i < count; i++) {
            const Type *other = op_operand_type(op, i);
            is_spanned |=
                i != index && other->rank == tiled->rank && other->dims[d] == tiled->dims[d];
        }
        if (!is_spanned)
            return false;
    }
    return true;
}

static Value *broadcast_instead_of_tile(Op *op)
{
    const OperandSpec *specs = tosa_ops[tosa_code(op)].operands;
    int count = 0;
    while (specs[count].name && specs[count].kind == OPERAND_TENSOR)
        count++;
    if (!op_has_trait(op, TRAIT_ELEMENTWISE) || tosa_code(op) == TOSA_APPLY_SCALE)
        return NULL;
    for (int i = 0; i < count; i++)
        if (producer(op, i, TOSA_TILE) && tile_is_broadcast(op, i, count))
            return with_operand(op, i, op_operand(op_operand(op, i)->op, 0));
    return NULL;
}

/* The tile that repeats an operand's elements, as scales are repeated over blocks of weights. */
static const Op *reshaped_tile(const Op *op, int index)
{
    const Op *reshape = producer(op, index, TOSA_RESHAPE);
    const Op *tile = reshape ? producer(reshape, 0, TOSA_TILE) : NULL;
    if (!tile || !type_is_static(op_result(tile)->type) || !type_is_static(op_result(op)->type))
        return NULL;
    for (int i = 0; i < 2; i++)
        if (op_operand_type(op, i) != op_result(op)->type)
            return NULL;
    return fits_within(op_operand_type(tile, 0), op_result(tile)->type) ? tile : NULL;
}

/* x * reshape(tile(s)) is reshape(reshape(x) * s). */
static Value *take_shape_of_tile(const Builder *b, Op *op)
{
    const TosaCode code = tosa_code(op);
    for (int i = 0; i < 2 && (code == TOSA_ADD || code == TOSA_SUB || code == TOSA_MUL); i++) {
        const Op *tile = reshaped_tile(op, i);
        if (!tile)
            continue;
        const Type *tiled = op_result(tile)->type;
        const Type *result = op_result(op)->type;
        Value **operands = op_operand_values(b->ctx, op);
        operands[i] = op_operand(tile, 0);
        operands[1 - i] = tosa_reshape(b, operands[1 - i], tiled->rank, tiled->dims);
        return tosa_reshape(b, tosa_build(b, code, tiled, op->operand_count, operands),
                            result->rank, result->dims);
    }
    return NULL;
}

/* A rescale by 2^30 >> 30 between equal zero points changes nothing. */
static Value *simplify_rescale(const Op *op)
{
    Scalar zero_point;
    const bool changes_nothing =
        op_int(op, "input_unsigned") == op_int(op, "output_unsigned") && op_int(op, "scale32") &&
        elem_bits(result_elem(op)) <= 16 && operand_is(op, 1, (Scalar){.i = 1 << 30}) &&
        operand_is(op, 2, (Scalar){.i = 30}) && match_splat(op_operand(op, 3), &zero_point) &&
        operand_is(op, 4, zero_point);
    return changes_nothing ? if_same_type(op, op_operand(op, 0)) : NULL;
}

static Value *simplify_by_code(const Builder *b, Op *op)
{
    const bool is_float = elem_is_float(result_elem(op));
    switch (tosa_code(op)) {
    case TOSA_ADD: return drop_neutral(op, is_float ? (Scalar){.f = -0.0} : (Scalar){0});
    case TOSA_SUB:
    case TOSA_BITWISE_OR:
    case TOSA_BITWISE_XOR:
    case TOSA_LOGICAL_OR:
    case TOSA_LOGICAL_XOR:
    case TOSA_LOGICAL_LEFT_SHIFT:
    case TOSA_LOGICAL_RIGHT_SHIFT:
    case TOSA_ARITHMETIC_RIGHT_SHIFT: return drop_neutral(op, (Scalar){0});
    case TOSA_LOGICAL_AND: return drop_neutral(op, (Scalar){.i = 1});
    case TOSA_BITWISE_AND: return drop_neutral(op, (Scalar){.i = -1});
    case TOSA_INTDIV:
        return operand_is(op, 0, (Scalar){0}) ? uniform_result(b, op, 0)
                                              : drop_neutral(op, (Scalar){.i = 1});
    case TOSA_MUL: return simplify_mul(b, op);
    case TOSA_CLAMP: return simplify_clamp(b, op);
    case TOSA_CAST: return simplify_cast(op);
    case TOSA_RESCALE: return simplify_rescale(op);
    case TOSA_NEGATE: return simplify_negate(op);
    case TOSA_SELECT: return simplify_select(op);
    case TOSA_ABS:
    case TOSA_CEIL:
    case TOSA_FLOOR: return undo_repetition(op, false);
    case TOSA_BITWISE_NOT:
    case TOSA_LOGICAL_NOT: return undo_repetition(op, true);
    case TOSA_EQUAL:
    case TOSA_GREATER_EQUAL: return compare_with_itself(b, op, true);
    case TOSA_GREATER: return compare_with_itself(b, op, false);
    case TOSA_ARGMAX: return reduces_one_element(op) ? uniform_result(b, op, 0) : NULL;
    case TOSA_REDUCE_ALL:
    case TOSA_REDUCE_ANY:
    case TOSA_REDUCE_MAX:
    case TOSA_REDUCE_MIN:
    case TOSA_REDUCE_PRODUCT:
    case TOSA_REDUCE_SUM: return simplify_reduction(op);
    default: return NULL;
    }
}

Value *simplify_arithmetic(const Builder *b, Op *op)
{
    Value *result = simplify_by_code(b, op);
    result = result ? result : broadcast_instead_of_tile(op);
    return result ? result : take_shape_of_tile(b, op);
}
