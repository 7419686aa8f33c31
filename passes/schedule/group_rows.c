/* Runs a producer a few rows ahead of its readers, where its whole result would not stay in cache.
 *
 *     s = stage(x);  y = depthwise(s)      ->      for each row r:
 *                                                      ring[(r + 2) % 3] = stage(x[r + 1])
 *                                                      y[r] = depthwise(ring) */
#include "loops/analysis/contraction.h"
#include "passes/registry.h"
#include "passes/schedule/grouping.h"
#include "passes/strategies/strategy.h"
#include "support/integer.h"

enum { MAX_MEMBERS = 8, MIN_STEPS = 6 };

/* Each thread warms up anew, so the rows that it makes twice must be few among all. */
enum { ROWS_PER_WARM_UP_STEP = 6 };

/* A row shorter than this cannot fill a register tile. */
enum { MIN_ROW_POINTS = 4 };

/* On a microcontroller, a ring for a copy of this size saves too little to pay for its indexing. */
enum { SMALL_COPY_BYTES = 1536 };

/* The arithmetic behind which a cache line arrives from the second cache. */
enum { INSTRUCTIONS_THAT_HIDE_A_LINE = 24 };

static int64_t constant_bytes(const Op *op)
{
    int64_t bytes = 0;
    for (int i = 0; i < op->operand_count; i++)
        bytes += value_constant(op_operand(op, i)) ? type_bytes(op_operand_type(op, i)) : 0;
    return bytes;
}

static bool reuses_within_row(const Op *op)
{
    const Generic *g = generic_properties(op);
    if (!g->accumulators.count)
        return true;
    const Expr *step = g->accumulators.items[0].step;
    const AxisSet others = generic_all_axes(g) & ~generic_reduction_axes(g) & ~AXIS_BIT(0);
    for (int i = 1; i < step->arg_count; i++)
        if (!(step->args[i]->axes & AXIS_BIT(0)) &&
            generic_points(g, others & ~step->args[i]->axes) < MIN_ROW_POINTS)
            return false;
    return true;
}

/* What is read with little arithmetic should stay in the first cache, the rest in the second. */
static int64_t bytes_worth_a_ring(const Target *target, const Op *producer)
{
    const Value *result = op_result(producer);
    const Generic *reader = result->uses ? generic_properties(result->uses->user) : NULL;
    const int64_t work =
        reader ? generic_points(reader, generic_all_axes(reader)) / target->lanes : 0;
    const bool is_light = work < type_bytes(result->type) * INSTRUCTIONS_THAT_HIDE_A_LINE / 64;
    return is_light ? target->l1_bytes : target->l2_bytes / 3;
}

/* The maximum or sum of each row, as in softmax and layer norm, is small. But large tensors lie on
 * both sides of it, and each of their rows is then fetched only once. */
static bool links_large_rows(const Target *target, const Group *group, const Op *producer)
{
    const Generic *reader = generic_properties(op_result(producer)->uses->user);
    const Generic *g = generic_properties(producer);
    const Op *last = group->items[0].op;
    return reader && !is_contraction(reader) && !is_contraction(g) && g->axes.count &&
           last->result_count == 1 &&
           g->axes.items[0].extent == generic_properties(last)->axes.items[0].extent &&
           type_bytes(op_result(last)->type) > target->l1_bytes;
}

static bool is_worth_a_ring(const Target *target, const Group *group, const Op *producer)
{
    return op_result(producer)->uses &&
           (type_bytes(op_result(producer)->type) > bytes_worth_a_ring(target, producer) ||
            links_large_rows(target, group, producer));
}

static bool pays(const Target *target, const Group *group, const Member *member)
{
    const Generic *last = generic_properties(group->items[0].op);
    const int64_t rows = generic_properties(member->op)->axes.items[0].extent;
    if (member->ring_rows >= rows)
        return false;
    if (target->is_microcontroller)
        return (generic_properties(member->op)->layer == last->layer ||
                (!generic_properties(member->op)->accumulators.count && group->count == 1)) &&
               type_bytes(op_result(member->op)->type) > SMALL_COPY_BYTES;
    /* Every step reads all weights again. */
    int64_t weight_bytes = constant_bytes(member->op);
    for (int i = 0; i < group->count; i++)
        weight_bytes += constant_bytes(group->items[i].op);
    return weight_bytes <= target->l2_bytes * 5 / 8 && reuses_within_row(member->op) &&
           reuses_within_row(group->items[0].op) &&
           (group->count == 1 ||
            warm_up_steps(&member->place) * ROWS_PER_WARM_UP_STEP <= last->axes.items[0].extent);
}

static bool may_join(const CodegenOptions *options, const Op *op)
{
    return generic_properties(op) &&
           !layer_options(options, generic_properties(op)->layer).no_fusion;
}

static void grow(Context *ctx, const CodegenOptions *options, Group *group)
{
    const Target *target = options->target;
    for (int i = 0; i < group->count; i++) {
        const Op *reader = group->items[i].op;
        for (int slot = 0; slot < reader->operand_count; slot++) {
            Op *producer = op_operand(reader, slot)->op;
            Member member;
            if (may_join(options, producer) && group->count < MAX_MEMBERS &&
                is_worth_a_ring(target, group, producer) &&
                group_admits(ctx, group, producer, &member) && pays(target, group, &member))
                VEC_PUSH(ctx, group, member);
        }
    }
}

static int64_t variable_bytes(const Op *op)
{
    int64_t bytes = 0;
    for (int i = 0; i < op->operand_count; i++)
        bytes += type_bytes(op_operand_type(op, i));
    return bytes - constant_bytes(op);
}

/* A group that ran into a limit starts where the least data enters it, as that is stored whole. */
static void start_at_a_bottleneck(Group *group)
{
    int64_t entering = 0;
    int64_t least = INT64_MAX;
    int count = group->count;
    bool has_layers = false;
    for (int i = 1; i < group->count; i++) {
        const Op *op = group->items[i].op;
        has_layers |= is_contraction(generic_properties(op));
        entering += variable_bytes(op);
        FOR_EACH_USE (use, op_result(op))
            entering -= type_bytes(use->value->type);
        count = entering <= least ? i + 1 : count;
        least = min64(least, entering);
    }
    /* The members of a softmax or a norm all read one tensor, so cutting them short saves nothing.
     */
    if (has_layers || !generic_properties(group->items[group->count - 1].op)->accumulators.count)
        group->count = count;
}

/* Short rows go several to a step, so that entering the kernels stays a small part of the work. */
static void lengthen_steps(Context *ctx, const Target *target, Group *group)
{
    const int64_t rows = generic_properties(group->items[0].op)->axes.items[0].extent;
    int64_t step_bytes = 0;
    for (int i = 1; i < group->count; i++) {
        const Op *op = group->items[i].op;
        step_bytes += type_bytes(op_result(op)->type) / rows;
    }
    const int64_t step = min64(target->l1_bytes / 4 / max64(step_bytes, 1), rows / MIN_STEPS);
    if (step > 1)
        group_set_step(ctx, group, step);
}

static void group_block(const PassRun *run, Block *block)
{
    Group group = {0};
    for (Op *op = block->last; op; op = op->previous) {
        for (int r = 0; r < op->region_count; r++)
            group_block(run, &op->regions[r]);
        if (!may_join(run->codegen, op) || !group_start(run->ctx, op, &group))
            continue;
        grow(run->ctx, run->codegen, &group);
        start_at_a_bottleneck(&group);
        if (group.count > 1) {
            Op *next = op->next;
            lengthen_steps(run->ctx, run->codegen->target, &group);
            group_commit(run->ctx, &group);
            op = next->previous;
        }
    }
}

static void run(const PassRun *run)
{
    if (run->codegen->optimize != OPTIMIZE_MEMORY && !run->codegen->dump_layers)
        group_block(run, &run->root->regions[0]);
}

const Pass group_rows_pass = {
    .name = "group-rows",
    .summary = "Run producers and their readers together, row by row, through ring buffers",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
