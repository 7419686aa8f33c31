#include "passes/qdq/fixed.h"

static const OpDef pending = {
    .name = "tosa2c.quantize", .family = FAMILY_FOREIGN, .traits = TRAIT_PURE};

Value *make_pending_quantize(const Builder *b, Value *real, Quantization q)
{
    const Type *type = type_with_elem(b->ctx, real->type, q.elem);
    Op *op = op_create(b, &pending, 1, &real, 1, &type);
    op->properties = COPY_ARRAY(b->ctx, Quantization, &q, 1);
    return op_result(op);
}

bool is_pending_quantize(const Op *op)
{
    return op->def == &pending;
}

static void visit(Op *op, void *forms)
{
    if (!is_pending_quantize(op)) {
        contract_integers(forms, op);
        return;
    }
    const Quantization *to = op->properties;
    Value *real = op_operand(op, 0);
    Builder b = builder_before(((Forms *)forms)->ctx, op);
    Value *integers = quantize_in_integers(forms, &b, real, *to);
    op_replace(op, (Value *[]){integers ? integers : quantize_floats(&b, real, *to)});
}

void compute_in_integers(Context *ctx, Op *func)
{
    Forms forms = {.ctx = ctx};
    erase_dead_ops(func);
    op_walk(func, visit, &forms);
    erase_dead_ops(func);
    map_clear(ctx, &forms.fixed);
    map_clear(ctx, &forms.sources);
    map_clear(ctx, &forms.tables);
}
