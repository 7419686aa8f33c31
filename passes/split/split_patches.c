/* Where even a few whole rows are too much, runs the first layers on one strip of columns after
 * another. Groups then take each strip row by row, so a layer holds only a patch of its image.
 *
 *     y = c(b(a(x)))      ->      y = concat(c(b(a(x[:, :, 0:66]))), c(b(a(x[:, :, 62:128]))))
 *
 * The strips end at a narrowing of the network. That is an image which alone feeds all later
 * layers, and which is smaller than every earlier such image. */
#include "passes/registry.h"
#include "passes/split/strips.h"
#include "support/integer.h"
#include "tosa/ops.h"

enum { LEAST_CONVOLUTIONS = 2, LEAST_COLUMNS = 4 };

static int last_reader(const Value *value, const Block *block)
{
    int last = 0;
    FOR_EACH_USE (use, value) {
        const Op *user = use->user;
        while (user->parent != block)
            user = op_parent(user);
        last = (int)max64(last, user->number);
    }
    return last;
}

static bool is_image(const Op *op)
{
    return op->result_count == 1 && op_result(op)->type->kind == TYPE_TENSOR &&
           op_result(op)->type->rank == IMAGE_RANK &&
           op_result(op)->type->dims[COLUMN_AXIS] >= LEAST_COLUMNS;
}

static bool is_convolution(const Op *op)
{
    return tosa_code(op) == TOSA_CONV2D || tosa_code(op) == TOSA_DEPTHWISE_CONV2D;
}

static bool depends_on_data(const Op *op, const Map *data)
{
    bool depends = !op->operand_count && !op_has_trait(op, TRAIT_CONSTANT);
    for (int i = 0; i < op->operand_count; i++)
        depends |= !op_operand(op, i)->op || map_get(data, op_operand(op, i)->op);
    return depends;
}

/* A layer ends with its last op of the same shape, such as a clamp. */
static void note_narrowing(Context *ctx, OpList *ends, Op *op)
{
    const Op *previous = ends->count ? VEC_LAST(ends) : NULL;
    const Type *type = op_result(op)->type;
    const bool goes_on = previous && type_same_dims(op_result(previous)->type, type) &&
                         !is_convolution(op) && op_operand(op, 0)->op == previous;
    if (goes_on && type_bytes(type) <= type_bytes(op_result(previous)->type))
        VEC_LAST(ends) = op;
    else if (!previous || type_bytes(type) < type_bytes(op_result(previous)->type))
        VEC_PUSH(ctx, ends, op);
}

static OpList find_narrowings(Context *ctx, Block *block)
{
    int count = 0;
    FOR_EACH_OP (op, block)
        op->number = count++;
    OpList ends = {0};
    Map data = {0};
    int convolutions = 0;
    int needed_until = 0; /* the last op that reads a result of the ops so far */
    FOR_EACH_OP (op, block) {
        if (!depends_on_data(op, &data))
            continue;
        map_put(ctx, &data, op, op);
        convolutions += is_convolution(op);
        if (convolutions >= LEAST_CONVOLUTIONS && needed_until <= op->number && is_image(op) &&
            op->operand_count)
            note_narrowing(ctx, &ends, op);
        for (int i = 0; i < op->result_count; i++)
            needed_until = (int)max64(needed_until, last_reader(&op->results[i], block));
    }
    map_clear(ctx, &data);
    return ends;
}

static void run(const PassRun *run)
{
    const CodegenOptions *codegen = run->codegen;
    const int64_t stage = pass_int(run, "stage", codegen->trial.splits.patch_stage);
    const int64_t strips = pass_int(run, "strips", codegen->trial.splits.patch_strips);
    if (!stage && !codegen->trial.sites)
        return;
    const OpList ends = find_narrowings(run->ctx, &run->root->regions[0]);
    if (codegen->trial.sites)
        codegen->trial.sites->patch_stages =
            (int)max64(codegen->trial.sites->patch_stages, ends.count);
    if (stage < 1 || strips < 2 || !ends.count)
        return;
    Value *end = op_result(ends.items[min64(stage, ends.count) - 1]);
    make_in_strips(run->ctx, end, COLUMN_AXIS, ceil_div(end->type->dims[COLUMN_AXIS], strips));
    erase_dead_ops(run->root);
}

const Pass split_patches_pass = {
    .name = "split-patches",
    .summary = "To meet a limit on RAM, run the first layers on strips of columns",
    .options =
        (const PassOption[]){
            {"stage", OPTION_INT, "The narrowing of the network at which they end, from 1", NULL},
            {"strips", OPTION_INT, "The number of strips", NULL},
            {0},
        },
    .run = run,
};
