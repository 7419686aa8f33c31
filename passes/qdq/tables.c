/* A function of one byte is its own float ops, run at compile time on all 256. */
#include "passes/qdq/fixed.h"
#include "passes/tosa/fold.h"

static const Value none;

static const Fixed *fixed_bytes(Forms *forms, Value *real)
{
    const Fixed *f = fixed_form(forms, real);
    return is_per_tensor(f) && f->integers->type->elem == ELEM_I8 ? f : NULL;
}

static Value *shared_source(Forms *forms, const Op *op)
{
    Value *source = NULL;
    Scalar number;
    if (!tosa_code(op) || !op_has_trait(op, TRAIT_ELEMENTWISE))
        return NULL;
    for (int i = 0; i < op->operand_count; i++) {
        if (match_splat(op_operand(op, i), &number))
            continue;
        Value *own = byte_source(forms, op_operand(op, i));
        if (!own || (source && own != source))
            return NULL;
        source = own;
    }
    return source && type_same_dims(source->type, op_result(op)->type) ? source : NULL;
}

Value *byte_source(Forms *forms, Value *real)
{
    Value *source = map_get(&forms->sources, real);
    if (!source && forms->depth < MAX_SEARCH_DEPTH) {
        const Fixed *f = fixed_bytes(forms, real);
        forms->depth++;
        source = f ? f->integers : shared_source(forms, real->op);
        forms->depth--;
        map_put(forms->ctx, &forms->sources, real, source ? source : &none);
    }
    return source == &none ? NULL : source;
}

static Value *evaluate(Forms *forms, const Builder *b, Value *real)
{
    const Fixed *f = fixed_bytes(forms, real);
    Scalar number;
    if (match_splat(real, &number))
        return splat_of_type(b, type_tensor_1d(b->ctx, real->type->elem, 1), number);
    if (f)
        return make_dequantize(b, make_all_bytes(b), 0, 1, f->scales, f->zero_points);
    Value **operands = op_operand_values(b->ctx, real->op);
    for (int i = 0; i < real->op->operand_count; i++)
        operands[i] = real_table(forms, b, operands[i]);
    return make_like(b, real->op, real->type->elem, operands);
}

Value *real_table(Forms *forms, const Builder *b, Value *real)
{
    const Attr *entries = map_get(&forms->tables, real);
    if (!entries) {
        entries = value_constant(folded(b, evaluate(forms, b, real)));
        INVARIANT(b->ctx, entries);
        map_put(b->ctx, &forms->tables, real, entries);
    }
    return tosa_const(b, entries);
}
