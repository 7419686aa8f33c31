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

static bool loads_words(const Expr *factor)
{
    return factor->kind == EXPR_LOAD &&
           (factor->storage == ELEM_F32 || factor->storage == ELEM_I32);
}

bool will_sum_by_parts(const Generic *g, int lane_axis, const CodegenOptions *options)
{
    if (!is_long_sum(g, options->target) ||
        g->axes.items[lane_axis].extent % options->target->lanes)
        return false;
    const Expr *step = g->accumulators.items[0].step;
    for (int i = 1; i < step->arg_count; i++) {
        const Expr *factor = step->args[i];
        if (factor->axes & AXIS_BIT(lane_axis) &&
            !(loads_words(factor) && !factor->arg_count &&
              (load_is_packed(g, factor, options) || factor->affine->scale[lane_axis] == 1)))
            return false;
    }
    return true;
}

static bool has_parts(const Expr *factor, const Target *target)
{
    return factor->kind == EXPR_SPLAT ||
           (loads_words(factor) && factor->lanes == target->lanes && factor->extent == 1 &&
            !(factor->arg_count && factor->args[0]->lanes));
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
