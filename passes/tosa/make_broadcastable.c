/* Gives the operands of a broadcasting op one rank.
 *
 *     tosa.add %a, %b : (tensor<4x8xf32>, tensor<8xf32>)
 *
 *     %c = tosa.reshape %b, [1, 8]
 *     tosa.add %a, %c : (tensor<4x8xf32>, tensor<1x8xf32>)
 */
#include "passes/registry.h"
#include "tosa/repair.h"

static void equalize_ranks(Op *op, void *ctx)
{
    repair_ranks(ctx, op);
}

static void run(const PassRun *run)
{
    op_walk(run->root, equalize_ranks, run->ctx);
}

const Pass tosa_make_broadcastable_pass = {
    .name = "tosa-make-broadcastable",
    .summary = "Prepend unit dimensions to operands of unequal ranks",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
