#include "passes/fuse/decodings.h"

#include "ir/builtin.h"
#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "support/integer.h"

static bool is_cheap(const Expr *node)
{
    if (node->kind != EXPR_PRIM)
        return node->kind != EXPR_LOAD || !node->arg_count;
    return node->prim == PRIM_ADD || node->prim == PRIM_SUB || node->prim == PRIM_MUL ||
           node->prim == PRIM_SHL || node->prim == PRIM_SCALE || node->prim == PRIM_SCALE_DOUBLE ||
           (node->prim >= PRIM_ROUND_F16 && node->prim <= PRIM_TO_F64);
}

bool is_decoding(const Op *op)
{
    const Generic *g = generic_properties(op);
    if (!generic_only_store(g) || g->accumulators.count)
        return false;
    int64_t most_elements = 0;
    for (int slot = 0; slot < op->operand_count; slot++) {
        const Attr *constant = value_static(op_operand(op, slot));
        if (!constant)
            return false;
        most_elements = max64(most_elements, constant->count);
    }
    if (type_count(g->results.items[0].type) > most_elements)
        return false;
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++)
        if (!is_cheap(nodes.items[i]))
            return false;
    return true;
}

void fold_decoding(Context *ctx, Op *op)
{
    if (!is_decoding(op) || op_is_dead(op))
        return;
    const Generic g = generic_of(ctx, op);
    const Affine in_order = table_offset(&g, generic_all_axes(&g));
    const Type *type = g.results.items[0].type;
    if (!affine_equal(g.stores.items[0].offset, &in_order))
        return;
    const Builder b = builder_before(ctx, op);
    Value *table =
        table_of(&b, &g, "table", g.stores.items[0].value, generic_all_axes(&g), type->elem);
    op_replace(op,
               (Value *[]){build_constant(&b, dense_with_type(ctx, value_static(table), type))});
    op_erase(table->op);
}
