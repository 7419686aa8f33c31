/* Computes ops on constants with the interpreter.
 *
 *     %w = tosa.const dense<[[1, 2], [3, 4]]>
 *     %t = tosa.transpose %w {perms = [1, 0]}      ->      %t = tosa.const dense<[[1, 3], [2, 4]]>
 *
 * The budgets grow with the model's own constants. Weights of any size can therefore be cast and
 * transposed, while a small file cannot ask for much time or memory. */
#include "passes/registry.h"
#include "passes/tosa/fold.h"
#include "support/integer.h"

enum {
    FREE_BYTES = 1 << 16, /* any one op may make this much... */
    MOST_GROWTH = 4,      /* ...and this many times its operands, as a cast from i8 to f32 does */
    BASE_BYTES = 1 << 26,
    BASE_WORK = 1 << 26,
    BYTES_PER_BYTE = 16,
    WORK_PER_BYTE = 32,
    SHARE_PER_OP = 256
};

typedef struct {
    Context *ctx;
    EvaluationCost budget;
} Folder;

static void add_to_budget(Op *op, void *user)
{
    EvaluationCost *budget = user;
    const Attr *elements = op->result_count == 1 ? value_constant(op_result(op)) : NULL;
    const int64_t bytes = elements ? stored_bytes(elements) : 0;
    budget->bytes += SHARE_PER_OP + BYTES_PER_BYTE * bytes;
    budget->work += SHARE_PER_OP + WORK_PER_BYTE * bytes;
}

static bool is_affordable(const Folder *folder, const Foldable *foldable)
{
    const EvaluationCost cost = foldable->cost;
    return cost.work <= folder->budget.work && cost.bytes <= folder->budget.bytes &&
           cost.bytes - FREE_BYTES <= saturating_mul(MOST_GROWTH, foldable->operand_bytes);
}

static void fold_if_affordable(Op *op, void *user)
{
    Folder *folder = user;
    Foldable foldable;
    if (!find_foldable(folder->ctx, op, &foldable) || op_is_dead(op) ||
        !is_affordable(folder, &foldable))
        return;
    folder->budget.work -= foldable.cost.work;
    folder->budget.bytes -= foldable.cost.bytes;
    Value **constants = fold(folder->ctx, &foldable);
    if (constants)
        op_replace(op, constants);
}

static void run(const PassRun *run)
{
    Folder folder = {run->ctx, {.work = BASE_WORK, .bytes = BASE_BYTES}};
    op_walk(run->root, add_to_budget, &folder.budget);
    op_walk(run->root, fold_if_affordable, &folder);
    erase_dead_ops(run->root);
}

const Pass tosa_layerwise_constant_fold_pass = {
    .name = "tosa-layerwise-constant-fold",
    .summary = "Compute ops on constants, within a budget of work and size",
    .anchor = ANCHOR_ANY,
    .options = (const PassOption[]){{.name = "aggressive-reduce-constant",
                                     .kind = OPTION_FLAG,
                                     .summary = "Accepted as in MLIR; reductions always fold"},
                                    {0}},
    .run = run,
};
