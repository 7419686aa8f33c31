/* Cuts the program into groups of neighbouring generics so that the most memory in use at once is
 * low. Inside a group no tensor exists whole, across residual branches too.
 *
 *     a = conv(x);  b = conv(a);  y = conv(b) + a      ->      one group, with rings for a and b
 *
 * Dynamic programming first finds the lowest peak, then the cut within the goal that groups least.
 */
#include "passes/registry.h"
#include "passes/schedule/grouping.h"
#include "support/integer.h"

enum { MAX_MEMBERS = 16, MAX_DEPTH = 2 };

/* A run of neighbouring ops, priced as one group. */
typedef struct {
    int64_t bytes;
    int joined_layers; /* members but the last that are more than copies */
    int depth;         /* the number of shared axes */
} Candidate;

typedef struct {
    Op *op;
    int64_t live_before;           /* bytes that earlier ops made and this or a later one reads */
    Candidate groups[MAX_MEMBERS]; /* that end here, by their length less one */
    int group_count;
    /* Of the best cut of the ops up to here. */
    int64_t peak, price;
    int length;
} Step;

typedef struct {
    const PassRun *run;
    VEC(Step) steps;
    Map last_uses; /* from a tensor to the op of this block that reads it last */
} Program;

static bool takes_time(const Op *op)
{
    return !op_has_trait(op, TRAIT_CONSTANT) && loop_code(op) != LOOP_VIEW;
}

static int64_t workspace_bytes(const Program *program, const Value *tensor)
{
    const bool is_argument = !tensor->op && tensor->block->parent == program->run->root;
    const Op *last_use = map_get(&program->last_uses, tensor);
    const bool is_returned = last_use && last_use == program->run->root->regions[0].last;
    if (value_static(tensor) ||
        ((is_argument || is_returned) && !program->run->codegen->io_in_workspace))
        return 0;
    return type_bytes(tensor->type);
}

static bool dies_in(const Program *program, const Value *tensor, const Op *op)
{
    return map_get(&program->last_uses, tensor) == op;
}

static int64_t result_bytes(const Program *program, const Op *op)
{
    int64_t bytes = 0;
    for (int i = 0; i < op->result_count; i++)
        bytes += workspace_bytes(program, &op->results[i]);
    return bytes;
}

static void list_steps(Program *program, Block *block)
{
    Context *ctx = program->run->ctx;
    FOR_EACH_OP (op, block) {
        for (int i = 0; takes_time(op) && i < op->operand_count; i++)
            map_put(ctx, &program->last_uses, view_source(op_operand(op, i)), op);
    }
    int64_t live = 0;
    for (int i = 0; i < block->arguments.count; i++)
        live += workspace_bytes(program, block->arguments.items[i]);
    FOR_EACH_OP (op, block) {
        if (!takes_time(op))
            continue;
        op->number = program->steps.count;
        VEC_PUSH(ctx, &program->steps, (Step){.op = op, .live_before = live});
        live += result_bytes(program, op);
        for (int i = 0; i < op->operand_count; i++) {
            const Value *tensor = view_source(op_operand(op, i));
            if (dies_in(program, tensor, op) && value_block(tensor) == block)
                live -= workspace_bytes(program, tensor);
        }
    }
}

/* The bytes by which the group's result can lie over an input that dies in it. */
static int64_t overlap_bytes(const Program *program, int first, int last)
{
    const Op *sink = program->steps.items[last].op;
    const Generic *g = generic_properties(sink);
    int64_t dying = 0;
    if (!g || !g->axes.count || g->axes.items[0].is_reduction)
        return 0;
    for (int member = first; member <= last; member++) {
        const Op *op = program->steps.items[member].op;
        for (int i = 0; i < op->operand_count; i++) {
            const Value *tensor = view_source(op_operand(op, i));
            const bool is_outside =
                value_block(tensor) == op->parent && (!tensor->op || tensor->op->number < first);
            if (is_outside && dies_in(program, tensor, op))
                dying = max64(dying, workspace_bytes(program, tensor));
        }
    }
    const int64_t shared = min64(dying, result_bytes(program, sink));
    return shared - ceil_div(shared, g->axes.items[0].extent);
}

/* Gives the longest group that ends at `last`, up to `length` members. */
static Group gather(const Program *program, int last, int length, int depth)
{
    Context *ctx = program->run->ctx;
    Group group;
    if (!group_start(ctx, program->steps.items[last].op, depth, &group))
        return group;
    Member member;
    while (group.members.count < length && group.members.count <= last &&
           group_admits(ctx, &group, program->steps.items[last - group.members.count].op, &member))
        VEC_PUSH(ctx, &group.members, member);
    return group;
}

/* Shorter rows run slower, so a deeper group must halve what a shallower one needs. */
static void price_members(Program *program, int last, const Group *group, int depth)
{
    Step *step = &program->steps.items[last];
    int64_t own_bytes = result_bytes(program, step->op);
    int joined_layers = 0;
    for (int i = depth > 0; i < max64(group->members.count, 1); i++) {
        if (i > 0) {
            own_bytes += member_ring_bytes(group, &group->members.items[i]);
            joined_layers += group->members.items[i].g.accumulators.count > 0;
        }
        const int64_t bytes = program->steps.items[last - i].live_before + own_bytes -
                              (depth ? 0 : overlap_bytes(program, last - i, last));
        if (i >= step->group_count || bytes <= step->groups[i].bytes / 2)
            step->groups[i] = (Candidate){bytes, joined_layers, depth};
        step->group_count = (int)max64(step->group_count, i + 1);
    }
}

static void price_groups(Program *program, int last)
{
    const int length = layer_options(program->run->codegen, 0).no_fusion ? 1 : MAX_MEMBERS;
    for (int depth = 0; depth <= MAX_DEPTH; depth++) {
        const Group group = gather(program, last, length, depth);
        price_members(program, last, &group, depth);
        if (!group.members.count || group_has_windows(&group))
            break;
    }
}

static int64_t lowest_peak(Program *program)
{
    Step *steps = program->steps.items;
    for (int last = 0; last < program->steps.count; last++) {
        steps[last].peak = INT64_MAX;
        for (int i = 0; i < steps[last].group_count; i++) {
            const int64_t earlier = i < last ? steps[last - i - 1].peak : 0;
            steps[last].peak = min64(steps[last].peak, max64(earlier, steps[last].groups[i].bytes));
        }
    }
    return VEC_LAST(&program->steps).peak;
}

/* A layer in a group loses a little speed; a copy in one gains. */
static void cut_within(Program *program, int64_t goal)
{
    Step *steps = program->steps.items;
    const int layer_price = program->run->codegen->trial.groups_eagerly ? 0 : 4;
    for (int last = 0; last < program->steps.count; last++) {
        steps[last].price = INT64_MAX;
        for (int i = 0; i < steps[last].group_count; i++) {
            const Candidate *group = &steps[last].groups[i];
            const int64_t earlier = i < last ? steps[last - i - 1].price : 0;
            const int64_t price =
                saturating_add(earlier, 1 + (int64_t)group->joined_layers * layer_price);
            if (group->bytes <= goal && price < steps[last].price) {
                steps[last].price = price;
                steps[last].length = i + 1;
            }
        }
    }
}

static void group_block(const PassRun *run, Block *block)
{
    FOR_EACH_OP (op, block)
        for (int r = 0; r < op->region_count && loop_code(op) != LOOP_GROUP; r++)
            group_block(run, &op->regions[r]);
    Program program = {.run = run};
    list_steps(&program, block);
    for (int last = 0; last < program.steps.count; last++)
        price_groups(&program, last);
    /* Each overlap moves the tensors down a little, which the estimate leaves out. Fewer and longer
     * groups may then do better than their estimate, so the eager try allows an eighth more. */
    const int64_t peak = lowest_peak(&program);
    cut_within(&program, max64(peak + (run->codegen->trial.groups_eagerly ? peak / 8 : 0),
                               run->codegen->trial.ram_goal));
    for (int last = program.steps.count - 1; last >= 0; last -= program.steps.items[last].length) {
        const Step *step = &program.steps.items[last];
        const Group group =
            gather(&program, last, step->length, step->groups[step->length - 1].depth);
        if (group.members.count > 1)
            group_commit(run->ctx, &group);
    }
    map_clear(run->ctx, &program.last_uses);
}

static void run(const PassRun *run)
{
    if (run->codegen->optimize == OPTIMIZE_MEMORY && !run->codegen->dump_layers)
        group_block(run, &run->root->regions[0]);
}

const Pass group_for_memory_pass = {
    .name = "group-for-memory",
    .summary = "With --optimize=memory, run chains of layers row by row for the lowest peak",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_GROUPED,
    .run = run,
};
