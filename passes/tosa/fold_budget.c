#include "passes/tosa/fold_budget.h"

#include "support/integer.h"

enum {
    FREE_BYTES = 1 << 16, /* any one op may make this much... */
    MOST_GROWTH = 4,      /* ...and this many times its operands, as a cast from i8 to f32 does */
    BASE_BYTES = 1 << 26,
    BYTES_PER_BYTE = 64, /* each step that unpacks a byte of nibbles writes four or eight */
    BASE_WORK = 1 << 26,
    WORK_PER_BYTE = 64,
    SHARE_PER_OP = 256
};

static void count_uses(FoldBudget *budget, const Attr *elements, int change)
{
    const void *bytes = dense_identity(elements);
    int *count = map_get(&budget->use_counts, bytes);
    if (!count) {
        count = NEW(budget->ctx, int);
        map_put(budget->ctx, &budget->use_counts, bytes, count);
    }
    budget->live_bytes += ((*count + change > 0) - (*count > 0)) * stored_bytes(elements);
    *count += change;
}

static void add_constant(FoldBudget *budget, const Value *value)
{
    const Attr *elements = value_static(value);
    if (elements)
        FOR_EACH_USE (use, value)
            count_uses(budget, elements, 1);
}

static void survey(Op *op, void *user)
{
    FoldBudget *budget = user;
    budget->left.bytes += SHARE_PER_OP;
    budget->left.work += SHARE_PER_OP;
    if (op->result_count == 1)
        add_constant(budget, op_result(op));
}

FoldBudget fold_budget(Context *ctx, Op *root, int factor, int extra_bytes)
{
    FoldBudget budget = {.ctx = ctx};
    op_walk(root, survey, &budget);
    budget.most_live_bytes = extra_bytes + factor * budget.live_bytes;
    budget.left.bytes += BASE_BYTES + BYTES_PER_BYTE * budget.live_bytes;
    budget.left.work += BASE_WORK + WORK_PER_BYTE * budget.live_bytes;
    return budget;
}

static bool is_affordable(const FoldBudget *budget, const Foldable *foldable)
{
    const EvaluationCost cost = foldable->cost;
    return cost.work <= budget->left.work && cost.bytes <= budget->left.bytes &&
           cost.bytes <= budget->most_live_bytes - budget->live_bytes &&
           cost.bytes - FREE_BYTES <= saturating_mul(MOST_GROWTH, foldable->operand_bytes);
}

void fold_if_affordable(FoldBudget *budget, Op *op)
{
    Foldable foldable;
    if (!find_foldable(budget->ctx, op, &foldable) || op_is_dead(op) ||
        !is_affordable(budget, &foldable))
        return;
    budget->left.work -= foldable.cost.work;
    budget->left.bytes -= foldable.cost.bytes;
    Value **constants = fold(budget->ctx, &foldable);
    if (!constants)
        return;
    const int result_count = op->result_count;
    for (int i = 0; i < op->operand_count; i++)
        count_uses(budget, foldable.operands[i], -1);
    op_replace(op, constants);
    for (int i = 0; i < result_count; i++)
        add_constant(budget, constants[i]);
}
