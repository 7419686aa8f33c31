/* Checks an op's operands, results and attributes against its entry in the table, then runs its
 * rule. */
#include <string.h>

#include "support/text.h"
#include "tosa/rules/check.h"

typedef struct {
    Check *c;
    OperandSpec result;
    const OperandSpec *holders[SLOT_COUNT]; /* the first operand or result seen in each slot */
} Signature;

static void check_counts(Check *c, const TosaOp *entry)
{
    const Op *op = c->op;
    const int fixed = fixed_operand_count(entry);
    if (!takes_operand_count(entry, op->operand_count))
        refuse(c, "expected %d%s operands, but found %d", fixed,
               entry->operands[fixed].name ? " or more" : "", op->operand_count);
    if (entry->result_count != ANY_RESULT_COUNT && op->result_count != entry->result_count)
        refuse(c, "expected %d results, but found %d", entry->result_count, op->result_count);
    if (op->region_count != entry->region_count)
        refuse(c, "expected %d regions, but found %d", entry->region_count, op->region_count);
}

static bool attr_fits(const AttrSpec *spec, const Attr *attr)
{
    if (attr->kind != spec->kind)
        return false;
    switch (spec->kind) {
    case ATTR_SCALAR: return !spec->elem || attr->type->elem == spec->elem;
    case ATTR_INTS:
        return attr->type->elem == spec->elem && (!spec->length || attr->count == spec->length);
    case ATTR_ENUM: return is_listed(spec->keywords, attr->string);
    case ATTR_TYPE: return attr->type->kind == TYPE_SCALAR || attr->type->kind == TYPE_OPAQUE;
    default: return true;
    }
}

static const char *attr_constraint(Context *ctx, const AttrSpec *spec)
{
    const char *elem = elem_name(spec->elem);
    switch (spec->kind) {
    case ATTR_SCALAR: return spec->elem ? format_string(ctx, "%s attribute", elem) : "a number";
    case ATTR_INTS:
        return spec->length
                   ? format_string(ctx, "%s dense array attribute with exactly %d elements", elem,
                                   spec->length)
                   : format_string(ctx, "%s dense array attribute", elem);
    case ATTR_ENUM:
        return format_string(ctx, "one of %s", name_set_string(ctx, spec->keywords, ~0U, ", "));
    case ATTR_TYPE: return "an element type";
    case ATTR_DENSE: return "constant vector/tensor attribute";
    default: return "string attribute";
    }
}

static void check_attrs(Check *c, const TosaOp *entry)
{
    for (const AttrSpec *const *spec = entry->attrs; *spec; spec++) {
        const char *name = (*spec)->name;
        const Attr *attr = op_attr(c->op, name);
        if (!attr && !(*spec)->optional)
            refuse(c, "requires attribute '%s'", name);
        else if (attr && !attr_fits(*spec, attr))
            refuse(c, "attribute '%s' failed to satisfy constraint: %s", name,
                   attr_constraint(c->ctx, *spec));
    }
}

static void refuse_elem(Check *c, const OperandSpec *first, const OperandSpec *spec, Elem elem)
{
    const TosaCode code = tosa_code(c->op);
    const char *had = elem_name(c->elems[spec->slot]);
    const char *got = elem_name(elem);
    const bool is_zero_point = strstr(spec->name, "_zp");
    const int owner_length = (int)strcspn(spec->name, "_");
    if (is_zero_point && code == TOSA_RESCALE)
        refuse(c,
               "expected %s and %s to both be integer of the same bitwidth, but got '%s' vs. '%s'",
               first->name, spec->name, had, got);
    else if (is_zero_point && (code == TOSA_MATMUL || code == TOSA_MATMUL_T))
        refuse(c, "expect input %.*s and %s have the same element type, got '%s' and '%s'",
               owner_length, spec->name, spec->name, had, got);
    else if (is_zero_point)
        refuse(c,
               "expect both %.*s and its zero point are the same element type, got '%s' and '%s'",
               owner_length, spec->name, had, got);
    else if (code == TOSA_TRANSPOSE)
        refuse(c,
               "failed to verify that all of {input1, output} have same element type, got '%s' and "
               "'%s'",
               had, got);
    else if (code == TOSA_FFT2D ||
             (op_has_trait(c->op, TRAIT_ELEMENTWISE) && code != TOSA_SELECT && code != TOSA_NEGATE))
        refuse(c,
               "requires the same element type for all operands and results, got '%s' for %s and "
               "'%s' for %s",
               had, first->name, got, spec->name);
    else
        refuse(
            c,
            "expect input and output to have same element type, got '%s' and '%s', for %s and %s",
            had, got, first->name, spec->name);
}

static void fill_slot(Signature *s, const OperandSpec *spec, const Type *type)
{
    Check *c = s->c;
    if (spec->slot == SLOT_FREE)
        return;
    if (!s->holders[spec->slot]) {
        s->holders[spec->slot] = spec;
        c->elems[spec->slot] = type->elem;
    }
    const Elem first = c->elems[spec->slot];
    /* A rescale's zero point may differ from its tensor in signedness, since the flags say how
     * to read it. */
    if (tosa_code(c->op) == TOSA_RESCALE ? elem_signless(type->elem) != elem_signless(first)
                                         : type->elem != first)
        refuse_elem(c, s->holders[spec->slot], spec, type->elem);
}

static bool takes_shape(const OperandSpec *spec)
{
    return spec->kind == OPERAND_SHAPE || spec->kind == OPERAND_SHAPE_LIST;
}

/* In MLIR's words. */
static const char *constraint(Context *ctx, const OperandSpec *spec)
{
    static const char any_scalar[] = "unsigned integer or signless integer or floating-point";
    const char *elems =
        spec->elem ? format_string(ctx, "%d-bit signless integer", elem_bits(spec->elem)) : NULL;
    if (takes_shape(spec) && spec->rank == ANY_RANK)
        return format_string(ctx, "Tosa shape type of at most %d elements", MAX_SHAPE_LENGTH);
    if (takes_shape(spec))
        return format_string(ctx, "Tosa shape type of rank %d", spec->rank);
    if (spec->rank == ONE_ELEMENT)
        return format_string(ctx,
                             "tosa-conformant unranked tensor of %s values or tosa-conformant "
                             "scalar tensor of %s values",
                             elems ? elems : any_scalar,
                             elems                       ? elems
                             : strstr(spec->name, "_zp") ? any_scalar
                                                         : "number");
    if (spec->rank == NONZERO_RANK)
        return spec->kind == OPERAND_LIST ? "variadic of tosa-conformant tensor of at least rank 1"
                                          : "tosa-conformant tensor of at least rank 1";
    if (spec->rank == ANY_RANK)
        return format_string(ctx, "tosa-conformant tensor of %s values", elems ? elems : "number");
    return elems ? format_string(ctx, "%dD tensor of %s values", spec->rank, elems)
                 : format_string(ctx, "%d-d tosa-conformant tensor", spec->rank);
}

static bool rank_fits(const OperandSpec *spec, const Type *type)
{
    if (type->rank == UNRANKED)
        return true;
    switch (spec->rank) {
    case ANY_RANK: return true;
    case NONZERO_RANK: return type->rank > 0;
    case ONE_ELEMENT: return type->rank == 1 && type->dims[0] == 1;
    default: return type->rank == spec->rank;
    }
}

static bool type_fits(const Check *c, const OperandSpec *spec, const Type *type)
{
    if (takes_shape(spec))
        return type->kind == TYPE_SHAPE &&
               (spec->rank == ANY_RANK ? type->dims[0] <= MAX_SHAPE_LENGTH
                                       : type->dims[0] == spec->rank);
    const bool may_be_scalar = tosa_code(c->op) == TOSA_APPLY_SCALE;
    return (type->kind == TYPE_TENSOR || (may_be_scalar && type->kind == TYPE_SCALAR)) &&
           type->elem != ELEM_INDEX && (!spec->elem || type->elem == spec->elem) &&
           (rank_fits(spec, type) || (spec->kind == OPERAND_CONSTANT && type->rank == 0));
}

static bool is_empty(const Type *type)
{
    for (int d = 0; d < type->rank && type->kind == TYPE_TENSOR; d++)
        if (type->dims[d] == 0)
            return true;
    return false;
}

static void check_value(Signature *s, const char *role, int index, const OperandSpec *spec,
                        const Type *type)
{
    Check *c = s->c;
    const bool fits = type_fits(c, spec, type);
    const bool is_rank_zero = fits && spec->kind == OPERAND_CONSTANT && type->rank == 0;
    if (!fits || is_rank_zero || (is_empty(type) && !c->findings)) {
        const char *message = format_string(c->ctx, "%s #%d must be %s, but got '%s'", role, index,
                                            constraint(c->ctx, spec), type_string(c->ctx, type));
        if (!fits)
            refuse(c, "%s for %s", message, spec->name);
        else if (is_rank_zero)
            doubt(c, ALWAYS, "%s: %s must have rank 1" MENDED, message, spec->name);
        else
            doubt(c, ALWAYS, "%s: no dimension may have size zero", message);
    }
    fill_slot(s, spec, type);
}

static void check_operands(Signature *s, const TosaOp *entry, bool constants)
{
    Check *c = s->c;
    const OperandSpec *spec = entry->operands;
    for (int i = 0; i < c->op->operand_count; i++, spec += !spec_is_list(spec)) {
        if ((spec->kind == OPERAND_CONSTANT) != constants)
            continue;
        check_value(s, "operand", i, spec, operand_type(c, i));
        if (!takes_shape(spec))
            continue;
        const TosaCode source = tosa_code(op_operand(c->op, i)->op);
        if (!tosa_gives_shape(source))
            refuse(c,
                   "shape operand is not compile time resolvable: %s must come from "
                   "tosa.const_shape or another operator on shapes",
                   spec->name);
        c->is_draft |= tosa_is_draft(source);
    }
}

/* If the table fixes the rank of the first operand, the results have that rank too. */
static void check_results(Signature *s, const TosaOp *entry)
{
    const Op *op = s->c->op;
    const bool has_rank = entry->operands[0].rank > 0 && !s->c->ignores_result_shapes;
    s->result =
        (OperandSpec){"output", tosa_gives_shape(tosa_code(op)) ? OPERAND_SHAPE : OPERAND_TENSOR,
                      entry->result_slot, has_rank ? entry->operands[0].rank : ANY_RANK, ELEM_NONE};
    for (int i = 0; i < op->result_count && entry->def.code != TOSA_CONST_SHAPE; i++)
        check_value(s, "result", i, &s->result, op->results[i].type);
}

static void check_result_shapes(Check *c)
{
    for (int i = 0; i < c->op->result_count; i++) {
        const Type *declared = c->op->results[i].type;
        if (type_dims_compatible(&(Type){.rank = c->rank, .dims = c->dims}, declared))
            continue;
        (c->loose_result ? misfit : refuse)(
            c, "inferred type(s) '%s' are incompatible with return type(s) of operation '%s'",
            type_string(c->ctx, type_with_dims(c->ctx, declared, c->rank, c->dims)),
            type_string(c->ctx, declared));
    }
}

void check_op(Check *c)
{
    const TosaOp *entry = &tosa_ops[tosa_code(c->op)];
    Signature signature = {.c = c};
    c->rank = UNRANKED;
    check_counts(c, entry);
    if (c->malformed)
        return;
    check_attrs(c, entry);
    /* Constant operands come last, because a zero point is compared with the tensor that it
     * belongs to. */
    check_operands(&signature, entry, false);
    check_results(&signature, entry);
    check_operands(&signature, entry, true);
    if (tosa_is_draft(tosa_code(c->op)))
        require_draft_form(c, ALLOW_OUTSIDE_TARGET, "this operator");
    if (!c->malformed && entry->rule)
        entry->rule(c);
    if (!c->malformed && !c->ignores_result_shapes)
        check_result_shapes(c);
}

void tosa_verify_op(Context *ctx, const Op *op)
{
    check_op(&(Check){.ctx = ctx, .op = op});
}
