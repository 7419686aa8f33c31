/* Computes ops on constants with the interpreter.
 *
 *     %w = tosa.const dense<[[1, 2], [3, 4]]>
 *     %t = tosa.transpose %w {perms = [1, 0]}      ->      %t = tosa.const dense<[[1, 3], [2, 4]]>
 *
 * An op that is beyond the budget stays, and is computed when the model runs. */
#include "passes/registry.h"
#include "passes/tosa/fold_budget.h"
#include "passes/tosa/narrow_tables.h"
#include "passes/tosa/narrow_weights.h"
#include "tosa/build.h"

/* Room for an i8 weight, its f32 form and the next step's result, and for a few small tables. */
enum { GROWTH_FACTOR = 10, EXTRA_BYTES = 128 << 10 };

static void visit(Op *op, void *budget)
{
    fold_if_affordable(budget, op);
}

/* Stores i32 weights as bytes where they fit. Otherwise every layer's unpacked nibbles would
 * wait in i32 until the back end packs them again. */
static void shrink_to_bytes(FoldBudget *budget, Op *op)
{
    Value *words = op_operand(op, 0);
    const Attr *elements = value_constant(words);
    int64_t least = 0;
    int64_t greatest = 0;
    if (!elements || elements->is_splat || words->type->elem != ELEM_I32)
        return;
    dense_bounds(elements, &least, &greatest);
    if (least < INT8_MIN || greatest > INT8_MAX)
        return;
    const Builder b = builder_before(budget->ctx, op);
    Value *bytes = tosa_cast(&b, words, ELEM_I8);
    op_set_operand(op, 0, tosa_cast(&b, bytes, ELEM_I32));
    fold_if_affordable(budget, bytes->op);
}

/* The nibbles of a byte take twice the room in i32, but only until they are shrunk. */
static void visit_unless_decoding(Op *op, void *user)
{
    FoldBudget *budget = user;
    const int64_t most = budget->most_live_bytes;
    const bool decodes = starts_decoding(op);
    budget->most_live_bytes = decodes || unpacks_weights(op) ? 2 * most : most;
    if (decodes)
        shrink_to_bytes(budget, op);
    else if (!widens_a_term(op))
        fold_if_affordable(budget, op);
    budget->most_live_bytes = most;
}

static void run(const PassRun *run)
{
    const bool keeps_narrow = pass_flag(run, "keep-narrow-weights");
    if (keeps_narrow)
        gather_before_decoding(run->ctx, run->root);
    FoldBudget budget = fold_budget(run->ctx, run->root, GROWTH_FACTOR, EXTRA_BYTES);
    walk_replacing_constants(run, keeps_narrow ? visit_unless_decoding : visit, &budget);
}

const Pass tosa_layerwise_constant_fold_pass = {
    .name = "tosa-layerwise-constant-fold",
    .summary = "Compute ops on constants, within a budget of work and size",
    .anchor = ANCHOR_ANY,
    .options =
        (const PassOption[]){
            {.name = "aggressive-reduce-constant",
             .kind = OPTION_FLAG,
             .summary = "Accepted as in MLIR; reductions always fold"},
            {.name = "keep-narrow-weights",
             .kind = OPTION_FLAG,
             .summary = "Leave the ops that widen and scale weights and embedding tables"},
            {0}},
    .run = run,
};
