/* Makes TOSA's own constants of those that a converter left in the arith dialect.
 *
 *     %0 = arith.constant dense<1> : tensor<2xi32>      ->      %0 = tosa.const dense<1>
 *
 * Scalars and tensors of indices are not TOSA's, and stay. */
#include "ir/builtin.h"
#include "passes/registry.h"
#include "passes/tosa/fold.h"

static void convert(Op *op, void *ctx)
{
    const Attr *value = builtin_code(op) == BUILTIN_CONSTANT ? op_attr(op, "value") : NULL;
    if (!value || value->kind != ATTR_DENSE || value->type->kind != TYPE_TENSOR ||
        value->type->elem == ELEM_INDEX)
        return;
    const Builder b = builder_before(ctx, op);
    op_replace(op, (Value *[]){const_of_type(&b, op_result(op)->type, value)});
}

static void run(const PassRun *run)
{
    op_walk(run->root, convert, run->ctx);
}

const Pass tosa_arith_const_to_tosa_const_pass = {
    .name = "tosa-arith-const-to-tosa-const",
    .summary = "Turn each arith.constant of a tensor into a tosa.const",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
