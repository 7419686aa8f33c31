/* Constants, control flow, variables and custom ops: what stands around the generics. */
#include "ir/builtin.h"
#include "passes/lower/lowering.h"
#include "tosa/shape.h"

/* An op of another kind, with the same results and attributes. */
static Op *create_like(const Lowering *l, const OpDef *def, int count, Value *const *operands)
{
    Op *op =
        op_create(&l->b, def, count, operands, l->op->result_count, op_result_types(l->ctx, l->op));
    op_copy_attrs(l->ctx, op, l->op);
    return op;
}

static Op *convert(const Lowering *l, const OpDef *def)
{
    return create_like(l, def, l->op->operand_count, op_operand_values(l->ctx, l->op));
}

static void replace_by(const Lowering *l, Op *op)
{
    op_replace(l->op, op_result_values(l->ctx, op));
}

void lower_const(Lowering *l)
{
    const Attr *values = op_attr(l->op, "values");
    if (values->type != l->type && type_same_dims(values->type, l->type))
        values = dense_with_type(l->ctx, values, l->type);
    replace_with(l, build_constant(&l->b, values));
}

/* Extracts the i1 from a tensor of one element. */
static Value *build_truth(const Lowering *l, const Builder *b, Value *condition)
{
    if (!type_is_static(condition->type) || type_count(condition->type) != 1)
        refuse_op(l, "its condition is not known to have one element");
    Value *operands[1 + MAX_RANK] = {condition};
    const int rank = condition->type->rank;
    for (int d = 0; d < rank; d++)
        operands[1 + d] = d ? operands[1] : build_constant(b, attr_int(l->ctx, ELEM_INDEX, 0));
    const Type *truth = type_scalar(l->ctx, ELEM_I1);
    return op_result(op_create(b, &builtin_ops[BUILTIN_EXTRACT], 1 + rank, operands, 1, &truth));
}

static void take_region(const Lowering *l, Op *to, int region)
{
    region_take(&to->regions[region], &l->op->regions[region]);
    to->regions[region].last->def = &builtin_ops[BUILTIN_YIELD];
}

/* The regions of scf.if take no arguments: they capture the operands. */
void lower_cond_if(Lowering *l)
{
    Value *truth = build_truth(l, &l->b, op_operand(l->op, 0));
    Op *branch = create_like(l, &builtin_ops[BUILTIN_IF], 1, &truth);
    op_add_regions(l->ctx, branch, 2);
    for (int r = 0; r < 2; r++) {
        Block *block = &l->op->regions[r];
        for (int i = 0; i < block->arguments.count; i++)
            value_replace_uses(block->arguments.items[i], op_operand(l->op, i + 1));
        block->arguments.count = 0;
        take_region(l, branch, r);
    }
    replace_by(l, branch);
}

static bool is_invariant(const Op *loop, int index)
{
    const Block *body = &loop->regions[1];
    const Value *argument = body->arguments.items[index];
    const Type *type = op_operand_type(loop, index);
    return op_operand(body->last, index) == argument && argument->type == type &&
           loop->regions[0].arguments.items[index]->type == type &&
           loop->results[index].type == type;
}

typedef VEC(int) Places;

/* A value that the body hands on unchanged is captured instead, and so needs no copy. Gives the
 * places of the others. */
static Places capture_invariants(Context *ctx, Op *loop)
{
    Places changing = {0};
    for (int i = 0; i < loop->operand_count; i++) {
        if (!is_invariant(loop, i)) {
            VEC_PUSH(ctx, &changing, i);
            continue;
        }
        value_replace_uses(&loop->results[i], op_operand(loop, i));
        for (int r = 0; r < 2; r++)
            value_replace_uses(loop->regions[r].arguments.items[i], op_operand(loop, i));
    }
    return changing;
}

static Value **operands_at(Context *ctx, const Op *op, const Places *places)
{
    Value **values = NEW_ARRAY(ctx, Value *, places->count);
    for (int i = 0; i < places->count; i++)
        values[i] = op_operand(op, places->items[i]);
    return values;
}

static void keep_arguments(Block *block, const Places *places)
{
    for (int i = 0; i < places->count; i++) {
        block->arguments.items[i] = block->arguments.items[places->items[i]];
        block->arguments.items[i]->index = i;
    }
    block->arguments.count = places->count;
}

/* scf.condition passes all the loop's values on to the body. */
static void end_with_condition(const Lowering *l, const Block *test)
{
    const Builder b = builder_before(l->ctx, test->last);
    Value **passed = NEW_ARRAY(l->ctx, Value *, test->arguments.count + 1);
    passed[0] = build_truth(l, &b, op_operand(test->last, 0));
    for (int i = 0; i < test->arguments.count; i++)
        passed[i + 1] = test->arguments.items[i];
    op_create(&b, &builtin_ops[BUILTIN_CONDITION], test->arguments.count + 1, passed, 0, NULL);
    op_erase(test->last);
}

void lower_while_loop(Lowering *l)
{
    Context *ctx = l->ctx;
    Op *old = l->op;
    const Places carried = capture_invariants(ctx, old);
    Op *yield = old->regions[1].last;
    op_set_operands(ctx, yield, carried.count, operands_at(ctx, yield, &carried));
    for (int r = 0; r < 2; r++)
        keep_arguments(&old->regions[r], &carried);
    end_with_condition(l, &old->regions[0]);

    const Type **types = op_result_types(ctx, old);
    for (int i = 0; i < carried.count; i++)
        types[i] = types[carried.items[i]];
    Op *loop = op_create(&l->b, &builtin_ops[BUILTIN_WHILE], carried.count,
                         operands_at(ctx, old, &carried), carried.count, types);
    op_copy_attrs(ctx, loop, old);
    op_add_regions(ctx, loop, 2);
    region_take(&loop->regions[0], &old->regions[0]);
    take_region(l, loop, 1);
    for (int i = 0; i < carried.count; i++)
        value_replace_uses(&old->results[carried.items[i]], &loop->results[i]);
    op_erase(old);
}

void lower_variable(Lowering *l)
{
    const Type *declared = tosa_variable_type(l->ctx, l->op);
    const Type *type = type_with_elem(l->ctx, declared, declared->elem);
    for (int d = 0; d < type->rank; d++)
        if (type->dims[d] == DYNAMIC)
            refuse_op(l, "dimension %d of the variable has no fixed, positive size", d);
    if (type_count(type) > INT32_MAX)
        refuse_op(l, "the variable has more than the limit of %d elements", INT32_MAX);
    Op *variable = convert(l, &loop_ops[LOOP_VARIABLE]);
    op_remove_attr(variable, "var_shape");
    op_set_attr(l->ctx, variable, "type", attr_type(l->ctx, type));
    replace_by(l, variable);
}

void lower_variable_read(Lowering *l)
{
    replace_by(l, convert(l, &loop_ops[LOOP_READ]));
}

void lower_variable_write(Lowering *l)
{
    replace_by(l, convert(l, &loop_ops[LOOP_WRITE]));
}

void lower_custom(Lowering *l)
{
    replace_by(l, convert(l, &loop_ops[LOOP_CUSTOM]));
}
