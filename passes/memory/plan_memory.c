/* Places every buffer in the workspace or the state. Buffers that are never alive together may
 * share bytes. The planner sees only sizes, lifetimes, and how far a kernel lets its output lie
 * over an input. */
#include "ir/builtin.h"
#include "ir/print.h"
#include "loops/analysis/overlap.h"
#include "loops/buffer.h"
#include "loops/options.h"
#include "passes/memory/placement.h"
#include "passes/registry.h"
#include "support/integer.h"
#include "support/text.h"

typedef struct {
    Context *ctx;
    VEC(Lifetime) lifetimes;
    VEC(Value *) buffers; /* each has its place here as its `number`; -1 if it is not planned */
    int time;
} Liveness;

static void track(Liveness *live, Value *buffer, int first)
{
    buffer->number = live->buffers.count;
    VEC_PUSH(live->ctx, &live->buffers, buffer);
    VEC_PUSH(live->ctx, &live->lifetimes,
             (Lifetime){.bytes = type_bytes(buffer->type), .first = first, .last = -1});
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

/* With the input that it overwrites, while both are alive. */
static int64_t shared_bytes(const Lifetime *output, int time)
{
    const Lifetime *input = output->over;
    if (!input || !is_alive(input, time))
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

/* Puts the arguments one after another, and gives their end. */
static int64_t pin_arguments(const Block *body, int64_t alignment, int64_t *offsets)
{
    int64_t end = 0;
    for (int i = 0; i < body->arguments.count; i++) {
        offsets[i] = end;
        end = round_up(end + type_bytes(body->arguments.items[i]->type), alignment);
    }
    return end;
}

static void plan_workspace(Context *ctx, Op *func, const CodegenOptions *options)
{
    Liveness live = {.ctx = ctx};
    const Block *body = &func->regions[0];
    require_bufferized(ctx, func);
    op_walk(func, number_op, &live);
    for (int i = 0; i < body->arguments.count; i++) {
        const bool is_input = i < op_int(func, "input_count");
        body->arguments.items[i]->number = -1;
        if (type_bytes(body->arguments.items[i]->type) > options->target->largest_buffer)
            op_fatal(ctx, func, "has an input or output past this target's limit of %lld bytes",
                     (long long)options->target->largest_buffer);
        if (!options->io_in_workspace || options->pins_ports)
            continue;
        track(&live, body->arguments.items[i], is_input ? 0 : live.time);
        VEC_LAST(&live.lifetimes).last = is_input ? 0 : live.time;
    }
    op_walk(func, note_uses, &live);
    op_walk(func, note_overlaps, &live);

    const int64_t alignment = buffer_alignment(options->target);
    int64_t *argument_offsets = NEW_ARRAY(ctx, int64_t, body->arguments.count);
    const int64_t start =
        options->pins_ports ? pin_arguments(body, alignment, argument_offsets) : 0;
    const int64_t bytes = saturating_add(
        start, place_lifetimes(ctx, live.lifetimes.items, live.lifetimes.count, alignment));
    if (bytes > options->target->largest_buffer)
        op_fatal(ctx, func, "needs a workspace of %lld bytes; the limit on this target is %lld",
                 (long long)bytes, (long long)options->target->largest_buffer);
    const int64_t ram = bytes + op_int(op_parent(func), "tosa2c.state_bytes");
    if (options->max_ram && ram > options->max_ram) {
        op_error(ctx, func, "does not fit --max-ram=%lld: the smallest plan found takes %lld bytes",
                 (long long)options->max_ram, (long long)ram);
        explain_peak(&live);
        context_escape(ctx);
    }
    set_size(ctx, func, "workspace_bytes", bytes);
    for (int i = 0; i < live.buffers.count; i++) {
        const Value *buffer = live.buffers.items[i];
        if (buffer->op)
            set_size(ctx, buffer->op, "offset", start + live.lifetimes.items[i].offset);
        else
            argument_offsets[buffer->index] = live.lifetimes.items[i].offset;
    }
    if (options->io_in_workspace)
        op_set_attr(ctx, func, "argument_offsets",
                    attr_ints(ctx, ELEM_I64, body->arguments.count, argument_offsets));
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
