/* The globals of MLIR's ml_program dialect, which IREE and --tosa-to-mlprogram write for state:
 *
 *     ml_program.global private mutable @sum(dense<0> : tensor<4xi8>) : tensor<4xi8>
 *     %0 = ml_program.global_load @sum : tensor<4xi8>
 *  => tosa.variable @sum = dense<0> : tensor<4xi8>
 *     %0 = tosa.variable_read @sum : tensor<4xi8>
 *
 * A global that is not mutable becomes a constant at each load. */
#include "import/upgrade/steps.h"
#include "import/upgrade/upgrade.h"
#include "ir/builtin.h"
#include "ir/print.h"

const OpDef global_ops[GLOBAL_OP_COUNT] = {
    [GLOBAL] = {.name = "ml_program.global", .family = FAMILY_FOREIGN},
    [GLOBAL_LOAD] = {.name = "ml_program.global_load", .family = FAMILY_FOREIGN},
    [GLOBAL_LOAD_CONST] = {.name = "ml_program.global_load_const", .family = FAMILY_FOREIGN},
    [GLOBAL_STORE] = {.name = "ml_program.global_store", .family = FAMILY_FOREIGN},
};

bool is_global_op(const OpDef *def)
{
    for (int i = 0; i < GLOBAL_OP_COUNT; i++)
        if (def == &global_ops[i])
            return true;
    return false;
}

static void check_counts(Context *ctx, const Op *op, int operands, int results)
{
    if (op->operand_count != operands || op->result_count != results || op->region_count)
        op_fatal(ctx, op, "expected %d operands, %d results and no region", operands, results);
}

static void check_fits(Context *ctx, const Op *op, const char *what, const Type *type,
                       const Op *global)
{
    const Type *declared = op_attr(global, "type")->type;
    if (type->kind != TYPE_TENSOR || type->elem != declared->elem ||
        !type_dims_compatible(type, declared))
        op_fatal(ctx, op, "has %s of '%s', but the global %s is '%s'", what, type_string(ctx, type),
                 quoted_name(ctx, op_string(global, "sym_name")), type_string(ctx, declared));
}

static void check_global(Context *ctx, const Op *global)
{
    const Attr *type = op_attr(global, "type");
    const Attr *value = op_attr(global, "value");
    check_counts(ctx, global, 0, 0);
    if (!op_string(global, "sym_name"))
        op_fatal(ctx, global, "requires attribute 'sym_name'");
    if (!type || type->kind != ATTR_TYPE || type->type->kind != TYPE_TENSOR)
        op_fatal(ctx, global, "must hold a tensor to be read as a TOSA variable or constant");
    if (value && value->kind != ATTR_DENSE)
        op_fatal(ctx, global,
                 "has a value that is external, or no tensor of numbers; export the model with its "
                 "values inside");
    if (value)
        check_fits(ctx, global, "an initial value", value->type, global);
    else if (!op_attr(global, "is_mutable"))
        op_fatal(ctx, global, "immutable global must have an initial value");
}

static void upgrade_access(Context *ctx, Op *op, const Map *globals)
{
    const bool stores = op->def == &global_ops[GLOBAL_STORE];
    const char *name = op_string(op, "global");
    check_counts(ctx, op, stores, !stores);
    const Op *global = name ? map_get(globals, name) : NULL;
    if (!global)
        op_fatal(ctx, op, "undefined global: %s", quoted_name(ctx, name ? name : ""));
    check_fits(ctx, op, "a value", stores ? op_operand_type(op, 0) : op_result(op)->type, global);
    op_remove_attr(op, "global");
    if (!op_attr(global, "is_mutable")) {
        if (stores)
            op_fatal(ctx, op, "cannot store to the immutable global %s", quoted_name(ctx, name));
        op->def = &tosa_ops[TOSA_CONST].def;
        op_set_attr(ctx, op, "values", op_attr(global, "value"));
        return;
    }
    if (op->def == &global_ops[GLOBAL_LOAD_CONST])
        op_fatal(ctx, op, "cannot load as const from the mutable global %s",
                 quoted_name(ctx, name));
    op->def = &tosa_ops[stores ? TOSA_VARIABLE_WRITE : TOSA_VARIABLE_READ].def;
    op_set_attr(ctx, op, "name", attr_string(ctx, name));
}

static void upgrade_accesses(Context *ctx, Op *op, const Map *globals)
{
    if (builtin_code(op) == BUILTIN_MODULE) {
        upgrade_globals(ctx, op);
        return;
    }
    if (op->def == &global_ops[GLOBAL] && builtin_code(op_parent(op)) != BUILTIN_MODULE)
        op_fatal(ctx, op, "must lie directly in a module");
    if (op->def != &global_ops[GLOBAL] && is_global_op(op->def))
        upgrade_access(ctx, op, globals);
    for (int r = 0; r < op->region_count; r++)
        FOR_EACH_OP (inner, &op->regions[r])
            upgrade_accesses(ctx, inner, globals);
}

/* State has one size, so an initial value settles the extents that the type leaves open. The
 * upgrade of variables then splits the type. */
static void become_variable(Context *ctx, Op *global)
{
    const Attr *value = op_attr(global, "value");
    const Type *type = op_attr(global, "type")->type;
    if (value)
        op_set_attr(
            ctx, global, "type",
            attr_type(ctx, type_with_dims(ctx, type, value->type->rank, value->type->dims)));
    global->def = &tosa_ops[TOSA_VARIABLE].def;
    rename_attr(ctx, global, "value", "initial_value");
    op_remove_attr(global, "is_mutable");
    op_remove_attr(global, "sym_visibility");
}

void upgrade_globals(Context *ctx, Op *module)
{
    if (module->region_count != 1)
        return;
    Map globals = {0};
    FOR_EACH_OP (op, &module->regions[0]) {
        if (op->def != &global_ops[GLOBAL])
            continue;
        check_global(ctx, op);
        const char *name = op_string(op, "sym_name");
        if (map_get(&globals, name))
            op_fatal(ctx, op, "redefines the global %s", quoted_name(ctx, name));
        map_put(ctx, &globals, name, op);
    }
    FOR_EACH_OP (op, &module->regions[0])
        upgrade_accesses(ctx, op, &globals);
    FOR_EACH_OP (op, &module->regions[0]) {
        if (op->def == &global_ops[GLOBAL] && op_attr(op, "is_mutable"))
            become_variable(ctx, op);
        else if (op->def == &global_ops[GLOBAL])
            op_erase(op);
    }
    map_clear(ctx, &globals);
}
