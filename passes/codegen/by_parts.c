#include "passes/codegen/by_parts.h"

#include "loops/analysis/contraction.h"
#include "loops/schedule.h"

/* Below this, moving the sums in and out of memory costs more than the larger tile gains. */
enum { MIN_STEPS = 16 };

static bool is_long_sum(const Generic *g, const Target *target)
{
    return target->part_registers && is_contraction(g) &&
           generic_points(g, generic_reduction_axes(g)) >= MIN_STEPS;
}

/* What the runtime can do to a part of a vector, besides loading it. */
static bool is_arithmetic_of_parts(const Expr *node)
{
    return node->type == ELEM_F32 &&
           (expr_is_prim(node, PRIM_MUL) ||
            (expr_is_prim(node, PRIM_TO_F32) && node->args[0]->type == ELEM_I32));
}

static bool is_load_of_parts(const Expr *node)
{
    return node->kind == EXPR_LOAD && (node->storage == ELEM_F32 || node->storage == ELEM_I32 ||
                                       node->storage == ELEM_I16 || node->storage == ELEM_I8);
}

static bool will_have_parts(const Generic *g, const Expr *node, int lane_axis,
                            const CodegenOptions *options)
{
    if (!(node->axes & AXIS_BIT(lane_axis)))
        return true;
    if (is_load_of_parts(node))
        return !(node->arg_count && node->args[0]->axes & AXIS_BIT(lane_axis)) &&
               (load_is_packed(g, node, options) || node->affine->scale[lane_axis] == 1);
    return is_arithmetic_of_parts(node) && will_have_parts(g, node->args[0], lane_axis, options) &&
           will_have_parts(g, node->args[node->arg_count - 1], lane_axis, options);
}

bool will_sum_by_parts(const Generic *g, int lane_axis, const CodegenOptions *options)
{
    const Expr *step = g->accumulators.items[0].step;
    return is_long_sum(g, options->target) &&
           g->axes.items[lane_axis].extent % options->target->lanes == 0 &&
           will_have_parts(g, step->args[1], lane_axis, options) &&
           will_have_parts(g, step->args[2], lane_axis, options);
}

static bool has_parts(const Expr *node, const Target *target)
{
    if (is_load_of_parts(node))
        return node->lanes == target->lanes && node->stride == 1 &&
               !(node->arg_count && node->args[0]->lanes);
    return node->kind == EXPR_SPLAT ||
           (is_arithmetic_of_parts(node) && has_parts(node->args[0], target) &&
            has_parts(node->args[node->arg_count - 1], target));
}

static bool only_sums_parts(Stmt *const *stmts, int count, const Target *target)
{
    for (int i = 0; i < count; i++) {
        const Stmt *stmt = stmts[i];
        if (stmt->kind == STMT_FOR && only_sums_parts(stmt->body.items, stmt->body.count, target))
            continue;
        const Expr *sum = stmt->kind == STMT_SET ? stmt->values.items[0] : NULL;
        if (!sum || !expr_is_prim(sum, PRIM_MAC) || !sum->lanes || elem_bits(sum->type) != 32 ||
            !has_parts(sum->args[1], target) || !has_parts(sum->args[2], target))
            return false;
    }
    return true;
}

void sum_by_parts(const Generic *g, const Target *target, StmtList *list, int first)
{
    const int count = list->count - first;
    if (!count || !is_long_sum(g, target) || !only_sums_parts(list->items + first, count, target))
        return;
    Stmt parts = {.kind = STMT_PARTS};
    for (int i = first; i < list->count; i++)
        VEC_PUSH(g->ctx, &parts.body, list->items[i]);
    list->count = first;
    stmt_add(g->ctx, list, parts, NULL, NULL);
}
