#include "passes/frontend/variables.h"

#include "ir/builtin.h"
#include "support/text.h"
#include "tosa/shape.h"

Variables variables_of(Context *ctx, Op *module)
{
    return (Variables){ctx, module, module_symbols(ctx, module)};
}

static Op *declare_variable(Context *ctx, Op *module, Loc loc, const char *name,
                            const Attr *initial)
{
    const Type *type = initial->type;
    Builder at = builder_at_end(ctx, &module->regions[0], loc);
    for (at.before = at.block->first; tosa_code(at.before) == TOSA_VARIABLE;)
        at.before = at.before->next;
    Op *op = op_create(&at, &tosa_ops[TOSA_VARIABLE].def, 0, NULL, 0, NULL);
    op_set_attr(ctx, op, "sym_name", attr_string(ctx, name));
    op_set_attr(ctx, op, "var_shape",
                attr_dense_ints(ctx, type_tensor_1d(ctx, ELEM_INDEX, type->rank), type->dims));
    op_set_attr(ctx, op, "type", attr_type(ctx, type_scalar(ctx, type->elem)));
    op_set_attr(ctx, op, "initial_value", initial);
    return op;
}

Op *add_variable(Variables *variables, Loc loc, const char *stem, const Attr *initial)
{
    Context *ctx = variables->ctx;
    const char *name = intern(ctx, stem);
    for (int number = 2; map_get(&variables->symbols, name); number++)
        name = intern(ctx, format_string(ctx, "%s_%d", stem, number));
    Op *variable = declare_variable(ctx, variables->module, loc, name, initial);
    map_put(ctx, &variables->symbols, name, variable);
    return variable;
}

Value *make_read(const Builder *b, const Op *variable)
{
    Value *value = tosa_build(b, TOSA_VARIABLE_READ, tosa_variable_type(b->ctx, variable), 0, NULL);
    op_set_attr(b->ctx, value->op, "name", op_attr(variable, "sym_name"));
    return value;
}

void make_write(const Builder *b, const Op *variable, Value *value)
{
    Op *write = op_create(b, &tosa_ops[TOSA_VARIABLE_WRITE].def, 1, &value, 0, NULL);
    op_set_attr(b->ctx, write, "name", op_attr(variable, "sym_name"));
}
