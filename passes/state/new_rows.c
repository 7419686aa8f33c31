/* Exporters spell "these rows are new" in several ways. Only a scatter says that the others stay.
 *
 *     select(iota == position, row, old)     ->   scatter(old, position, row)
 *     concat(old[:3], row, old[4:])          ->   scatter(old, 3, row)
 */
#include "passes/state/update_state.h"

#include "tosa/shape.h"

enum { MAX_MASK_DEPTH = 16 };

/* Whether it is a constant that rises along the axis, and varies along no other. */
static bool is_ramp(const Value *value, int axis)
{
    const Attr *elements = value_constant(value);
    if (!elements || elements->count != value->type->dims[axis] ||
        elem_is_float(elements->type->elem))
        return false;
    for (int64_t i = 1; i < elements->count; i++)
        if (dense_at(elements, i).i <= dense_at(elements, i - 1).i)
            return false;
    return true;
}

static bool operand_marks_one_row(const Op *op, int operand, int axis, int depth);

/* Whether no line of the mask along the axis has more than one true element. */
static bool marks_one_row(const Value *mask, int axis, int depth)
{
    const Op *op = mask->op;
    if (depth > MAX_MASK_DEPTH)
        return false;
    switch (tosa_code(op)) {
    case TOSA_EQUAL:
        for (int i = 0; i < 2; i++)
            if (axis_before(op, i, axis) == axis && is_ramp(op_operand(op, i), axis))
                return axis_before(op, 1 - i, axis) == LOST_AXIS;
        return false;
    case TOSA_LOGICAL_AND:
        return operand_marks_one_row(op, 0, axis, depth) ||
               operand_marks_one_row(op, 1, axis, depth);
    case TOSA_CAST:
    case TOSA_RESHAPE:
    case TOSA_TILE:
    case TOSA_TRANSPOSE: return operand_marks_one_row(op, 0, axis, depth);
    default: return false;
    }
}

static bool operand_marks_one_row(const Op *op, int operand, int axis, int depth)
{
    const int before = axis_before(op, operand, axis);
    return before != LOST_AXIS && marks_one_row(op_operand(op, operand), before, depth + 1);
}

static Value *reduce_along(const Builder *b, TosaCode code, Elem elem, Value *x, int axis)
{
    Value *reduced = MAKE_OP(b, code, elem, ATTRS({"axis", attr_int(b->ctx, ELEM_I32, axis)}), x);
    return reshape_like(b, reduced, type_with_rows(b->ctx, x->type, axis, 1));
}

/* The row of `x` at each `place`. Where `x` broadcasts over an earlier axis, it is first repeated
 * along that. */
static Value *marked_row(const Builder *b, Value *x, int axis, Value *place)
{
    for (int d = 0; d < axis; d++)
        if (x->type->dims[axis] > 1 && x->type->dims[d] < place->type->dims[d]) {
            Shape copies = shape_of(x);
            for (int i = 0; i < copies.rank; i++)
                copies.dims[i] = i == d ? place->type->dims[d] : 1;
            x = TOSA_BUILD(b, TOSA_TILE, type_with_rows(b->ctx, x->type, d, copies.dims[d]), x,
                           tosa_const_shape(b, copies.rank, copies.dims));
        }
    return x->type->dims[axis] == 1 ? x : gather_rows(b, x, axis, place);
}

/* Replaces the select, and gives the tensor that it updates; or NULL. If the mask marks no row, the
 * first row is written back unchanged. */
static Value *scatter_for_select(Context *ctx, Op *op)
{
    Value *mask = op_operand(op, 0);
    Value *old = op_operand(op, 2);
    int axis = mask->type->rank - 1;
    while (axis >= 0 && mask->type->dims[axis] == 1)
        axis--;
    if (axis < 0 || old->type != op_result(op)->type || mask->type->rank != old->type->rank ||
        !marks_one_row(mask, axis, 0))
        return NULL;
    const Builder b = builder_before(ctx, op);
    Value *place = reduce_along(&b, TOSA_ARGMAX, ELEM_I32, make_cast(&b, mask, ELEM_I8), axis);
    Value *is_marked = reduce_along(&b, TOSA_REDUCE_ANY, ELEM_I1, mask, axis);
    Value *fresh = marked_row(&b, op_operand(op, 1), axis, place);
    Value *kept = gather_rows(&b, old, axis, place);
    Value *row = TOSA_BUILD(&b, TOSA_SELECT, kept->type, is_marked, fresh, kept);
    op_replace(op, (Value *[]){scatter_rows(&b, old, axis, place, row)});
    return old;
}

/* If this part is a slice of rows that the concatenation puts back where they were, the tensor that
 * they come from; else NULL. */
static Value *source_in_place(Context *ctx, const Op *concat, const Value *part, int64_t first)
{
    if (tosa_code(part->op) != TOSA_SLICE ||
        op_operand_type(part->op, 0) != op_result(concat)->type)
        return NULL;
    const int64_t *starts = tosa_shape_operand(ctx, part->op, 1);
    return starts && starts[op_int(concat, "axis")] == first ? op_operand(part->op, 0) : NULL;
}

static void erase_with_dead_operands(Context *ctx, Op *op, Value *replacement)
{
    Value **operands = op_operand_values(ctx, op);
    const int count = op->operand_count;
    op_replace(op, &replacement);
    for (int i = 0; i < count; i++)
        if (operands[i]->op && operands[i]->op->parent && op_is_dead(operands[i]->op))
            op_erase(operands[i]->op);
}

static Value *scatter_for_concat(Context *ctx, Op *op)
{
    const int axis = (int)op_int(op, "axis");
    Value *old = NULL;
    VEC(Value *) fresh = {0};
    VEC(int64_t) places = {0};
    int64_t first = 0;
    for (int i = 0; i < op->operand_count; i++) {
        Value *part = op_operand(op, i);
        Value *source = source_in_place(ctx, op, part, first);
        old = old ? old : source;
        const bool stays = source && source == old;
        if (!stays)
            VEC_PUSH(ctx, &fresh, part);
        for (int64_t row = 0; !stays && row < part->type->dims[axis]; row++)
            VEC_PUSH(ctx, &places, first + row);
        first += part->type->dims[axis];
    }
    if (!old || !places.count || 2 * (int64_t)places.count > first)
        return NULL;
    const Builder b = builder_before(ctx, op);
    Value *list = make_ints(&b, ELEM_I32, SHAPE(places.count), places.items);
    Value *rows = join_rows(&b, fresh.count, fresh.items, axis);
    erase_with_dead_operands(ctx, op,
                             scatter_rows(&b, old, axis, places_along(&b, list, old, axis), rows));
    return old;
}

void scatter_new_rows(Context *ctx, Value *written)
{
    for (Value *version = written; version;) {
        Op *op = version->op;
        switch (tosa_code(op)) {
        case TOSA_RESHAPE:
        case TOSA_SCATTER: version = op_operand(op, 0); break;
        case TOSA_SELECT: version = scatter_for_select(ctx, op); break;
        case TOSA_CONCAT: version = scatter_for_concat(ctx, op); break;
        default: version = NULL;
        }
    }
}
