#include "passes/frontend/bounds.h"

#include "passes/frontend/layout.h"
#include "support/integer.h"
#include "tosa/shape.h"

/* An integer that is `offset` more than an element of `tensor`, or than 0 if that is NULL. */
typedef struct {
    const Value *tensor;
    int64_t index; /* in row-major order */
    int64_t offset;
} Term;

static int64_t index_before_slice(Context *ctx, const Op *slice, int64_t index)
{
    const int64_t *starts = tosa_shape_operand(ctx, slice, 1);
    const Type *part = op_result(slice)->type;
    int64_t before = 0;
    for (int d = part->rank - 1; d >= 0; index /= part->dims[d--])
        before += (starts[d] + index % part->dims[d]) *
                  extent_product(op_operand(slice, 0), d + 1, part->rank);
    return before;
}

static Term part_of_concat(const Op *concat, Term t)
{
    int part = 0;
    while (t.index >= type_count(op_operand_type(concat, part)))
        t.index -= type_count(op_operand_type(concat, part++));
    t.tensor = op_operand(concat, part);
    return t;
}

/* Where a sum or a difference has one operand that is constant, the term of the other. */
static Term without_constant(const Op *op, Term t)
{
    const bool subtracts = tosa_code(op) == TOSA_SUB;
    const int varying = !subtracts && value_constant(op_operand(op, 0));
    const Attr *known = value_constant(op_operand(op, !varying));
    const int64_t count = type_count(op_result(op)->type);
    const int64_t own_count = type_count(op_operand_type(op, varying));
    if (!known || (known->count != 1 && known->count != count) ||
        (own_count != 1 && own_count != count))
        return t;
    const int64_t number = dense_at(known, t.index % known->count).i;
    return (Term){op_operand(op, varying), t.index % own_count,
                  saturating_add(t.offset, saturating_mul(number, subtracts ? -1 : 1))};
}

/* The same integer in terms of an operand of the tensor's op. It is `t` if there is none. */
static Term step_back(Context *ctx, Term t)
{
    const Op *op = t.tensor->op;
    if (value_constant(t.tensor))
        return (Term){NULL, 0,
                      saturating_add(t.offset, dense_at(value_constant(t.tensor), t.index).i)};
    switch (tosa_code(op)) {
    case TOSA_CAST:
        if (op_operand_type(op, 0)->elem != ELEM_I32 || t.tensor->type->elem != ELEM_I64)
            return t;
        return (Term){op_operand(op, 0), t.index, t.offset};
    case TOSA_RESHAPE: return (Term){op_operand(op, 0), t.index, t.offset};
    case TOSA_SLICE:
        return (Term){op_operand(op, 0), index_before_slice(ctx, op, t.index), t.offset};
    case TOSA_CONCAT: return op_int(op, "axis") ? t : part_of_concat(op, t);
    case TOSA_ADD:
    case TOSA_SUB: return without_constant(op, t);
    default: return t;
    }
}

static Term term_of(Context *ctx, const Value *scalar)
{
    Term t = {.tensor = scalar};
    for (const Value *last = NULL; t.tensor && t.tensor != last;) {
        last = t.tensor;
        t = step_back(ctx, t);
    }
    return t;
}

/* As a scalar. It skips concatenations, so that those of bounds are dead afterwards. */
static Value *element_of(const Builder *b, Value *vector, int64_t index)
{
    const Op *op = vector->op;
    for (int i = 0;
         tosa_code(op) == TOSA_CONCAT && vector->type->rank == 1 && i < op->operand_count; i++) {
        if (index < type_count(op_operand_type(op, i)))
            return element_of(b, op_operand(op, i), index);
        index -= type_count(op_operand_type(op, i));
    }
    vector = make_flat(b, vector);
    return make_rank_0(b, make_slice_along(b, vector, 0, index, 1));
}

static int64_t within_32_bits(int64_t number)
{
    return min64(max64(number, INT32_MIN), INT32_MAX);
}

Bound known_bound(int64_t number)
{
    return (Bound){NULL, true, within_32_bits(number)};
}

Bound bound_at(const Builder *b, Value *vector, int64_t index)
{
    Value *value = element_of(b, vector, index);
    const Term t = term_of(b->ctx, value);
    return (Bound){value, !t.tensor, t.tensor ? 0 : within_32_bits(t.offset)};
}

bool find_distance(Context *ctx, Bound from, Bound to, int64_t *distance)
{
    if (from.is_known || to.is_known) {
        *distance = to.number - from.number;
        return from.is_known && to.is_known;
    }
    const Term first = term_of(ctx, from.value);
    const Term last = term_of(ctx, to.value);
    *distance = within_32_bits(saturating_add(last.offset, saturating_mul(first.offset, -1)));
    return first.tensor == last.tensor && first.index == last.index;
}
