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
 * Each transpose proposes to the island (see island.h) on either side of it the layout that would
 * cancel it. The island takes that layout if fewer bytes are then moved. Transposing a constant is
 * free. */
#include "passes/registry.h"
#include "passes/tosa/fold_budget.h"
#include "passes/tosa/island.h"
#include "passes/tosa/rules.h"
#include "passes/tosa/summed_order.h"
#include "support/integer.h"

enum {
    ROUNDS = 4,         /* islands merge when the transposes between them go */
    VISITS_PER_OP = 64, /* a round may visit this many uses for each op */
    MOST_LAYOUTS = 8,   /* the most that are told apart among a value's users */
    GUESSED_EXTENT = 8
};

typedef struct {
    Island island;
    OpList transposes;
    Map refused; /* the results and uses of transposes whose proposals are known to fail */
    int64_t visits_left;
    bool changed;
} Round;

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

/* The layout in which a value is made. For a transpose's result, it is that of the transpose's
 * input. */
static Permutation given_layout(const Island *island, const Value *value)
{
    const Member *member = island ? member_of(island, value->op) : NULL;
    Permutation earlier;
    if (match_transpose(value->op, &earlier))
        return permutation_inverse(&earlier);
    return member ? member->out : permutation_identity(value->type->rank);
}

/* The layout in which a user needs the value. For a transpose, it is that of its result. */
static Permutation taken_layout(const Island *island, const Use *use)
{
    Permutation later;
    if (match_transpose(use->user, &later))
        return later;
    return island ? layout_for(island, use) : permutation_identity(use->value->type->rank);
}

/* The bytes that are moved to serve all users of the value: with the island's layouts, or with
 * the present ones if `island` is NULL. */
static int64_t value_cost(Context *ctx, const Island *island, const Value *value)
{
    const Permutation given = given_layout(island, value);
    const Permutation back = permutation_inverse(&given);
    const Type *stored = permuted_type(ctx, value->type, &given);
    Permutation paid[MOST_LAYOUTS];
    int count = 0;
    int64_t cost = 0;
    FOR_EACH_USE (use, value) {
        const Permutation taken = taken_layout(island, use);
        const Permutation change = permutation_compose(&back, &taken);
        bool is_free = permutation_is_identity(&taken) && sums_in_any_order(use, &given);
        for (int i = 0; i < count; i++)
            is_free |= permutation_equal(&paid[i], &taken);
        if (!is_free && count < MOST_LAYOUTS)
            paid[count++] = taken;
        cost = saturating_add(cost, is_free ? 0 : transpose_cost(stored, &change));
    }
    return cost;
}

static int64_t crowded_use_cost(const Island *island, const Use *use)
{
    const Permutation given = given_layout(island, use->value);
    const Permutation back = permutation_inverse(&given);
    const Permutation taken = layout_for(island, use);
    const Permutation change = permutation_compose(&back, &taken);
    return transpose_cost(permuted_type(island->ctx, use->value->type, &given), &change);
}

static int64_t saving(const Island *island)
{
    int64_t before = 0;
    int64_t after = 0;
    for (int i = 0; i < island->values.count; i++) {
        const Value *value = island->values.items[i];
        if (is_compile_time(value))
            continue;
        before = saturating_add(before, value_cost(island->ctx, NULL, value));
        after = saturating_add(after, value_cost(island->ctx, island, value));
    }
    for (int i = 0; i < island->crowded_uses.count; i++)
        if (!is_compile_time(island->crowded_uses.items[i]->value))
            after = saturating_add(after, crowded_use_cost(island, island->crowded_uses.items[i]));
    return before - after;
}

/* This island saves nothing, so the other transposes that it would cancel need not propose it
 * again. */
static void note_refusals(Round *round)
{
    const Island *island = &round->island;
    for (int i = 0; i < island->values.count; i++) {
        const Value *value = island->values.items[i];
        if (!member_of(island, value->op) && tosa_code(value->op) != TOSA_TRANSPOSE)
            continue;
        const Permutation given = given_layout(island, value);
        bool serves_all = true;
        FOR_EACH_USE (use, value) {
            const Permutation taken = taken_layout(island, use);
            const bool cancels = permutation_equal(&given, &taken);
            if (cancels)
                map_put(island->ctx, &round->refused, use, round);
            serves_all &= cancels;
        }
        if (serves_all)
            map_put(island->ctx, &round->refused, value, round);
    }
}

static int64_t try_island(Round *round, Value *value, const Permutation *layout, bool reaches_far)
{
    round->island.reaches_far = reaches_far;
    explore_island(&round->island, value, layout);
    for (int i = 0; i < round->island.values.count; i++)
        FOR_EACH_USE (use, round->island.values.items[i])
            round->visits_left--;
    return saving(&round->island);
}

static void propose(Round *round, const void *side, Value *value, Permutation layout)
{
    if (map_get(&round->refused, side) || round->visits_left < 0 || is_compile_time(value))
        return;
    const int64_t far = try_island(round, value, &layout, true);
    const int64_t near = try_island(round, value, &layout, false);
    if (far <= 0 && near <= 0) {
        note_refusals(round);
        return;
    }
    if (far > near)
        try_island(round, value, &layout, true);
    change_layouts(&round->island);
    round->changed = true;
}

static bool is_constant_op(const Op *op)
{
    bool is_constant = tosa_code(op) && !op->region_count && op_is_pure(op);
    for (int i = 0; i < op->operand_count && is_constant; i++)
        is_constant = is_compile_time(op_operand(op, i));
    return is_constant;
}

static void survey(Op *op, void *user)
{
    Round *round = user;
    op->number = is_constant_op(op) ? COMPILE_TIME : 0;
    round->visits_left += VISITS_PER_OP;
    if (tosa_code(op) == TOSA_TRANSPOSE)
        VEC_PUSH(round->island.ctx, &round->transposes, op);
}

static bool improve_layouts(Round *round, Op *root)
{
    Permutation p;
    round->changed = false;
    round->visits_left = round->transposes.count = 0;
    op_walk(root, survey, round);
    for (int i = 0; i < round->transposes.count; i++) {
        Op *op = round->transposes.items[i];
        round->island.block = op->parent;
        if (op->parent && match_transpose(op, &p))
            propose(round, op_result(op), op_result(op), permutation_inverse(&p));
        if (op->parent && match_transpose(op, &p) && !is_crowded(op_operand(op, 0)))
            propose(round, &op->operands[0], op_operand(op, 0), p);
    }
    map_clear(round->island.ctx, &round->refused);
    return round->changed;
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

/* The budget is small, since constant folding comes next and takes its own from what this pass
 * leaves. */
enum { GROWTH_FACTOR = 3, EXTRA_BYTES = 4 << 10 };

/* Reshapes fold too, since they stand between weights and their transposes. */
static void fold_movement(Op *op, void *budget)
{
    if (tosa_code(op) == TOSA_TRANSPOSE || tosa_code(op) == TOSA_RESHAPE)
        fold_if_affordable(budget, op);
}

static void merge_neighbours(Context *ctx, Op *root)
{
    op_walk(root, merge_transpose, ctx);
    op_walk(root, merge_reshape, NULL);
    erase_dead_ops(root);
}

static void run(const PassRun *run)
{
    Round round = {.island.ctx = run->ctx};
    merge_neighbours(run->ctx, run->root);
    for (int i = 0; i < ROUNDS && improve_layouts(&round, run->root); i++)
        merge_neighbours(run->ctx, run->root);
    op_walk(run->root, move_transpose_to_weights, run->ctx);
    erase_dead_ops(run->root);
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
