#include "import/upgrade/upgrade.h"

#include "import/upgrade/steps.h"

const OpDef retired_ops[] = {{0}};

static void upgrade_variable(Context *ctx, Op *op)
{
    rename_attr(ctx, op, "name", "sym_name");
    const Attr *type = op_attr(op, "type");
    if (!type || type->kind != ATTR_TYPE || type->type->kind != TYPE_TENSOR)
        return;
    Type element = *type->type;
    if (element.rank == UNRANKED)
        op_fatal(ctx, op, "must have a ranked type");
    int64_t extents[MAX_RANK];
    for (int d = 0; d < element.rank; d++)
        extents[d] = element.dims[d] == DYNAMIC ? -1 : element.dims[d];
    op_set_attr(ctx, op, "var_shape",
                attr_dense_ints(ctx, type_tensor_1d(ctx, ELEM_INDEX, element.rank), extents));
    element.kind = element.elem ? TYPE_SCALAR : TYPE_OPAQUE;
    element.rank = 0;
    op_set_attr(ctx, op, "type", attr_type(ctx, type_intern(ctx, &element)));
}

static void upgrade_op(Op *op, void *ctx)
{
    if (tosa_code(op) == TOSA_VARIABLE)
        upgrade_variable(ctx, op);
    if (tosa_code(op))
        normalize_attrs(ctx, op);
}

void upgrade_module(Context *ctx, Op *module)
{
    op_walk(module, upgrade_op, ctx);
}
