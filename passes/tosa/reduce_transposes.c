/* Runs layout-agnostic ops in whichever layout leaves the least data to transpose.
 *
 *     %a = tosa.transpose %conv {perms = [0, 3, 1, 2]}
 *     %b = tosa.mul %a, %scale : 1x64x1x1
 *     %c = tosa.transpose %b {perms = [0, 2, 3, 1]}
 *
 * becomes
 *
 *     %c = tosa.mul %conv, %scale : 1x1x1x64
 *
 * An island is a connected set of such ops, and has one layout. The transposes on its shore
 * propose layouts, and it takes the cheapest. Constants change layout for nothing. */
#include <string.h>

#include "passes/registry.h"
#include "passes/tosa/fold_budget.h"
#include "passes/tosa/permutation.h"
#include "passes/tosa/rules.h"
#include "support/integer.h"
#include "tosa/shape.h"

enum {
    MAX_PROPOSALS = 8,
    ROUNDS = 3, /* islands merge when the transposes between them go */
    GUESSED_EXTENT = 8
};

/* What an op's `number` holds, besides the positive number of its island. */
enum { ANCHORED = 0, AGNOSTIC = -1, COMPILE_TIME = -2 };

typedef struct {
    Context *ctx;
    int number;
    VEC(Op *) ops;
    VEC(Value *) inputs; /* each once, with its position here in its `number` */
    Permutation proposals[MAX_PROPOSALS];
    int proposal_count;
    bool pins_last_axis;
} Island;

/* How many leading operands share the result's axes; 0 if the op depends on its layout. */
static int data_operand_count(const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_CONCAT: return op->operand_count;
    case TOSA_MUL: return 2;
    case TOSA_PAD:
    case TOSA_TILE: return value_constant(op_operand(op, 1)) != NULL;
    case TOSA_SLICE: return value_constant(op_operand(op, 1)) && value_constant(op_operand(op, 2));
    case TOSA_IDENTITY:
    case TOSA_NEGATE:
    case TOSA_REDUCE_ALL:
    case TOSA_REDUCE_ANY:
    case TOSA_REDUCE_MAX:
    case TOSA_REDUCE_MIN:
    case TOSA_REDUCE_PRODUCT:
    case TOSA_REDUCE_SUM:
    case TOSA_RESCALE:
    case TOSA_REVERSE:
    case TOSA_TABLE: return 1;
    default: return tosa_code(op) && op_has_trait(op, TRAIT_ELEMENTWISE) ? op->operand_count : 0;
    }
}

static bool pins_last_axis(const Op *op)
{
    return tosa_code(op) == TOSA_RESCALE && op_int(op, "per_channel");
}

/* The channel axis of a type that is quantized per axis cannot move. */
static bool is_permutable(const Type *type, int rank)
{
    return type->kind == TYPE_TENSOR && type->rank == rank && rank > 1 &&
           !(type->quant && type->quant->per_axis);
}

static bool is_compile_time(const Value *value)
{
    return value->op &&
           (op_has_trait(value->op, TRAIT_CONSTANT) || value->op->number == COMPILE_TIME);
}

static int classify(const Op *op, bool with_pinned)
{
    bool is_constant = tosa_code(op) && !op->region_count && op_is_pure(op);
    for (int i = 0; i < op->operand_count && is_constant; i++)
        is_constant = is_compile_time(op_operand(op, i));
    if (is_constant)
        return COMPILE_TIME;
    const int count = data_operand_count(op);
    if (!count || (pins_last_axis(op) && !with_pinned))
        return ANCHORED;
    const int rank = op_result(op)->type->rank;
    for (int i = 0; i < count; i++)
        if (!is_permutable(op_operand_type(op, i), rank))
            return ANCHORED;
    return is_permutable(op_result(op)->type, rank) ? AGNOSTIC : ANCHORED;
}

static bool is_member(const Island *island, const Op *op)
{
    return op && op->number == island->number && op->parent == island->ops.items[0]->parent;
}

static bool carries_data(const Use *use)
{
    return use - use->user->operands < data_operand_count(use->user);
}

static bool is_inner_use(const Island *island, const Use *use)
{
    return is_member(island, use->user) && carries_data(use);
}

static void join(Island *island, const Block *block, Op *op)
{
    if (!op || op->number != AGNOSTIC || op->parent != block)
        return;
    op->number = island->number;
    island->pins_last_axis |= pins_last_axis(op);
    VEC_PUSH(island->ctx, &island->ops, op);
}

static void add_input(Island *island, Value *value)
{
    const int at = value->number;
    if (at >= 0 && at < island->inputs.count && island->inputs.items[at] == value)
        return;
    value->number = island->inputs.count;
    VEC_PUSH(island->ctx, &island->inputs, value);
}

static void propose(Island *island, Permutation p)
{
    for (int i = 0; i < island->proposal_count; i++)
        if (permutation_equal(&island->proposals[i], &p))
            return;
    if (island->proposal_count < MAX_PROPOSALS)
        island->proposals[island->proposal_count++] = p;
}

static void explore(Island *island, Op *first)
{
    const Block *block = first->parent;
    Permutation p;
    join(island, block, first);
    for (int next = 0; next < island->ops.count; next++) {
        const Op *op = island->ops.items[next];
        for (int i = 0; i < data_operand_count(op); i++) {
            Value *operand = op_operand(op, i);
            join(island, block, operand->op);
            if (!is_member(island, operand->op))
                add_input(island, operand);
            if (match_transpose(operand->op, &p))
                propose(island, permutation_inverse(&p));
        }
        FOR_EACH_USE (use, op_result(op)) {
            if (match_transpose(use->user, &p))
                propose(island, p);
            else if (carries_data(use))
                join(island, block, use->user);
        }
    }
}

/* The bytes moved. A reshape moves none, but is still worth removing. */
static int64_t transpose_cost(const Type *input, const Permutation *p)
{
    if (permutation_is_identity(p))
        return 0;
    if (permutation_is_reshape(p, input))
        return 1;
    int64_t bytes = elem_bytes(input->elem);
    for (int d = 0; d < input->rank; d++)
        bytes = saturating_mul(bytes, input->dims[d] == DYNAMIC ? GUESSED_EXTENT : input->dims[d]);
    return bytes;
}

static int64_t input_cost(const Island *island, const Value *input, const Permutation *layout)
{
    Permutation earlier;
    if (is_compile_time(input))
        return 0;
    if (!match_transpose(input->op, &earlier))
        return transpose_cost(input->type, layout);
    /* A transpose that others need stays in any case. */
    if (permutation_is_identity(layout))
        FOR_EACH_USE (use, input)
            if (!is_inner_use(island, use))
                return 0;
    const Permutation whole = permutation_compose(&earlier, layout);
    return transpose_cost(op_operand_type(input->op, 0), &whole);
}

static int64_t output_cost(const Island *island, const Value *output, const Permutation *layout)
{
    const Type *type = permuted_type(island->ctx, output->type, layout);
    const Permutation back = permutation_inverse(layout);
    int64_t cost = 0;
    bool is_needed_as_it_was = false;
    FOR_EACH_USE (use, output) {
        Permutation later;
        if (match_transpose(use->user, &later)) {
            const Permutation whole = permutation_compose(&back, &later);
            cost = saturating_add(cost, transpose_cost(type, &whole));
        } else {
            is_needed_as_it_was |= !is_inner_use(island, use);
        }
    }
    return saturating_add(cost, is_needed_as_it_was ? transpose_cost(type, &back) : 0);
}

static int64_t layout_cost(const Island *island, const Permutation *layout)
{
    if (island->pins_last_axis && layout->from[layout->rank - 1] != layout->rank - 1)
        return INT64_MAX;
    int64_t cost = 0;
    for (int i = 0; i < island->inputs.count; i++)
        cost = saturating_add(cost, input_cost(island, island->inputs.items[i], layout));
    for (int i = 0; i < island->ops.count; i++)
        cost = saturating_add(cost, output_cost(island, op_result(island->ops.items[i]), layout));
    return cost;
}

static void permute_shape_operand(Context *ctx, Op *op, int index, const Permutation *layout)
{
    const int64_t *old = tosa_shape_operand(ctx, op, index);
    const int per_axis = tosa_code(op) == TOSA_PAD ? 2 : 1;
    const Builder b = builder_before(ctx, op);
    int64_t values[2 * MAX_RANK];
    for (int i = 0; i < per_axis * layout->rank; i++)
        values[i] = old[per_axis * layout->from[i / per_axis] + i % per_axis];
    op_set_operand(op, index, tosa_const_shape(&b, per_axis * layout->rank, values));
}

static bool has_axis(const Op *op)
{
    const AttrSpec *first = tosa_ops[tosa_code(op)].attrs[0];
    return first && strcmp(first->name, "axis") == 0;
}

static void permute_op(Context *ctx, Op *op, const Permutation *layout)
{
    const Permutation back = permutation_inverse(layout);
    for (int i = 0; i < op->operand_count; i++)
        if (op_operand_type(op, i)->kind == TYPE_SHAPE)
            permute_shape_operand(ctx, op, i, layout);
    if (has_axis(op))
        op_set_attr(ctx, op, "axis", attr_int(ctx, ELEM_I32, back.from[op_int(op, "axis")]));
    op_result(op)->type = permuted_type(ctx, op_result(op)->type, layout);
}

/* Just after the value's definition, or at the start of the block if that lies outside it. */
static Builder builder_in_block(Context *ctx, const Value *value, Block *block)
{
    const bool is_inside = value->op && value->op->parent == block;
    Builder b = builder_before(ctx, is_inside ? value->op->next : block->first);
    b.loc = is_inside ? value->op->loc : b.loc;
    return b;
}

static void permute_inputs(const Island *island, const Permutation *layout)
{
    Context *ctx = island->ctx;
    Value **permuted = NEW_ARRAY(ctx, Value *, island->inputs.count);
    for (int i = 0; i < island->inputs.count; i++) {
        Value *input = island->inputs.items[i];
        const Builder b = builder_in_block(ctx, input, island->ops.items[0]->parent);
        Value *moved = tosa_transpose(&b, input, layout->from);
        moved->op->number = is_compile_time(input) ? COMPILE_TIME : ANCHORED;
        permuted[i] = moved;
    }
    for (int next = 0; next < island->ops.count; next++) {
        Op *op = island->ops.items[next];
        for (int i = 0; i < data_operand_count(op); i++)
            if (!is_member(island, op_operand(op, i)->op))
                op_set_operand(op, i, permuted[op_operand(op, i)->number]);
    }
}

static void restore_for_outsiders(const Island *island, Value *result, const Permutation *back)
{
    Value *restored = NULL;
    for (Use *use = result->uses, *next; use; use = next) {
        next = use->next;
        if (is_inner_use(island, use))
            continue;
        if (!restored) {
            const Builder b = builder_in_block(island->ctx, result, result->op->parent);
            restored = tosa_transpose(&b, result, back->from);
        }
        use_set(use, restored);
    }
}

/* Surrounds the island with transposes, which merge_transpose() then cancels with the old ones. */
static void change_layout(const Island *island, const Permutation *layout)
{
    const Permutation back = permutation_inverse(layout);
    permute_inputs(island, layout);
    for (int i = 0; i < island->ops.count; i++) {
        permute_op(island->ctx, island->ops.items[i], layout);
        restore_for_outsiders(island, op_result(island->ops.items[i]), &back);
    }
}

static bool improve_layout(const Island *island)
{
    if (!island->proposal_count)
        return false;
    const Permutation current = permutation_identity(island->proposals[0].rank);
    const Permutation *best = NULL;
    int64_t least = layout_cost(island, &current);
    for (int i = 0; i < island->proposal_count; i++) {
        const int64_t cost = layout_cost(island, &island->proposals[i]);
        if (cost < least) {
            least = cost;
            best = &island->proposals[i];
        }
    }
    if (best)
        change_layout(island, best);
    return best != NULL;
}

typedef struct {
    Island island; /* its arrays are reused */
    bool changed;
} Round;

static void classify_regions(Op *parent, bool with_pinned)
{
    for (int r = 0; r < parent->region_count; r++) {
        FOR_EACH_OP (op, &parent->regions[r]) {
            op->number = classify(op, with_pinned);
            classify_regions(op, with_pinned);
        }
    }
}

static void visit_island(Op *op, void *user)
{
    Round *round = user;
    Island *island = &round->island;
    if (op->number != AGNOSTIC)
        return;
    island->number++;
    island->ops.count = island->inputs.count = island->proposal_count = 0;
    island->pins_last_axis = false;
    explore(island, op);
    round->changed |= improve_layout(island);
}

static void merge_transpose(Op *op, void *ctx)
{
    Permutation p;
    if (!match_transpose(op, &p))
        return;
    const Builder b = builder_before(ctx, op);
    Value *simpler = simplify_transpose(&b, op);
    if (simpler)
        op_replace(op, &simpler);
}

/* A transpose that became a reshape may follow another. */
static void merge_reshape(Op *op, void *unused)
{
    (void)unused;
    const Op *first = tosa_code(op) == TOSA_RESHAPE ? producer(op, 0, TOSA_RESHAPE) : NULL;
    if (first)
        op_set_operand(op, 0, op_operand(first, 0));
}

/* Little, since constant folding comes next and measures its own room by what this leaves. */
enum { GROWTH_FACTOR = 3, EXTRA_BYTES = 4 << 10 };

/* Reshapes fold too, since they stand between weights and their transposes. */
static void fold_movement(Op *op, void *budget)
{
    if (tosa_code(op) == TOSA_TRANSPOSE || tosa_code(op) == TOSA_RESHAPE)
        fold_if_affordable(budget, op);
}

static void run(const PassRun *run)
{
    Round round = {.island.ctx = run->ctx};
    for (int i = 0; i < ROUNDS; i++) {
        round.changed = false;
        classify_regions(run->root, i > 0);
        op_walk(run->root, visit_island, &round);
        op_walk(run->root, merge_transpose, run->ctx);
        erase_dead_ops(run->root);
        if (i > 0 && !round.changed)
            break;
    }
    op_walk(run->root, merge_reshape, NULL);
    FoldBudget budget = fold_budget(run->ctx, run->root, GROWTH_FACTOR, EXTRA_BYTES);
    op_walk(run->root, fold_movement, &budget);
    erase_dead_ops(run->root);
}

const Pass tosa_reduce_transposes_pass = {
    .name = "tosa-reduce-transposes",
    .summary = "Cancel transposes across layout-agnostic ops, and transpose constants now",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
