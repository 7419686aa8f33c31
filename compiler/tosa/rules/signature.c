/* Holds an op to the operands, results and attributes in its entry of the table, then runs its
 * rule. */
#include <string.h>

#include "support/text.h"
#include "tosa/rules/check.h"

typedef struct {
    Check *c;
    const char *holders[SLOT_COUNT]; /* the name of the first value in each slot */
} Signature;

static void check_counts(Check *c, const TosaOp *entry)
{
    const Op *op = c->op;
    int fixed = 0;
    while (entry->operands[fixed].name && entry->operands[fixed].kind != OPERAND_LIST)
        fixed++;
    const bool has_list = entry->operands[fixed].name;
    if (has_list ? op->operand_count < fixed : op->operand_count != fixed)
        refuse(c, "expected %d%s operands, but found %d", fixed, has_list ? " or more" : "",
               op->operand_count);
    if (entry->result_count != ANY_RESULT_COUNT && op->result_count != entry->result_count)
        refuse(c, "expected %d results, but found %d", entry->result_count, op->result_count);
    if (op->region_count != entry->region_count)
        refuse(c, "expected %d regions, but found %d", entry->region_count, op->region_count);
}

static bool is_keyword(const AttrSpec *spec, const char *word)
{
    for (const char *const *keyword = spec->keywords; *keyword; keyword++)
        if (strcmp(*keyword, word) == 0)
            return true;
    return false;
}

static bool attr_fits(const AttrSpec *spec, const Attr *attr)
{
    if (attr->kind != spec->kind)
        return false;
    switch (spec->kind) {
    case ATTR_SCALAR: return !spec->elem || attr->type->elem == spec->elem;
    case ATTR_INTS:
        return attr->type->elem == spec->elem && (!spec->length || attr->count == spec->length);
    case ATTR_ENUM: return is_keyword(spec, attr->string);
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
        return spec->length ? format_string(ctx, "%s dense array attribute with exactly %d elements",
                                            elem, spec->length)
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

/* The zero points of a rescale may be signless where its tensors are unsigned. */
static void fill_slot(Signature *s, TypeSlot slot, const char *name, Elem elem)
{
    Check *c = s->c;
    if (slot == SLOT_FREE)
        return;
    if (!s->holders[slot]) {
        s->holders[slot] = name;
        c->elems[slot] = elem;
    }
    const Elem first = c->elems[slot];
    if (tosa_code(c->op) == TOSA_RESCALE ? elem_signless(elem) == elem_signless(first)
                                         : elem == first)
        return;
    refuse(c, "requires the same element type for %s and %s, got '%s' and '%s'", s->holders[slot],
           name, elem_name(first), elem_name(elem));
}

static bool is_number_tensor(const Check *c, const Type *type)
{
    const bool may_be_scalar = tosa_code(c->op) == TOSA_APPLY_SCALE;
    return (type->kind == TYPE_TENSOR || (may_be_scalar && type->kind == TYPE_SCALAR)) &&
           type->elem != ELEM_INDEX;
}

/* What the operand must be and is not, or NULL. */
static const char *unmet_constraint(Check *c, const OperandSpec *spec, const Type *type)
{
    Context *ctx = c->ctx;
    if (spec->kind == OPERAND_SHAPE) {
        if (type->kind != TYPE_SHAPE || type->dims[0] > MAX_SHAPE_LENGTH)
            return format_string(ctx, "a !tosa.shape of at most %d elements", MAX_SHAPE_LENGTH);
        const bool fits = spec->rank == ANY_RANK || type->dims[0] == spec->rank;
        return fits ? NULL : format_string(ctx, "Tosa shape type of rank %d", spec->rank);
    }
    if (!is_number_tensor(c, type))
        return "tosa-conformant tensor of number values";
    if (spec->elem && type->elem != spec->elem)
        return format_string(ctx, "tosa-conformant tensor of %d-bit signless integer values",
                             elem_bits(spec->elem));
    if (type->rank == UNRANKED)
        return NULL;
    if (spec->rank == NONZERO_RANK && type->rank == 0)
        return "tosa-conformant tensor of at least rank 1";
    if (spec->kind == OPERAND_CONSTANT && type->rank == 0) {
        forbid(c, ALWAYS, "%s must be a tensor of rank 1, but got '%s'" MENDED, spec->name,
               type_string(ctx, type));
        return NULL;
    }
    if (spec->rank == ONE_ELEMENT && (type->rank != 1 || type->dims[0] != 1))
        return "tosa-conformant scalar tensor of number values, with rank 1 and one element";
    if (spec->rank > 0 && type->rank != spec->rank)
        return format_string(ctx, "%d-d tosa-conformant tensor", spec->rank);
    return NULL;
}

static void check_shape_source(Check *c, int operand)
{
    const Op *source = op_operand(c->op, operand)->op;
    if (tosa_code(source) == TOSA_CONST_SHAPE)
        return;
    if (source && source->def->family == FAMILY_FOREIGN)
        forbid(c, ALWAYS, "shape operand %s must come from tosa.const_shape in TOSA 1.0",
               operand_name(c, operand));
    else
        refuse(c, "shape operand is not compile time resolvable: %s must come from tosa.const_shape",
               operand_name(c, operand));
}

static void check_operands(Signature *s, const TosaOp *entry)
{
    Check *c = s->c;
    const OperandSpec *spec = entry->operands;
    for (int i = 0; i < c->op->operand_count; i++, spec += spec->kind != OPERAND_LIST) {
        const Type *type = operand_type(c, i);
        const char *constraint = unmet_constraint(c, spec, type);
        if (constraint)
            refuse(c, "operand #%d must be %s, but got '%s' for %s", i, constraint,
                   operand_string(c, i), spec->name);
        else if (spec->kind == OPERAND_SHAPE)
            check_shape_source(c, i);
        else
            fill_slot(s, spec->slot, spec->name, type->elem);
    }
}

static void check_results(Signature *s, const TosaOp *entry)
{
    Check *c = s->c;
    for (int i = 0; i < c->op->result_count && entry->def.code != TOSA_CONST_SHAPE; i++) {
        const Type *type = c->op->results[i].type;
        if (!is_number_tensor(c, type))
            refuse(c, "result #%d must be tosa-conformant tensor of number values, but got '%s'", i,
                   type_string(c->ctx, type));
        fill_slot(s, entry->result_slot, "output", type->elem);
    }
}

static void check_result_shapes(Check *c)
{
    for (int i = 0; i < c->op->result_count; i++) {
        const Type *declared = c->op->results[i].type;
        Type inferred = *declared;
        inferred.rank = c->rank;
        inferred.dims = c->dims;
        if (!type_dims_compatible(&inferred, declared))
            refuse(c, "inferred type(s) '%s' are incompatible with return type(s) of operation '%s'",
                   type_string(c->ctx, &inferred), type_string(c->ctx, declared));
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
    check_results(&signature, entry);
    check_operands(&signature, entry);
    if (!c->malformed && entry->rule)
        entry->rule(c);
    if (!c->malformed && !c->ignores_result_shapes)
        check_result_shapes(c);
}

void tosa_verify_op(Context *ctx, const Op *op)
{
    check_op(&(Check){.ctx = ctx, .op = op});
}
