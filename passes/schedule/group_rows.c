/* Runs a producer a few rows ahead of its readers, where its whole result would not stay in cache.
 *
 *     s = stage(x);  y = depthwise(s)      ->      for each row r:
 *                                                      ring[(r + 2) % 3] = stage(x[r + 1])
 *                                                      y[r] = depthwise(ring)
 *
 * Rows are the first axis, unless its rings would be too large: then the group shares that axis,
 * such as a batch or a head, and takes the next. Products of matrices join in blocks of rows. */
#include "loops/analysis/contraction.h"
#include "loops/usual_path.h"
#include "passes/registry.h"
#include "passes/schedule/grouping.h"
#include "support/integer.h"

enum { MAX_MEMBERS = 8, MAX_MEMBERS_BEYOND_CACHES = 16, MIN_STEPS = 6 };

/* Each thread warms up anew, so the rows that it makes twice must be few among all. */
enum { ROWS_PER_WARM_UP_STEP = 6 };

/* A row shorter than this cannot fill a register tile, and a block of these many rows can. */
enum { MIN_ROW_POINTS = 4, SHORTEST_BLOCK = 12, LONGEST_BLOCK = 48 };

/* Without a cache, a ring for a copy of this size saves too little to pay for its indexing. */
enum { SMALL_COPY_BYTES = 1536 };

/* Nor do blocks of rows gain any speed there, so they must save a fair share of a board's RAM. */
enum { BOARD_SAVING_BYTES = 64 * 1024 };

static int64_t cache_bytes(const Target *target, int level)
{
    return target->costs->caches[level].bytes;
}

/* The bytes of the constants that every step reads. */
static int64_t constant_bytes(const Generic *g)
{
    const Generic usual = generic_usual_path(g);
    const InputSet read = generic_loaded_inputs(&usual);
    int64_t bytes = 0;
    for (int slot = 0; slot < g->inputs.count; slot++)
        if ((read >> slot & 1) && value_static(g->inputs.items[slot]))
            bytes += type_bytes(g->inputs.items[slot]->type);
    return bytes;
}

static bool reuses_within_row(const Generic *g)
{
    if (!g->accumulators.count || generic_has_shortcuts(g))
        return true;
    const Expr *step = g->accumulators.items[0].step;
    const int band = shared_axis_count(g);
    const AxisSet others = generic_parallel_axes(g) & ~(AXIS_BIT(band + 1) - 1);
    for (int i = 1; i < step->arg_count; i++)
        if (!(step->args[i]->axes & AXIS_BIT(band)) &&
            generic_points(g, others & ~step->args[i]->axes) < MIN_ROW_POINTS)
            return false;
    return true;
}

static bool outgrows_cache(const Target *target, const Value *tensor)
{
    const Generic reader = generic_usual_path(generic_properties(tensor->uses->user));
    const double cycles = op_cycles(
        target, (double)generic_points(&reader, generic_all_axes(&reader)) / target->lanes);
    const int64_t bytes = type_bytes(tensor->type);
    return bytes > bytes_that_keep_up(target, cycles / (double)bytes);
}

/* The maximum or sum of each row, as in softmax and layer norm, is small. But large tensors lie on
 * both sides of it, and each of their rows is then fetched only once. */
static bool links_large_rows(const Target *target, const Group *group, const Member *member)
{
    const Member *last = &group->members.items[0];
    return !is_contraction(generic_properties(op_result(member->op)->uses->user)) &&
           !is_contraction(&member->g) && last->op->result_count == 1 &&
           member_rows(member) == member_rows(last) &&
           (type_bytes(op_result(last->op)->type) > cache_bytes(target, 0) || group->block > 1);
}

static bool saves_a_copy(const Group *group, const Member *member)
{
    const bool is_copy = member->g.layer == group->members.items[0].g.layer ||
                         (!member->g.accumulators.count && group->members.count == 1);
    return is_copy && type_bytes(op_result(member->op)->type) > SMALL_COPY_BYTES;
}

static bool fits_no_cache(const Target *target, const Value *tensor)
{
    const int64_t last_cache = cache_bytes(target, CACHE_LEVELS - 1);
    return last_cache && type_bytes(tensor->type) > last_cache;
}

/* The most weights that a group may have, since every step reads them all. A block of rows does
 * enough work to fetch them from the last cache, which is worth it to spare a tensor that fits no
 * cache. */
static int64_t most_weight_bytes(const Target *target, const Group *group)
{
    const Op *last = group->members.items[0].op;
    for (int slot = 0; group->block > 1 && slot < last->operand_count; slot++)
        if (fits_no_cache(target, op_operand(last, slot)))
            return cache_bytes(target, CACHE_LEVELS - 1) / 4;
    return cache_bytes(target, 1) * 5 / 8;
}

static bool pays(const Target *target, const Group *group, const Member *member)
{
    const Member *last = &group->members.items[0];
    if (member->ring_rows >= member_rows(member))
        return false;
    if (!cache_bytes(target, 0))
        return group->block > 1 || saves_a_copy(group, member);
    int64_t weight_bytes = constant_bytes(&member->g);
    for (int i = 0; i < group->members.count; i++)
        weight_bytes += constant_bytes(&group->members.items[i].g);
    return (outgrows_cache(target, op_result(member->op)) ||
            links_large_rows(target, group, member)) &&
           weight_bytes <= most_weight_bytes(target, group) &&
           (group->block > 1 || (reuses_within_row(&member->g) && reuses_within_row(&last->g))) &&
           (group->members.count == 1 ||
            warm_up_steps(&member->pace) * last->pace.rate * ROWS_PER_WARM_UP_STEP <=
                member_rows(last));
}

static bool may_join(const CodegenOptions *options, const Op *op)
{
    return generic_properties(op) &&
           !layer_options(options, generic_properties(op)->layer).no_fusion;
}

/* A long group has many rings to keep in cache, and a long step large ones. Only a tensor that fits
 * no cache is worth either. */
static bool admits(Context *ctx, const Target *target, Group *group, Op *producer, Member *member)
{
    const bool is_huge = fits_no_cache(target, op_result(producer));
    return group->members.count <
               (is_huge || group->block > 1 ? MAX_MEMBERS_BEYOND_CACHES : MAX_MEMBERS) &&
           (group_admits(ctx, group, producer, member) ||
            (is_huge && group_admits_coarse(ctx, group, producer, member)));
}

static void grow(Context *ctx, const CodegenOptions *options, Group *group)
{
    for (int i = 0; i < group->members.count; i++) {
        const Op *reader = group->members.items[i].op;
        for (int slot = 0; slot < reader->operand_count; slot++) {
            Op *producer = op_operand(reader, slot)->op;
            Member member;
            if (may_join(options, producer) &&
                admits(ctx, options->target, group, producer, &member) &&
                pays(options->target, group, &member))
                VEC_PUSH(ctx, &group->members, member);
        }
    }
}

/* The bytes of the tensors that the first `count` members take from outside, which must exist
 * whole. The model's inputs exist whole anyway, so they do not count against a block of rows, whose
 * aim is to save memory. */
static int64_t entering_bytes(Context *ctx, const Group *group, int count)
{
    Map seen = {0};
    int64_t bytes = 0;
    for (int i = count - 1; i >= 0; i--) {
        const Op *op = group->members.items[i].op;
        for (int slot = 0; slot < op->operand_count; slot++) {
            const Value *tensor = op_operand(op, slot);
            const bool is_free = value_static(tensor) || (!tensor->op && group->block > 1);
            if (!is_free && !map_get(&seen, tensor))
                bytes += type_bytes(tensor->type);
            map_put(ctx, &seen, tensor, tensor);
        }
        map_put(ctx, &seen, op_result(op), op);
    }
    map_clear(ctx, &seen);
    return bytes;
}

static bool opens_a_branch(const Op *op)
{
    for (int slot = 0; slot < op->operand_count; slot++)
        if (!value_static(op_operand(op, slot)) && !value_has_one_use(op_operand(op, slot)))
            return true;
    return false;
}

/* Cuts a group back so that it starts where the least data enters it. A residual block that lowers
 * that no further is left out, since its delay lengthens the rings. */
static void start_at_a_bottleneck(Context *ctx, Group *group)
{
    int64_t least = INT64_MAX;
    int count = group->members.count;
    bool has_layers = false;
    for (int i = 1; i < group->members.count; i++) {
        const int64_t entering = entering_bytes(ctx, group, i + 1);
        has_layers |= is_contraction(&group->members.items[i].g);
        if (entering < least || (entering == least && !opens_a_branch(group->members.items[i].op)))
            count = i + 1;
        least = min64(least, entering);
    }
    /* The members of a softmax or a norm all read one tensor, so cutting them short saves nothing.
     */
    if (has_layers || !VEC_LAST(&group->members).g.accumulators.count)
        group->members.count = count;
}

static int64_t ring_bytes(const Group *group)
{
    int64_t bytes = 0;
    for (int i = 1; i < group->members.count; i++)
        bytes += member_ring_bytes(group, &group->members.items[i]);
    return bytes;
}

/* The longest block whose rings stay in cache, with as few rows left over as can be. A single row
 * may not be left, since it would have no axis. */
static int64_t choose_block(const Target *target, const Group *group)
{
    const int64_t rows = member_rows(&group->members.items[0]);
    const int64_t fitting = cache_bytes(target, 1) / 2 / max64(ring_bytes(group) / group->block, 1);
    int64_t best = 0;
    for (int64_t block = min64(min64(max64(fitting, 3 * SHORTEST_BLOCK), LONGEST_BLOCK), rows / 2);
         block >= SHORTEST_BLOCK; block--)
        if (rows % block != 1 && (!best || rows % block < rows % best))
            best = block;
    return best;
}

/* False if the op has no such rows. A group of one member is no group. */
static bool form_group(Context *ctx, const CodegenOptions *options, Op *last, int depth,
                       bool in_blocks, Group *group)
{
    if (!group_start(ctx, last, depth, group) || (in_blocks && last->result_count != 1))
        return false;
    group->block = in_blocks ? SHORTEST_BLOCK : 1;
    grow(ctx, options, group);
    start_at_a_bottleneck(ctx, group);
    group->block = in_blocks ? choose_block(options->target, group) : 1;
    return group->block;
}

/* The RAM that a group takes. No choice may depend on --threads, so this assumes the default. It
 * counts the rings of half those threads, since a tensor that enters a group has another alive
 * beside it while it is made. */
static int64_t footprint(Context *ctx, const Target *target, const Group *group)
{
    const int64_t threads = min64(target_has(target, HAS_THREADS) ? DEFAULT_THREADS / 2 : 1,
                                  member_rows(&group->members.items[0]) / group->block);
    return ring_bytes(group) * threads + entering_bytes(ctx, group, group->members.count);
}

static int64_t worthwhile_saving(const Target *target)
{
    return cache_bytes(target, 1) ? cache_bytes(target, 1) : BOARD_SAVING_BYTES;
}

static bool is_large(Context *ctx, const Target *target, const Group *group)
{
    return entering_bytes(ctx, group, group->members.count) + ring_bytes(group) >
           worthwhile_saving(target);
}

/* Without a cache, the images of a batch are worth taking apart even to save a copy. */
static bool is_much_smaller(Context *ctx, const Target *target, const Group *group,
                            const Group *other)
{
    const bool saves_copies = !cache_bytes(target, 1) && group_has_windows(group);
    const int64_t saved = footprint(ctx, target, other) - footprint(ctx, target, group);
    return group->members.count > 1 &&
           saved > (saves_copies ? SMALL_COPY_BYTES : worthwhile_saving(target));
}

static bool choose_group(Context *ctx, const CodegenOptions *options, Op *last, Group *best)
{
    const int64_t cache = cache_bytes(options->target, 1);
    Group rows;
    Group blocks;
    for (int depth = 0; form_group(ctx, options, last, depth, false, &rows); depth++) {
        if (depth == 0 || is_much_smaller(ctx, options->target, &rows, best))
            *best = rows;
        if (group_has_windows(best))
            break;
        if (is_large(ctx, options->target, best) &&
            form_group(ctx, options, last, depth, true, &blocks) &&
            is_much_smaller(ctx, options->target, &blocks, best))
            *best = blocks;
        const bool has_small_rings = ring_bytes(best) <= max64(cache / 2, SMALL_COPY_BYTES);
        if (has_small_rings && (best->members.count > 1 || !is_large(ctx, options->target, best)))
            break;
    }
    return best->members.count > 1;
}

/* Short rows go several to a step, so that entering the kernels stays a small part of the work. */
static void lengthen_steps(Context *ctx, const Target *target, Group *group)
{
    const int64_t rows = member_rows(&group->members.items[0]);
    int64_t step_bytes = 0;
    for (int i = 1; i < group->members.count; i++)
        step_bytes +=
            type_bytes(op_result(group->members.items[i].op)->type) / group->shared_points / rows;
    const int64_t step = min64(cache_bytes(target, 0) / 4 / max64(step_bytes, 1), rows / MIN_STEPS);
    const int64_t least = group->members.items[0].pace.rate;
    if (step > least && group->block == 1)
        group_set_step(ctx, group, step / least * least);
}

static void group_block(const PassRun *run, Block *block)
{
    for (Op *op = block->last; op; op = op->previous) {
        for (int r = 0; r < op->region_count; r++)
            group_block(run, &op->regions[r]);
        Group group = {0};
        if (may_join(run->codegen, op) && choose_group(run->ctx, run->codegen, op, &group)) {
            lengthen_steps(run->ctx, run->codegen->target, &group);
            op = group_commit(run->ctx, &group);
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
    .summary = "Run producers and their readers together, row by row, through rings",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_GROUPED,
    .run = run,
};
