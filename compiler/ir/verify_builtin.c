/* The rules of the builtin, func, arith, tensor and scf ops. */
#include "ir/builtin.h"
#include "ir/print.h"
#include "ir/verify.h"

enum { ANY_COUNT = -1 };

static const struct {
    int operands, results, regions;
} builtin_counts[BUILTIN_COUNT] = {
    [BUILTIN_MODULE] = {0, 0, 1},
    [BUILTIN_FUNC] = {0, 0, 1},
    [BUILTIN_RETURN] = {ANY_COUNT, 0, 0},
    [BUILTIN_CALL] = {ANY_COUNT, ANY_COUNT, 0},
    [BUILTIN_CONSTANT] = {0, 1, 0},
    [BUILTIN_CAST] = {1, 1, 0},
    [BUILTIN_EXTRACT] = {ANY_COUNT, 1, 0},
    [BUILTIN_IF] = {1, ANY_COUNT, 2},
    [BUILTIN_WHILE] = {ANY_COUNT, ANY_COUNT, 2},
    [BUILTIN_CONDITION] = {ANY_COUNT, 0, 0},
    [BUILTIN_YIELD] = {ANY_COUNT, 0, 0},
};

static bool has_count(Context *ctx, const Op *op, const char *what, int count, int expected)
{
    if (expected != ANY_COUNT && count != expected)
        op_error(ctx, op, "expected %d %s, but found %d", expected, what, count);
    return expected == ANY_COUNT || count == expected;
}

static const Attr *required_attr(Context *ctx, const Op *op, const char *name, AttrKind kind)
{
    const Attr *attr = op_attr(op, name);
    if (!attr)
        op_error(ctx, op, "requires attribute '%s'", name);
    else if (attr->kind != kind)
        op_error(ctx, op, "attribute '%s' is of the wrong kind", name);
    return attr && attr->kind == kind ? attr : NULL;
}

/* NULL for an op that is no function, or whose type is malformed. */
static const Type *signature(const Op *op)
{
    const Attr *attr = builtin_code(op) == BUILTIN_FUNC ? op_attr(op, "function_type") : NULL;
    return attr && attr->kind == ATTR_TYPE && attr->type->kind == TYPE_FUNCTION ? attr->type : NULL;
}

static void check_same_type(Context *ctx, const Op *op, const char *what, int index,
                            const Type *type, const char *source, const Type *expected)
{
    if (type != expected)
        op_error(ctx, op, "type of %s %d ('%s') doesn't match %s ('%s')", what, index,
                 type_string(ctx, type), source, type_string(ctx, expected));
}

/* Gives the terminator of the region, if it is the right one. */
static const Op *ends_with(Context *ctx, const Op *op, int region, BuiltinCode code)
{
    const Op *last = op->regions[region].last;
    if (builtin_code(last) == code)
        return last;
    op_error(ctx, op, "expects region #%d to end with '%s'", region, builtin_ops[code].name);
    return NULL;
}

static void verify_visibility(Context *ctx, const Op *op)
{
    const char *name = "sym_visibility";
    if (op_attr(op, name) && required_attr(ctx, op, name, ATTR_STRING) &&
        !op_string_is(op, name, "public") && !op_string_is(op, name, "private") &&
        !op_string_is(op, name, "nested"))
        op_error(
            ctx, op,
            "visibility expected to be one of [\"public\", \"private\", \"nested\"], but got %s",
            quoted_name(ctx, op_string(op, name)));
}

static void verify_top_level(Context *ctx, const Op *op)
{
    if (op_parent(op) && builtin_code(op_parent(op)) != BUILTIN_MODULE)
        op_error(ctx, op, "must be directly inside a module");
}

static void verify_module(Context *ctx, const Op *module, const Map *symbols)
{
    verify_top_level(ctx, module);
    if (op_attr(module, "sym_name"))
        required_attr(ctx, module, "sym_name", ATTR_STRING);
    FOR_EACH_OP (op, &module->regions[0]) {
        const Attr *name = op_attr(op, "sym_name");
        const Op *first = name && name->kind == ATTR_STRING ? map_get(symbols, name->string) : op;
        if (first && first != op) {
            op_error(ctx, op, "redefinition of symbol named '%s'", name->string);
            diag_note(ctx, first->loc, "see existing symbol definition here");
        }
    }
}

static void verify_port_attrs(Context *ctx, const Op *func, const char *name, int count)
{
    const Attr *dicts = op_attr(func, name);
    bool is_right = !dicts || (dicts->kind == ATTR_ARRAY && dicts->count == count);
    for (int i = 0; dicts && is_right && i < count; i++)
        is_right = dicts->items[i]->kind == ATTR_DICT;
    if (!is_right)
        op_error(ctx, func, "expects '%s' to be an array of %d dictionaries", name, count);
}

static void verify_func(Context *ctx, const Op *func)
{
    const Type *type = signature(func);
    const Block *body = &func->regions[0];
    required_attr(ctx, func, "sym_name", ATTR_STRING);
    verify_visibility(ctx, func);
    if (!type)
        op_error(ctx, func, "requires attribute 'function_type' to be a function type");
    verify_top_level(ctx, func);
    if (type) {
        verify_port_attrs(ctx, func, "arg_attrs", type->input_count);
        verify_port_attrs(ctx, func, "res_attrs", type->result_count);
    }
    if (!type || (!body->first && !body->arguments.count))
        return;
    if (has_count(ctx, func, "block arguments", body->arguments.count, type->input_count))
        for (int i = 0; i < type->input_count; i++)
            check_same_type(ctx, func, "entry block argument", i, body->arguments.items[i]->type,
                            "the function's signature", type->inputs[i]);
    ends_with(ctx, func, 0, BUILTIN_RETURN);
}

static void verify_return(Context *ctx, const Op *op)
{
    const Type *type = signature(op_parent(op));
    if (builtin_code(op_parent(op)) != BUILTIN_FUNC)
        op_error(ctx, op, "expects parent op 'func.func'");
    else if (type && op->operand_count != type->result_count)
        op_error(ctx, op, "has %d operands, but enclosing function returns %d", op->operand_count,
                 type->result_count);
    else
        for (int i = 0; type && i < op->operand_count; i++)
            check_same_type(ctx, op, "return operand", i, op_operand_type(op, i),
                            "function result type", type->results[i]);
}

static void verify_call(Context *ctx, const Op *call, const Map *symbols)
{
    const Attr *callee = required_attr(ctx, call, "callee", ATTR_SYMBOL);
    if (!callee || !symbols)
        return;

    const Type *type = signature(map_get(symbols, callee->string));
    if (!type) {
        op_error(ctx, call, "'%s' does not reference a valid function", callee->string);
        return;
    }
    if (has_count(ctx, call, "operands for the callee", call->operand_count, type->input_count))
        for (int i = 0; i < call->operand_count; i++)
            check_same_type(ctx, call, "operand", i, op_operand_type(call, i),
                            "the callee's argument", type->inputs[i]);
    if (has_count(ctx, call, "results for the callee", call->result_count, type->result_count))
        for (int i = 0; i < call->result_count; i++)
            check_same_type(ctx, call, "result", i, call->results[i].type, "the callee's result",
                            type->results[i]);
}

static void verify_constant(Context *ctx, const Op *op)
{
    const Attr *value = op_attr(op, "value");
    if (!value)
        op_error(ctx, op, "requires attribute 'value'");
    else if (value->kind == ATTR_DENSE || value->kind == ATTR_SCALAR)
        check_same_type(ctx, op, "result", 0, op_result(op)->type, "its value", value->type);
    else if (value->kind != ATTR_OPAQUE)
        op_error(ctx, op, "value must be an integer, float, or elements attribute");
}

static void verify_cast(Context *ctx, const Op *op)
{
    const Type *from = op_operand_type(op, 0);
    const Type *to = op_result(op)->type;
    if (from->kind != TYPE_TENSOR || to->kind != TYPE_TENSOR || from->elem != to->elem ||
        !type_dims_compatible(from, to))
        op_error(ctx, op, "operand type '%s' and result type '%s' are cast incompatible",
                 type_string(ctx, from), type_string(ctx, to));
}

static void verify_extract(Context *ctx, const Op *op)
{
    const Type *tensor = op->operand_count ? op_operand_type(op, 0) : NULL;
    /* After bufferization, a condition is read from its buffer without indices, whatever the
     * rank. */
    const bool reads_condition = op->operand_count == 1 && tensor->elem == ELEM_I1 &&
                                 type_is_static(tensor) && type_count(tensor) == 1;
    if (!tensor || (tensor->kind != TYPE_TENSOR && tensor->kind != TYPE_BUFFER) ||
        tensor->rank == UNRANKED)
        op_error(ctx, op, "operand #0 must be a ranked tensor");
    else if (has_count(ctx, op, "indices", op->operand_count - 1,
                       reads_condition ? 0 : tensor->rank))
        check_same_type(ctx, op, "result", 0, op_result(op)->type, "the tensor's element type",
                        type_of_element(ctx, tensor));
}

static bool has_condition(Context *ctx, const Op *op)
{
    const bool has = op->operand_count && op_operand_type(op, 0) == type_scalar(ctx, ELEM_I1);
    if (!has)
        op_error(ctx, op, "operand #0 must be 1-bit signless integer");
    return has;
}

/* The operands of `from`, less the first `skipped`, become the arguments of `block`. */
static void check_passed_arguments(Context *ctx, const Op *from, int skipped, const Block *block)
{
    if (has_count(ctx, from, "operands", from->operand_count, skipped + block->arguments.count))
        for (int i = skipped; i < from->operand_count; i++)
            check_same_type(ctx, from, "operand", i, op_operand_type(from, i),
                            "the block's argument", block->arguments.items[i - skipped]->type);
}

static void check_passed_results(Context *ctx, const Op *from, int skipped, const Op *parent)
{
    if (has_count(ctx, from, "operands", from->operand_count, skipped + parent->result_count))
        for (int i = skipped; i < from->operand_count; i++)
            check_same_type(ctx, from, "operand", i, op_operand_type(from, i),
                            "the parent's result", parent->results[i - skipped].type);
}

static void verify_if(Context *ctx, const Op *op)
{
    has_condition(ctx, op);
    for (int r = 0; r < 2; r++) {
        has_count(ctx, op, "block arguments", op->regions[r].arguments.count, 0);
        const Op *yield = ends_with(ctx, op, r, BUILTIN_YIELD);
        if (yield)
            check_passed_results(ctx, yield, 0, op);
    }
}

static void verify_while(Context *ctx, const Op *op)
{
    const Op *condition = ends_with(ctx, op, 0, BUILTIN_CONDITION);
    const Op *yield = ends_with(ctx, op, 1, BUILTIN_YIELD);
    check_passed_arguments(ctx, op, 0, &op->regions[0]);
    if (condition && has_condition(ctx, condition)) {
        check_passed_arguments(ctx, condition, 1, &op->regions[1]);
        check_passed_results(ctx, condition, 1, op);
    }
    if (yield)
        check_passed_arguments(ctx, yield, 0, &op->regions[0]);
}

void verify_builtin(Context *ctx, const Op *op, const Map *symbols)
{
    const BuiltinCode code = builtin_code(op);
    if (!has_count(ctx, op, "operands", op->operand_count, builtin_counts[code].operands) ||
        !has_count(ctx, op, "results", op->result_count, builtin_counts[code].results) ||
        !has_count(ctx, op, "regions", op->region_count, builtin_counts[code].regions))
        return;
    switch (code) {
    case BUILTIN_MODULE: verify_module(ctx, op, symbols); break;
    case BUILTIN_FUNC: verify_func(ctx, op); break;
    case BUILTIN_RETURN: verify_return(ctx, op); break;
    case BUILTIN_CALL: verify_call(ctx, op, symbols); break;
    case BUILTIN_CONSTANT: verify_constant(ctx, op); break;
    case BUILTIN_CAST: verify_cast(ctx, op); break;
    case BUILTIN_EXTRACT: verify_extract(ctx, op); break;
    case BUILTIN_IF: verify_if(ctx, op); break;
    case BUILTIN_WHILE: verify_while(ctx, op); break;
    default: break;
    }
}
