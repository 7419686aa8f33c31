#include "loops/analysis/weights.h"

#include "ir/builtin.h"
#include "loops/analysis/access.h"
#include "loops/analysis/contraction.h"

static void add_weight_bytes(Op *op, void *bytes)
{
    const Attr *constant = op->result_count == 1 ? value_constant(op_result(op)) : NULL;
    if (constant && !constant->is_splat)
        *(int64_t *)bytes += type_bytes(constant->type);
}

Setting setting_of(Op *root, const CodegenOptions *options)
{
    Setting setting = {options->target,
                       .keeps_weights_narrow =
                           options->optimize == OPTIMIZE_SIZE || shares_weights(root)};
    op_walk(root, add_weight_bytes, &setting.model_weight_bytes);
    return setting;
}

int64_t word_bytes(const Expr *load)
{
    return (int64_t)elem_bytes(load->storage) * load_width(load);
}

double loaded_bytes(const Generic *g, const Expr *load)
{
    return (double)generic_points(g, load->axes) * (double)word_bytes(load);
}

const Expr *largest_weights(const Generic *g)
{
    const Expr *weights = NULL;
    const ExprList nodes =
        is_contraction(g) ? expr_nodes(g->ctx, g->accumulators.items[0].step) : (ExprList){0};
    for (int i = 0; i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (node->kind == EXPR_LOAD && !node->arg_count && expr_is_static(g, node) &&
            (!weights || loaded_bytes(g, node) > loaded_bytes(g, weights)))
            weights = node;
    }
    return weights;
}
