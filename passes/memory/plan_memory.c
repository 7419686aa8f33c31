/* Places every buffer in the workspace or the state. Buffers that are never alive together may
 * share bytes. The planner sees only sizes, lifetimes, and how far a kernel lets its output lie
 * over an input. */
#include "ir/builtin.h"
#include "ir/print.h"
#include "loops/analysis/overlap.h"
#include "loops/buffer.h"
#include "loops/options.h"
#include "passes/memory/placement.h"
#include "passes/memory/ram_search.h"
#include "passes/registry.h"
#include "support/integer.h"
#include "support/text.h"

typedef struct {
    Context *ctx;
    VEC(Lifetime) lifetimes;
    VEC(Value *) buffers; /* each has its place here as its `number`; -1 if it is not planned */
    int time;
} Liveness;

/* As count-accesses left them, if it ran. */
static int64_t accesses_of(const Value *buffer)
{
    if (buffer->op)
        return op_int(buffer->op, "accesses");
    const Attr *list = op_attr(buffer->block->parent, "argument_accesses");
    return list && list->kind == ATTR_INTS && buffer->index < list->count
               ? list->ints[buffer->index]
               : 0;
}

static void track(Liveness *live, Value *buffer, int first)
{
    buffer->number = live->buffers.count;
    VEC_PUSH(live->ctx, &live->buffers, buffer);
    VEC_PUSH(live->ctx, &live->lifetimes,
             (Lifetime){.bytes = type_bytes(buffer->type),
                        .first = first,
                        .last = -1,
                        .accesses = accesses_of(buffer)});
}

/* An op's `number` is the time at which it ends; the ops inside it come before. */
static void number_op(Op *op, void *user)
{
    op->number = ((Liveness *)user)->time++;
}

static int start_time(const Op *op)
{
    while (op->region_count && op->regions[0].first)
        op = op->regions[0].first;
    return op->number;
}

/* A buffer that is used inside a loop or a branch, but belongs outside, lives through all of it. */
static void note_uses(Op *op, void *user)
{
    Liveness *live = user;
    if (loop_code(op) == LOOP_BUFFER && !op_attr(op, "name"))
        track(live, op_result(op), INT32_MAX);
    else if (op->result_count)
        op_result(op)->number = -1;
    for (int i = 0; i < op->operand_count; i++) {
        const Value *buffer = op_operand(op, i);
        if (buffer->number < 0)
            continue;
        const Op *user_op = op;
        while (user_op->parent != value_block(buffer))
            user_op = op_parent(user_op);
        Lifetime *lifetime = &live->lifetimes.items[buffer->number];
        lifetime->first = (int)min64(lifetime->first, start_time(user_op));
        lifetime->last = (int)max64(lifetime->last, user_op->number);
    }
}

static Lifetime *lifetime_of(const Liveness *live, const Op *op, int64_t operand)
{
    const int number =
        operand >= 0 && operand < op->operand_count ? op_operand(op, (int)operand)->number : -1;
    return number >= 0 ? &live->lifetimes.items[number] : NULL;
}

/* Of the inputs that die in a kernel, the largest gives its place to the output. */
static void note_overlaps(Op *op, void *user)
{
    for (int i = 0; i < overlap_count(op); i++) {
        const Overlap overlap = overlap_at(op, i);
        Lifetime *output = lifetime_of(user, op, overlap.output);
        const Lifetime *input = lifetime_of(user, op, overlap.input);
        if (output && input && output->first == op->number && input->last == op->number &&
            (!output->over || input->bytes > output->over->bytes)) {
            output->over = input;
            output->distance = overlap.distance;
        }
    }
}

static bool is_alive(const Lifetime *lifetime, int time)
{
    return lifetime->first <= time && time <= lifetime->last;
}

/* The bytes that an output shares with the input that it overwrites, while both are alive. */
static int64_t shared_bytes(const Lifetime *output, int time)
{
    const Lifetime *input = output->over;
    if (!input || !is_alive(input, time) || input->pool != output->pool)
        return 0;
    const int64_t end = min64(output->offset + output->bytes, input->offset + input->bytes);
    return max64(end - max64(output->offset, input->offset), 0);
}

static int64_t bytes_alive(const Liveness *live, int time)
{
    int64_t bytes = 0;
    for (int i = 0; i < live->lifetimes.count; i++) {
        const Lifetime *lifetime = &live->lifetimes.items[i];
        bytes += is_alive(lifetime, time) ? lifetime->bytes - shared_bytes(lifetime, time) : 0;
    }
    return bytes;
}

static void explain_peak(const Liveness *live)
{
    const int most_times_tried = 4000;
    int peak_time = 0;
    int64_t peak = 0;
    for (int i = 0; i < live->lifetimes.count && i < most_times_tried; i++) {
        const int64_t bytes = bytes_alive(live, live->lifetimes.items[i].first);
        peak_time = bytes > peak ? live->lifetimes.items[i].first : peak_time;
        peak = max64(peak, bytes);
    }
    for (int i = 0; i < live->buffers.count; i++) {
        const Value *buffer = live->buffers.items[i];
        const Lifetime *lifetime = &live->lifetimes.items[i];
        if (!is_alive(lifetime, peak_time))
            continue;
        const long long shared = shared_bytes(lifetime, peak_time);
        diag_note(live->ctx, buffer->op ? buffer->op->loc : buffer->block->parent->loc,
                  "alive at the peak: %s, %lld bytes%s", type_string(live->ctx, buffer->type),
                  (long long)lifetime->bytes,
                  shared ? format_string(live->ctx, ", %lld of them over its input", shared) : "");
    }
}

static void set_size(Context *ctx, Op *op, const char *name, int64_t bytes)
{
    op_set_attr(ctx, op, name, attr_int(ctx, ELEM_I64, bytes));
}

static Liveness find_lifetimes(Context *ctx, Op *func, const CodegenOptions *options)
{
    Liveness live = {.ctx = ctx};
    const Block *body = &func->regions[0];
    op_walk(func, number_op, &live);
    for (int i = 0; i < body->arguments.count; i++) {
        const bool is_input = i < op_int(func, "input_count");
        body->arguments.items[i]->number = -1;
        if (type_bytes(body->arguments.items[i]->type) > options->target->largest_buffer)
            op_fatal(ctx, func, "has an input or output past this target's limit of %lld bytes",
                     (long long)options->target->largest_buffer);
        if (!options->io_in_workspace)
            continue;
        track(&live, body->arguments.items[i], is_input ? 0 : live.time);
        VEC_LAST(&live.lifetimes).last = is_input ? 0 : live.time;
    }
    op_walk(func, note_uses, &live);
    op_walk(func, note_overlaps, &live);
    return live;
}

static Space empty_space(const CodegenOptions *options)
{
    Space space = {buffer_alignment(options->target), (int)max64(options->pools.count, 1),
                   .capacity = {INT64_MAX}};
    for (int pool = 0; pool < options->pools.count; pool++)
        space.capacity[pool] = options->pools.items[pool].bytes;
    return space;
}

/* The arguments come first among the lifetimes. */
static void pin_arguments(Liveness *live, int count, Space *space)
{
    for (int i = 0; i < live->lifetimes.count; i++) {
        Lifetime *lifetime = &live->lifetimes.items[i];
        if (i < count)
            place_for_good(lifetime, space);
        if (i < count || (lifetime->over && lifetime->over < live->lifetimes.items + count))
            lifetime->over = NULL;
    }
}

static void write_plan(const Liveness *live, Op *func, const Space *space,
                       const CodegenOptions *options)
{
    Context *ctx = live->ctx;
    const int argument_count = func->regions[0].arguments.count;
    int64_t starts[MAX_POOLS + 1] = {0};
    for (int pool = 0; pool < space->pool_count; pool++)
        starts[pool + 1] = saturating_add(starts[pool], space->used[pool]);
    const int64_t bytes = starts[space->pool_count];
    if (bytes > options->target->largest_buffer)
        op_fatal(ctx, func, "needs a workspace of %lld bytes; the limit on this target is %lld",
                 (long long)bytes, (long long)options->target->largest_buffer);
    set_size(ctx, func, "workspace_bytes", bytes);
    if (options->pools.count)
        op_set_attr(ctx, func, "pool_bytes",
                    attr_ints(ctx, ELEM_I64, space->pool_count, space->used));
    int64_t *argument_offsets = NEW_ARRAY(ctx, int64_t, argument_count);
    for (int i = 0; i < live->buffers.count; i++) {
        const Value *buffer = live->buffers.items[i];
        const Lifetime *lifetime = &live->lifetimes.items[i];
        const int64_t offset = starts[lifetime->pool] + lifetime->offset;
        if (buffer->op)
            set_size(ctx, buffer->op, "offset", offset);
        else
            argument_offsets[buffer->index] = offset;
    }
    if (options->io_in_workspace)
        op_set_attr(ctx, func, "argument_offsets",
                    attr_ints(ctx, ELEM_I64, argument_count, argument_offsets));
}

static void require_within_limits(const Liveness *live, const Op *func,
                                  const CodegenOptions *options)
{
    Context *ctx = live->ctx;
    if (bytes_past_max_ram(func, options))
        op_error(ctx, func,
                 "does not fit --max-ram=%lld: the smallest memory plan found takes %lld bytes",
                 (long long)options->max_ram,
                 (long long)options->max_ram + bytes_past_max_ram(func, options));
    else if (bytes_past_pools(func, options)) {
        const int last = options->pools.count - 1;
        op_error(ctx, func,
                 "does not fit the pools: the best memory plan found needs %lld bytes in '%s', "
                 "which has "
                 "%lld",
                 (long long)pool_bytes(func, last), options->pools.items[last].name,
                 (long long)options->pools.items[last].bytes);
    } else
        return;
    explain_peak(live);
    context_escape(ctx);
}

static void plan_workspace(Context *ctx, Op *func, const CodegenOptions *options)
{
    require_bufferized(ctx, func);
    Liveness live = find_lifetimes(ctx, func, options);
    Space space = empty_space(options);
    const int pinned = options->pins_ports ? func->regions[0].arguments.count : 0;
    pin_arguments(&live, pinned, &space);
    if (live.lifetimes.count > pinned)
        place_lifetimes(ctx, live.lifetimes.items + pinned, live.lifetimes.count - pinned, &space);
    write_plan(&live, func, &space, options);
    if (!options->trial.may_exceed_limits)
        require_within_limits(&live, func, options);
}

typedef struct {
    Context *ctx;
    Map variables;
} State;

static void place_in_state(Op *op, void *user)
{
    const State *state = user;
    if (loop_code(op) != LOOP_BUFFER || !op_attr(op, "name"))
        return;
    const Op *variable = map_get(&state->variables, op_string(op, "name"));
    if (loop_code(variable) != LOOP_VARIABLE ||
        type_bytes(op_attr(variable, "type")->type) != type_bytes(op_result(op)->type))
        op_fatal(state->ctx, op, "names no variable of its size");
    op_set_attr(state->ctx, op, "offset", op_attr(variable, "offset"));
}

static void plan_state(Context *ctx, Op *module, const Target *target)
{
    int64_t bytes = 0;
    FOR_EACH_OP (op, &module->regions[0]) {
        if (loop_code(op) != LOOP_VARIABLE)
            continue;
        set_size(ctx, op, "offset", round_up(bytes, buffer_alignment(target)));
        bytes = saturating_add(op_int(op, "offset"), type_bytes(op_attr(op, "type")->type));
        if (bytes > target->largest_buffer)
            op_fatal(ctx, op, "brings the state past this target's limit of %lld bytes",
                     (long long)target->largest_buffer);
    }
    set_size(ctx, module, "tosa2c.state_bytes", bytes);
    op_walk(module, place_in_state, &(State){ctx, module_symbols(ctx, module)});
}

static void run(const PassRun *run)
{
    plan_state(run->ctx, run->root, run->codegen->target);
    FOR_EACH_OP (op, &run->root->regions[0])
        if (builtin_code(op) == BUILTIN_FUNC && op->regions[0].first)
            plan_workspace(run->ctx, op, run->codegen);
}

const Pass plan_memory_pass = {
    .name = "plan-memory",
    .summary = "Place the buffers in the workspace, sharing bytes by liveness",
    .anchor = ANCHOR_MODULE,
    .needs_lowered = FAMILY_TOSA | FAMILY_GENERIC,
    .leaves = STAGE_PLACED,
    .run = run,
};
