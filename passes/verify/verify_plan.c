/* Checks a memory plan without trusting the planner's lifetimes: it follows the program, has each
 * use of a buffer spoil the buffers that share its bytes, and refuses any later use of a spoilt
 * one. */
#include <string.h>

#include "ir/builtin.h"
#include "loops/analysis/overlap.h"
#include "loops/buffer.h"
#include "passes/registry.h"

typedef struct {
    const Value *buffer;
    int64_t start, end;
} Tenant;

typedef struct {
    Context *ctx;
    const Op *func;
    VEC(Tenant) tenants; /* disjoint, by address */
    Map spoilers;        /* from a buffer to the op that took its bytes */
} Workspace;

static bool locate(const Workspace *w, const Value *buffer, Tenant *tenant)
{
    *tenant = (Tenant){.buffer = buffer};
    if (!workspace_offset(w->func, buffer, &tenant->start))
        return false;
    tenant->end = tenant->start + type_bytes(buffer->type);
    return true;
}

static int first_ending_after(const Workspace *w, int64_t address)
{
    int first = 0;
    for (int last = w->tenants.count; first < last;) {
        const int middle = first + (last - first) / 2;
        if (w->tenants.items[middle].end > address)
            last = middle;
        else
            first = middle + 1;
    }
    return first;
}

static void occupy(Workspace *w, const Op *op, Tenant tenant)
{
    if (tenant.start < 0 || tenant.end > op_int(w->func, "workspace_bytes"))
        op_fatal(w->ctx, op, "uses a buffer outside the workspace");
    if (tenant.end > tenant.start &&
        pool_offset(w->func, tenant.start).pool != pool_offset(w->func, tenant.end - 1).pool)
        op_fatal(w->ctx, op, "uses a buffer that lies in two pools");
    const int first = first_ending_after(w, tenant.start);
    int last = first;
    for (; last < w->tenants.count && w->tenants.items[last].start < tenant.end; last++)
        if (w->tenants.items[last].buffer != tenant.buffer)
            map_put(w->ctx, &w->spoilers, w->tenants.items[last].buffer, op);
    const int following = w->tenants.count - last;
    VEC_PUSH(w->ctx, &w->tenants, tenant);
    if (last != first + 1)
        memmove(&w->tenants.items[first + 1], &w->tenants.items[last],
                (size_t)following * sizeof tenant);
    w->tenants.items[first] = tenant;
    w->tenants.count = first + 1 + following;
}

static void check_unspoilt(const Workspace *w, const Op *op, const Value *buffer)
{
    const Op *spoiler = map_get(&w->spoilers, buffer);
    if (!spoiler)
        return;
    op_error(w->ctx, op, "uses a buffer whose bytes the memory plan gave to another");
    diag_note(w->ctx, spoiler->loc, "overwritten here");
    context_escape(w->ctx);
}

/* The operand that the kernel may write over operand `input`, given where the two lie; or -1. */
static int permitted_output(const Workspace *w, const Op *op, int input)
{
    for (int i = 0; i < overlap_count(op); i++) {
        const Overlap overlap = overlap_at(op, i);
        Tenant from;
        Tenant to;
        if (overlap.input == input && overlap.output >= 0 && overlap.output < op->operand_count &&
            locate(w, op_operand(op, input), &from) &&
            locate(w, op_operand(op, (int)overlap.output), &to) &&
            to.start + overlap.distance <= from.start)
            return (int)overlap.output;
    }
    return -1;
}

/* The inputs take their bytes first. After that, only an output that may overlap one can take
 * them away. */
static void use_operands(Workspace *w, const Op *op)
{
    int output = -1;
    for (int i = 0; i < op->operand_count && output < 0; i++)
        output = permitted_output(w, op, i);
    Tenant tenant;
    for (int i = 0; i < op->operand_count; i++)
        if (i != output && locate(w, op_operand(op, i), &tenant))
            occupy(w, op, tenant);
    for (int i = 0; i < op->operand_count; i++)
        check_unspoilt(w, op, op_operand(op, i));
    if (output < 0 || !locate(w, op_operand(op, output), &tenant))
        return;
    occupy(w, op, tenant);
    for (int i = 0; i < op->operand_count; i++)
        if (permitted_output(w, op, i) != output)
            check_unspoilt(w, op, op_operand(op, i));
}

/* An outermost loop is followed twice, to see what one trip spoils for the next. Nested loops
 * are followed once each time, or the cost would grow exponentially with their depth. */
static void follow(Workspace *w, const Block *block, bool is_in_loop)
{
    FOR_EACH_OP (op, block) {
        const bool is_loop = builtin_code(op) == BUILTIN_WHILE;
        if (loop_code(op) == LOOP_BUFFER)
            map_put(w->ctx, &w->spoilers, op_result(op), NULL);
        use_operands(w, op);
        for (int trip = 0; trip < (is_loop && !is_in_loop ? 2 : 1); trip++)
            for (int r = 0; r < op->region_count; r++)
                follow(w, &op->regions[r], is_in_loop || is_loop);
    }
}

static void run(const PassRun *run)
{
    Workspace w = {.ctx = run->ctx, .func = run->root};
    const Block *body = &run->root->regions[0];
    if (!op_attr(run->root, "workspace_bytes"))
        op_fatal(run->ctx, run->root, "has no memory plan: run --plan-memory first");
    require_bufferized(run->ctx, run->root);
    const int input_count = (int)op_int(run->root, "input_count");
    Tenant tenant;
    for (int i = 0; i < input_count; i++)
        if (locate(&w, body->arguments.items[i], &tenant))
            occupy(&w, run->root, tenant);
    follow(&w, body, false);
    for (int i = input_count; i < body->arguments.count; i++)
        check_unspoilt(&w, body->last, body->arguments.items[i]);
    map_clear(run->ctx, &w.spoilers);
}

const Pass verify_plan_pass = {
    .name = "verify-plan",
    .summary = "Check that the memory plan overwrites no bytes that are still needed",
    .needs_lowered = FAMILY_TOSA | FAMILY_GENERIC,
    .run = run,
};
