/* Applies the rules of rules.h and removes dead ops, until nothing changes.
 *
 *     %a = tosa.reshape %x
 *     %b = tosa.reshape %a         ->      %c = tosa.reshape %x
 *     %c = tosa.sub %b, %zero
 *
 * Ops are visited from the top, and again only when a neighbour changes. */
#include "ir/builtin.h"
#include "passes/registry.h"
#include "passes/tosa/fold.h"
#include "passes/tosa/rules.h"
#include "tosa/validate.h"

/* The most work that one fold may take here. Dearer ones are left to the pass that has a budget. */
enum { SPLAT_WORK = 4096 };

typedef struct {
    Context *ctx;
    VEC(Op *) pending; /* a stack; the `number` of each op on it is 1 */
} Worklist;

static void push(Worklist *list, Op *op)
{
    if (!op || op->number)
        return;
    op->number = 1;
    VEC_PUSH(list->ctx, &list->pending, op);
}

static void push_regions(Worklist *list, Op *parent)
{
    for (int r = parent->region_count - 1; r >= 0; r--) {
        for (Op *op = parent->regions[r].last; op; op = op->previous) {
            op->number = 0;
            push(list, op);
            push_regions(list, op);
        }
    }
}

/* The value lost a use: its op may be dead, or may now merge into its only user. */
static void note_lost_use(Worklist *list, const Value *value)
{
    if (!value->uses)
        push(list, value->op);
    else if (value_has_one_use(value))
        push(list, value->uses->user);
}

static void note_lost_operands(Op *op, void *list)
{
    for (int i = 0; i < op->operand_count; i++)
        note_lost_use(list, op_operand(op, i));
}

static void orphan(Op *op, void *list)
{
    note_lost_operands(op, list);
    op->parent = NULL;
}

static void erase(Worklist *list, Op *op)
{
    op_erase(op);
    op_walk(op, orphan, list);
    note_lost_operands(op, list);
}

/* Folds only what makes no new data, which is splats and reshaped constants. */
static Value *fold_for_free(Context *ctx, Op *op)
{
    Foldable foldable;
    if (!find_foldable(ctx, op, &foldable) || foldable.cost.bytes > (int64_t)sizeof(Scalar) ||
        foldable.cost.work > SPLAT_WORK)
        return NULL;
    Value **constants = fold(ctx, &foldable);
    return constants ? constants[0] : NULL;
}

static Value *simplify_tensor_cast(Op *op)
{
    const Op *inner = op_operand(op, 0)->op;
    Value *same = if_same_type(op, op_operand(op, 0));
    return same || builtin_code(inner) != BUILTIN_CAST ? same
                                                       : if_same_type(op, op_operand(inner, 0));
}

static Value *simplify(Context *ctx, Op *op)
{
    if (builtin_code(op) == BUILTIN_CAST)
        return simplify_tensor_cast(op);
    if (!tosa_code(op) || op->result_count != 1 || !op->operand_count ||
        op_result(op)->type->elem == ELEM_NONE || tosa_op_problem(ctx, op))
        return NULL;
    const Builder b = builder_before(ctx, op);
    Value *result = fold_for_free(ctx, op);
    result = result ? result : simplify_arithmetic(&b, op);
    result = result ? result : simplify_layout(&b, op);
    return result ? result : simplify_contraction(&b, op);
}

static void visit(Worklist *list, Op *op)
{
    if (op_is_dead(op)) {
        erase(list, op);
        return;
    }

    Value *operands[MAX_OPERAND_SPECS];
    const int count = op->operand_count < MAX_OPERAND_SPECS ? op->operand_count : MAX_OPERAND_SPECS;
    for (int i = 0; i < count; i++)
        operands[i] = op_operand(op, i);
    const Op *before = op->previous;
    Value *result = simplify(list->ctx, op);
    if (!result)
        return;
    FOR_EACH_USE (use, op_result(op))
        push(list, use->user);
    value_replace_uses(op_result(op), result);
    push(list, op);
    for (Op *built = op->previous; built != before; built = built->previous)
        push(list, built);
    for (int i = 0; i < count; i++)
        note_lost_use(list, operands[i]);
}

static void run(const PassRun *run)
{
    Worklist list = {.ctx = run->ctx};
    push_regions(&list, run->root);
    while (list.pending.count) {
        Op *op = VEC_POP(&list.pending);
        op->number = 0;
        if (op->parent)
            visit(&list, op);
    }
}

const Pass canonicalize_pass = {
    .name = "canonicalize",
    .summary = "Simplify ops where the result stays the same, and remove dead ones",
    .anchor = ANCHOR_ANY,
    .options = (const PassOption[]){IGNORED_OPTION("disable-patterns", OPTION_LIST),
                                    IGNORED_OPTION("enable-patterns", OPTION_LIST),
                                    IGNORED_OPTION("max-iterations", OPTION_INT),
                                    IGNORED_OPTION("max-num-rewrites", OPTION_INT),
                                    IGNORED_OPTION("region-simplify", OPTION_WORD),
                                    IGNORED_OPTION("test-convergence", OPTION_FLAG),
                                    IGNORED_OPTION("top-down", OPTION_FLAG),
                                    {0}},
    .run = run,
};
