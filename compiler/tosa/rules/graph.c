/* Constants, custom operators, control flow and variables. */
#include <inttypes.h>

#include "tosa/rules/rules.h"
#include "tosa/shape.h"

void const_rule(Check *c)
{
    const Attr *values = op_attr(c->op, "values");
    const Type *result = op_result(c->op)->type;
    if (values->type->kind != TYPE_TENSOR || !type_is_static(values->type))
        refuse(c, "expected tensors for attr/result type");
    else if (values->type->elem != result->elem)
        refuse(c, "expected same attr/result element types, got '%s' and '%s'",
               elem_name(values->type->elem), elem_name(result->elem));
    else if (declared_type(c) && !type_dims_compatible(values->type, result))
        refuse(c,
               "failed to verify that all of {values, output} have same shape, got '%s' and '%s'",
               type_string(c->ctx, values->type), type_string(c->ctx, result));
    else
        give_shape_of(c, values->type);
}

void const_shape_rule(Check *c)
{
    const Type *values = op_attr(c->op, "values")->type;
    const Type *result = op_result(c->op)->type;
    if (result->kind != TYPE_SHAPE)
        refuse(c, "result #0 must be a !tosa.shape, but got '%s'", type_string(c->ctx, result));
    else if (values->elem != ELEM_INDEX)
        refuse(c, "attribute 'values' failed to satisfy constraint: index elements attribute");
    else if (values->rank != 1)
        refuse(c, "expect elements in attribute values with rank 1, got rank %d", values->rank);
    else if (values->dims[0] != result->dims[0] && !(values->dims[0] == 1 && result->dims[0] == 0))
        refuse(c,
               "expect number of elements in attribute values (%" PRId64
               ") to be equal to the rank (%" PRId64 ") for the result shape type",
               values->dims[0], result->dims[0]);
    else if (!op_attr(c->op, "values")->data && result->dims[0])
        refuse(c, "has had its values elided");
}

void custom_rule(Check *c)
{
    check_level(c, LIMIT_LIST, "input_list", c->op->operand_count);
    check_level(c, LIMIT_LIST, "output_list", c->op->result_count);
}

/* The types of some operands, results or block arguments. */
typedef struct {
    const char *name;
    int count;
    enum { OPERANDS, RESULTS, ARGUMENTS } of;
    const Op *op;
    int at; /* the first operand, or the region */
} TypeList;

static const Type *list_type(const TypeList *list, int i)
{
    switch (list->of) {
    case OPERANDS: return op_operand_type(list->op, list->at + i);
    case RESULTS: return list->op->results[i].type;
    default: return list->op->regions[list->at].arguments.items[i]->type;
    }
}

static TypeList operand_list(const char *name, const Op *op, int first)
{
    return (TypeList){name, op->operand_count - first, OPERANDS, op, first};
}

static TypeList argument_list(const char *name, const Op *op, int region)
{
    return (TypeList){name, op->regions[region].arguments.count, ARGUMENTS, op, region};
}

static TypeList output_list(const Op *op)
{
    return (TypeList){"'output_list'", op->result_count, RESULTS, op, 0};
}

static void match_lists(Check *c, TypeList a, TypeList b)
{
    if (a.count != b.count) {
        refuse(c, "require same number of values in %s (%d) and %s (%d)", a.name, a.count, b.name,
               b.count);
        return;
    }
    for (int i = 0; i < a.count; i++) {
        const char *mismatch =
            type_mismatch(c->ctx, a.name, list_type(&a, i), b.name, list_type(&b, i));
        if (mismatch)
            refuse(c, "%s, at position %d", mismatch, i);
    }
}

static bool regions_yield(Check *c)
{
    for (int r = 0; r < c->op->region_count; r++)
        if (tosa_code(c->op->regions[r].last) != TOSA_YIELD)
            refuse(c, "expects regions to end with 'tosa.yield', and region #%d does not", r);
    return !c->malformed;
}

static void check_condition(Check *c, const char *name, const Type *type)
{
    for (int d = 0; d < type->rank; d++)
        if (extents_differ(type->dims[d], 1))
            refuse(c, "%s must be a size 1 tensor, got '%s'", name, type_string(c->ctx, type));
    if (type->elem != ELEM_I1)
        refuse(c, "%s must be a boolean tensor, got '%s'", name, type_string(c->ctx, type));
}

static void check_control_flow_levels(Check *c, int input_count)
{
    int depth = 0;
    for (const Op *op = c->op; op && c->env; op = op_parent(op))
        depth += tosa_code(op) == TOSA_COND_IF || tosa_code(op) == TOSA_WHILE_LOOP;
    check_level(c, LIMIT_NESTING, "tosa_nesting_depth + 1", depth);
    check_level(c, LIMIT_LIST, "inputs", input_count);
    check_level(c, LIMIT_LIST, "outputs", c->op->result_count);
}

void cond_if_rule(Check *c)
{
    const Op *op = c->op;
    const TypeList inputs = operand_list("'input_list'", op, 1);
    if (!regions_yield(c))
        return;
    match_lists(c, argument_list("'then_graph' arguments", op, 0), inputs);
    match_lists(c, argument_list("'else_graph' arguments", op, 1), inputs);
    match_lists(c, operand_list("'then_graph' results", op->regions[0].last, 0), output_list(op));
    match_lists(c, operand_list("'else_graph' results", op->regions[1].last, 0), output_list(op));
    check_condition(c, "'condition'", operand_type(c, 0));
    check_control_flow_levels(c, inputs.count);
}

void while_loop_rule(Check *c)
{
    const Op *op = c->op;
    const TypeList inputs = operand_list("'input_list'", op, 0);
    if (!regions_yield(c))
        return;
    match_lists(c, inputs, output_list(op));
    match_lists(c, argument_list("'cond_graph' arguments", op, 0), inputs);
    match_lists(c, argument_list("'body_graph' arguments", op, 1), inputs);
    match_lists(c, operand_list("'body_graph' results", op->regions[1].last, 0), inputs);
    const Op *test = op->regions[0].last;
    if (test->operand_count == 1)
        check_condition(c, "'cond_graph' result", op_operand_type(test, 0));
    else
        refuse(c, "require 'cond_graph' only have one result, got %d", test->operand_count);
    check_control_flow_levels(c, inputs.count);
}

void variable_rule(Check *c)
{
    const Type *type = tosa_variable_type(c->ctx, c->op);
    const Attr *initial = op_attr(c->op, "initial_value");
    if (!type) {
        refuse(c, "attribute 'var_shape' must hold at most %d extents, as index elements",
               MAX_RANK);
        return;
    }
    c->elems[SLOT_IN] = type->elem;
    if (initial && (initial->type->elem != type->elem || !type_same_dims(initial->type, type)))
        refuse(c, "has the type '%s', but an initial value of '%s'", type_string(c->ctx, type),
               type_string(c->ctx, initial->type));
}
