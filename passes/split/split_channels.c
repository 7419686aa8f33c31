/* Runs the wide part of an inverted bottleneck on some channels at a time.
 *
 *     y = depthwise(expand(x))      ->      y = concat(depthwise0(expand0(x)), depthwise1(...))
 *
 * The more parts there are, the smaller are the expanded rows, and nothing is computed twice. But
 * all of `y` must then be stored. So this is done only where `y` is stored whole anyway, as before
 * a squeeze-and-excitation, or where it is no larger than the expanded rows. */
#include "passes/registry.h"
#include "passes/split/strips.h"
#include "support/integer.h"
#include "tosa/ops.h"

static bool only_feeds_channelwise(Context *ctx, const Value *tensor)
{
    const Op *user = value_has_one_use(tensor) ? tensor->uses->user : NULL;
    return user && user->parent == value_block(tensor) && op_operand(user, 0) == tensor &&
           keeps_channels_apart(ctx, user);
}

static bool follows_expansion(Context *ctx, const Op *depthwise)
{
    const Value *tensor = op_operand(depthwise, 0);
    while (tensor->op && only_feeds_channelwise(ctx, tensor)) {
        if (!keeps_channels_apart(ctx, tensor->op))
            return tosa_code(tensor->op) == TOSA_CONV2D;
        tensor = op_operand(tensor->op, 0);
    }
    return false;
}

/* The depthwise layer's result, after its rescale and activation; or NULL. */
static Value *end_of_bottleneck(Context *ctx, const Op *op)
{
    if (tosa_code(op) != TOSA_DEPTHWISE_CONV2D || !keeps_channels_apart(ctx, op) ||
        !follows_expansion(ctx, op))
        return NULL;
    Value *end = op_result(op);
    while (only_feeds_channelwise(ctx, end) &&
           type_same_dims(op_result(end->uses->user)->type, end->type) &&
           tosa_code(end->uses->user) != TOSA_DEPTHWISE_CONV2D)
        end = op_result(end->uses->user);
    const Type *expanded = op_operand_type(op, 0);
    const int64_t window_rows = op_operand_type(op, 1)->dims[0] * op_ints(op, "dilation")[0];
    const int64_t row_bytes = type_bytes(expanded) / expanded->dims[0] / expanded->dims[ROW_AXIS];
    return !value_has_one_use(end) || type_bytes(end->type) <= window_rows * row_bytes ? end : NULL;
}

static void run(const PassRun *run)
{
    const CodegenOptions *codegen = run->codegen;
    const int64_t parts = pass_int(run, "parts", codegen->trial.splits.channel_parts);
    if ((!parts && !codegen->trial.sites) || codegen->updatable_weights)
        return;
    VEC(Value *) ends = {0};
    int64_t most_bytes = 0;
    FOR_EACH_OP (op, &run->root->regions[0]) {
        Value *end = end_of_bottleneck(run->ctx, op);
        if (end)
            VEC_PUSH(run->ctx, &ends, end);
        most_bytes = max64(most_bytes, end ? type_bytes(end->type) : 0);
    }
    if (codegen->trial.sites)
        codegen->trial.sites->has_bottlenecks |= ends.count > 0;

    /* Each part repeats the code, so only the larger bottlenecks are split. A part fills whole
     * vectors. */
    const int64_t grain = max64(codegen->target->lanes, 4);
    for (int i = 0; parts > 1 && i < ends.count; i++) {
        const Type *type = ends.items[i]->type;
        if (type_bytes(type) > most_bytes / 2)
            make_in_strips(run->ctx, ends.items[i], CHANNEL_AXIS,
                           round_up(ceil_div(type->dims[CHANNEL_AXIS], parts), grain));
    }
    erase_dead_ops(run->root);
}

const Pass split_channels_pass = {
    .name = "split-channels",
    .summary = "To meet a limit on RAM, run inverted bottlenecks on some channels at a time",
    .options =
        (const PassOption[]){
            {"parts", OPTION_INT, "The number of parts of each bottleneck", NULL},
            {0},
        },
    .run = run,
};
