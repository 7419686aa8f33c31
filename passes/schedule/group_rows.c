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

/* Of the inputs that the op reads as a rule: the constants, or the others. */
static int64_t input_bytes(const Op *op, bool constant)
{
    const Generic usual = generic_usual_path(generic_properties(op));
    const InputSet seldom =
        generic_loaded_inputs(generic_properties(op)) & ~generic_loaded_inputs(&usual);
    int64_t bytes = 0;
    for (int i = 0; i < op->operand_count; i++)
        if (!(seldom >> i & 1) && constant == (value_constant(op_operand(op, i)) != NULL))
            bytes += type_bytes(op_operand_type(op, i));
    return bytes;
}

static bool reuses_within_row(const Op *op)
{
    const Generic *g = generic_properties(op);
    if (!g->accumulators.count || generic_has_shortcuts(g))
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
    const Generic usual = reader ? generic_usual_path(reader) : (Generic){0};
    const int64_t work = generic_points(&usual, generic_all_axes(&usual)) / target->lanes;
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
    int64_t weight_bytes = input_bytes(member->op, true);
    for (int i = 0; i < group->count; i++)
        weight_bytes += input_bytes(group->items[i].op, true);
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

/* Of the tensors that the first `count` members take from the others and from outside. */
static int64_t entering_bytes(Context *ctx, const Group *group, int count)
{
    Map seen = {0};
    int64_t bytes = 0;
    for (int i = count - 1; i >= 0; i--) {
        const Op *op = group->items[i].op;
        for (int slot = 0; slot < op->operand_count; slot++) {
            const Value *tensor = op_operand(op, slot);
            bytes +=
                value_constant(tensor) || map_get(&seen, tensor) ? 0 : type_bytes(tensor->type);
            map_put(ctx, &seen, tensor, tensor);
        }
        map_put(ctx, &seen, op_result(op), op);
    }
    map_clear(ctx, &seen);
    return bytes;
}

/* A group that ran into a limit starts where the least data enters it, as that is stored whole. */
static void start_at_a_bottleneck(Context *ctx, Group *group)
{
    int64_t least = INT64_MAX;
    int count = group->count;
    bool has_layers = false;
    for (int i = 1; i < group->count; i++) {
        const Op *op = group->items[i].op;
        has_layers |= is_contraction(generic_properties(op));
        const int64_t entering = entering_bytes(ctx, group, i + 1);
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
        start_at_a_bottleneck(run->ctx, &group);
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
