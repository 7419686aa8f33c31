/* Holds the module to what the interpreter and the lowerings assume: entry points that take and
 * give tensors and call nothing, and in which every shape is static. */
#include "ir/builtin.h"
#include "ir/complete.h"
#include "ir/print.h"
#include "passes/entry/entry.h"
#include "passes/registry.h"

static bool holds_numbers(const Type *type)
{
    return type->kind == TYPE_TENSOR && type->elem != ELEM_NONE;
}

static void check_signature(Context *ctx, const Op *func)
{
    const Type *type = func_type(func);
    for (int i = 0; i < type->input_count; i++)
        if (!holds_numbers(type->inputs[i]) || !type_is_static(type->inputs[i]))
            diag_error(ctx, func->loc,
                       "%s is %s, but a model takes tensors of numbers with static shapes",
                       describe_argument(ctx, func, i), type_string(ctx, type->inputs[i]));
        else if (type_count(type->inputs[i]) > INT32_MAX)
            diag_error(ctx, func->loc, "%s has more than the limit of %d elements",
                       describe_argument(ctx, func, i), INT32_MAX);
    for (int i = 0; i < type->result_count; i++)
        if (!holds_numbers(type->results[i]))
            diag_error(ctx, func->loc, "result %d is %s, but a model gives tensors of numbers", i,
                       type_string(ctx, type->results[i]));
}

/* The first unknown shape is the cause of those after it. */
static void check_op(Op *op, void *user)
{
    Context *ctx = user;
    require_inlined(op, ctx);
    for (int i = 0; i < op->result_count; i++) {
        const Type *type = op->results[i].type;
        if (type->kind == TYPE_TENSOR && !type_is_static(type))
            op_fatal(ctx, op,
                     "gives %s, but shapes must be static and this one does not follow from the "
                     "arguments' shapes (--shape)",
                     type_string(ctx, type));
    }
}

static void run(const PassRun *run)
{
    Op *chosen = entry_function(run->ctx, run->root, NULL);
    require_complete(run->ctx, run->root);
    FOR_EACH_OP (op, &run->root->regions[0]) {
        if (op != chosen && !(is_linked(run->root) && builtin_code(op) == BUILTIN_FUNC))
            continue;
        check_signature(run->ctx, op);
        op_walk(op, check_op, run->ctx);
    }
}

const Pass check_entry_pass = {
    .name = "check-entry",
    .summary = "Check that the entry calls nothing and that all its shapes are static",
    .anchor = ANCHOR_MODULE,
    .run = run,
};
