#include "ir/builtin.h"

#include "ir/print.h"

#define BUILTIN(op_code, op_name, op_traits)                                                       \
    [op_code] = {.name = op_name,                                                                  \
                 .family = FAMILY_BUILTIN,                                                         \
                 .code = op_code,                                                                  \
                 .traits = op_traits,                                                              \
                 .print = print_builtin}

const OpDef builtin_ops[BUILTIN_COUNT] = {
    BUILTIN(BUILTIN_MODULE, "builtin.module", TRAIT_ISOLATED),
    BUILTIN(BUILTIN_FUNC, "func.func", TRAIT_ISOLATED),
    BUILTIN(BUILTIN_RETURN, "func.return", TRAIT_TERMINATOR),
    BUILTIN(BUILTIN_CALL, "func.call", 0),
    BUILTIN(BUILTIN_CONSTANT, "arith.constant", TRAIT_PURE | TRAIT_CONSTANT),
    BUILTIN(BUILTIN_CAST, "tensor.cast", TRAIT_PURE),
    BUILTIN(BUILTIN_EXTRACT, "tensor.extract", TRAIT_PURE),
    BUILTIN(BUILTIN_IF, "scf.if", TRAIT_PURE),
    BUILTIN(BUILTIN_WHILE, "scf.while", TRAIT_PURE),
    BUILTIN(BUILTIN_CONDITION, "scf.condition", TRAIT_TERMINATOR),
    BUILTIN(BUILTIN_YIELD, "scf.yield", TRAIT_TERMINATOR),
};

Op *enclosing_function(Op *op)
{
    while (op && builtin_code(op) != BUILTIN_FUNC)
        op = op_parent(op);
    return op;
}

Op *module_create(Context *ctx, Loc loc)
{
    Op *module = op_create(&(Builder){.ctx = ctx, .loc = loc}, &builtin_ops[BUILTIN_MODULE], 0,
                           NULL, 0, NULL);
    op_add_regions(ctx, module, 1);
    return module;
}

Value *build_constant(const Builder *b, const Attr *dense)
{
    Op *op = op_create(b, &builtin_ops[BUILTIN_CONSTANT], 0, NULL, 1, &dense->type);
    op_set_attr(b->ctx, op, "value", dense);
    return op_result(op);
}

static const char *symbol_name(const Op *op)
{
    const Attr *name = op_attr(op, "sym_name");
    return name && name->kind == ATTR_STRING ? name->string : NULL;
}

Map module_symbols(Context *ctx, const Op *module)
{
    Map symbols = {0};
    FOR_EACH_OP (op, &module->regions[0])
        if (symbol_name(op) && !map_get(&symbols, symbol_name(op)))
            map_put(ctx, &symbols, symbol_name(op), op);
    return symbols;
}

bool extracts_only_element(const Op *op)
{
    return builtin_code(op) == BUILTIN_EXTRACT && type_is_static(op_operand_type(op, 0)) &&
           type_count(op_operand_type(op, 0)) == 1;
}

const Type *func_type(const Op *func)
{
    return op_attr(func, "function_type")->type;
}

void func_update_type(Context *ctx, Op *func)
{
    const Block *body = &func->regions[0];
    const int input_count = body->arguments.count;
    const int result_count = body->last->operand_count;
    const Type **types = NEW_ARRAY(ctx, const Type *, input_count + result_count);
    for (int i = 0; i < input_count; i++)
        types[i] = body->arguments.items[i]->type;
    for (int i = 0; i < result_count; i++)
        types[input_count + i] = op_operand_type(body->last, i);
    const Type *type = type_function(ctx, input_count, types, result_count, types + input_count);
    op_set_attr(ctx, func, "function_type", attr_type(ctx, type));
}

/* Each exporter has its own key, whose value is a string or a list that starts with one. */
static const char *signature_name(const Attr *dicts, int index)
{
    static const char *const keys[] = {PORT_NAME_ATTR, "tf_saved_model.index_path", "onnx.name"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        const Attr *name = dict_get(array_item(dicts, index, ATTR_DICT), keys[i]);
        if (name && name->kind == ATTR_ARRAY && name->count)
            name = name->items[0];
        if (name && name->kind == ATTR_STRING && name->count)
            return name->string;
    }
    return NULL;
}

const char *func_argument_name(const Op *func, int index)
{
    return signature_name(op_attr(func, "arg_attrs"), index);
}

const char *func_result_name(const Op *func, int index)
{
    return signature_name(op_attr(func, "res_attrs"), index);
}

static const char *name_at(const Attr *names, int index)
{
    const Attr *name = array_item(names, index, ATTR_STRING);
    return name && name->count ? name->string : NULL;
}

const char *func_extent_name(const Op *func, int argument, int axis)
{
    const Attr *port = array_item(op_attr(func, "arg_attrs"), argument, ATTR_DICT);
    return name_at(dict_get(port, EXTENT_NAMES_ATTR), axis);
}

const char *value_name(const Value *result)
{
    return result->op ? name_at(op_attr(result->op, RESULT_NAMES_ATTR), result->index) : NULL;
}
