/* MLIR text states no version, and frameworks ship snapshots from between releases. So each op
 * is upgraded according to its own form: its name, its attributes and its number of operands. */
#include "import/upgrade/upgrade.h"

#include "import/upgrade/loop_ir.h"
#include "import/upgrade/steps.h"
#include "ir/builtin.h"
#include "support/integer.h"
#include "tosa/repair.h"

#define RETIRED(op_name, successor)                                                                \
    {                                                                                              \
        .name = (op_name), .family = FAMILY_FOREIGN, .code = (successor)                           \
    }

const OpDef retired_ops[] = {
    RETIRED("tosa.div", TOSA_INTDIV),
    RETIRED("tosa.fully_connected", TOSA_CONV2D),
    RETIRED("tosa.int_div", TOSA_INTDIV),
    RETIRED("tosa.reduce_prod", TOSA_REDUCE_PRODUCT),
    RETIRED("tosa.reluN", TOSA_CLAMP),
    RETIRED("tosa.variable.read", TOSA_VARIABLE_READ),
    RETIRED("tosa.variable.write", TOSA_VARIABLE_WRITE),
    {0},
};

const OpDef capturing_cond_if = RETIRED("tosa.cond_if", TOSA_COND_IF);

static const Attr *take_bound(Context *ctx, Op *op, Elem elem, const char *int_name,
                              const char *float_name)
{
    Scalar bound;
    if (elem_is_float(elem))
        bound.f = take_float(ctx, op, float_name);
    else
        bound.i = min64(max64(take_int(ctx, op, int_name), elem_min(elem)), elem_max(elem));
    op_remove_attr(op, int_name);
    op_remove_attr(op, float_name);
    return attr_scalar(ctx, elem, bound);
}

/* The old form has both integer and float bounds. The element type decides which pair counts. */
static bool upgrade_clamp(Context *ctx, Op *op)
{
    if (op_attr(op, "max_val") || (!op_attr(op, "max_int") && !op_attr(op, "max_fp")))
        return false;
    const Elem elem = tensor_elem(ctx, op, op_result(op)->type);
    op_set_attr(ctx, op, "min_val", take_bound(ctx, op, elem, "min_int", "min_fp"));
    op_set_attr(ctx, op, "max_val", take_bound(ctx, op, elem, "max_int", "max_fp"));
    return true;
}

static bool upgrade_custom(Context *ctx, Op *op)
{
    if (!rename_attr(ctx, op, "identifier", "operator_name"))
        return false;
    rename_attr(ctx, op, "config", "domain_name");
    for (const AttrSpec *const *spec = tosa_ops[TOSA_CUSTOM].attrs; *spec; spec++)
        if (!op_attr(op, (*spec)->name))
            op_set_attr(ctx, op, (*spec)->name, attr_string(ctx, ""));
    return true;
}

static void split_variable_type(Context *ctx, Op *op)
{
    const Attr *type = op_attr(op, "type");
    if (!type || type->kind != ATTR_TYPE || type->type->kind != TYPE_TENSOR)
        return;
    const Type *tensor = type->type;
    if (tensor->rank == UNRANKED)
        op_fatal(ctx, op, "must have a ranked type");
    int64_t extents[MAX_RANK];
    for (int d = 0; d < tensor->rank; d++)
        extents[d] = tensor->dims[d] == DYNAMIC ? -1 : tensor->dims[d];
    op_set_attr(ctx, op, "var_shape",
                attr_dense_ints(ctx, type_tensor_1d(ctx, ELEM_INDEX, tensor->rank), extents));
    op_set_attr(ctx, op, "type", attr_type(ctx, type_of_element(ctx, tensor)));
}

/* A declaration inside a function always meant one variable for all calls. */
static bool upgrade_variable(Context *ctx, Op *op)
{
    split_variable_type(ctx, op);
    Op *func = op_parent(op);
    if (builtin_code(func) == BUILTIN_FUNC && func->parent) {
        const Builder b = builder_before(ctx, func);
        op_move(&b, op);
    }
    return rename_attr(ctx, op, "name", "sym_name");
}

/* For an op with the results and regions that the op table states. */
static bool upgrade_form(Context *ctx, Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_APPLY_SCALE: return upgrade_rounding(ctx, op);
    case TOSA_AVG_POOL2D: return upgrade_avg_pool2d(ctx, op);
    case TOSA_CLAMP: return upgrade_clamp(ctx, op);
    case TOSA_CONST:
    case TOSA_CONST_SHAPE: return rename_attr(ctx, op, "value", "values");
    case TOSA_CONV2D:
    case TOSA_CONV3D:
    case TOSA_DEPTHWISE_CONV2D: return upgrade_convolution(ctx, op);
    case TOSA_CUSTOM: return upgrade_custom(ctx, op);
    case TOSA_MATMUL: return upgrade_zero_points(ctx, op, 2);
    case TOSA_MUL: return upgrade_mul(ctx, op);
    case TOSA_NEGATE: return upgrade_zero_points(ctx, op, 1);
    case TOSA_PAD: return upgrade_pad(ctx, op);
    case TOSA_RESCALE: return upgrade_rescale(ctx, op);
    case TOSA_RESHAPE: return upgrade_shape_attr(ctx, op, "new_shape");
    case TOSA_RESIZE: return upgrade_resize(ctx, op);
    case TOSA_SLICE: return upgrade_slice(ctx, op);
    case TOSA_TILE: return upgrade_shape_attr(ctx, op, "multiples");
    case TOSA_TRANSPOSE: return upgrade_transpose(ctx, op);
    case TOSA_TRANSPOSE_CONV2D: return upgrade_transpose_conv2d(ctx, op);
    case TOSA_VARIABLE: return upgrade_variable(ctx, op);
    default: return false;
    }
}

static bool has_counts_of_table(const Op *op)
{
    const TosaOp *entry = &tosa_ops[op->def->code];
    return op->region_count == entry->region_count &&
           (entry->result_count == ANY_RESULT_COUNT || op->result_count == entry->result_count);
}

static void upgrade_op(Op *op, void *ctx)
{
    if (builtin_code(op) == BUILTIN_FUNC)
        rename_attr(ctx, op, "type", "function_type");
    bool is_old = op->def->family == FAMILY_FOREIGN && op->def->code;
    if (!is_old && op->def->family != FAMILY_TOSA)
        return;
    const TosaCode code = (TosaCode)op->def->code;
    if (is_old && code == TOSA_CONV2D && has_counts_of_table(op)) {
        replace_fully_connected(ctx, op);
        return;
    }
    if (is_old && code == TOSA_CLAMP) {
        op_set_attr(ctx, op, "min_int", attr_int(ctx, ELEM_I64, 0));
        op_set_attr(ctx, op, "min_fp", attr_scalar(ctx, ELEM_F32, (Scalar){.f = 0}));
    }
    op->def = &tosa_ops[code].def;
    if (!has_counts_of_table(op))
        return;
    is_old |= upgrade_form(ctx, op);
    is_old |= normalize_attrs(ctx, op);
    drop_stray_attrs(ctx, op);
    /* An old op was valid in its own release, so it is repaired now and never reported as a
     * departure. */
    if (is_old)
        repair_departures(ctx, op);
}

void upgrade_module(Context *ctx, Op *module)
{
    upgrade_loop_ir(ctx, module);
    upgrade_globals(ctx, module);
    op_walk(module, upgrade_op, ctx);
}
