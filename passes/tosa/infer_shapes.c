/* Carries what is known of shapes forward, through control flow and tensor.cast.
 *
 *     func.func @f(%x: tensor<4x8xf32>) -> tensor<?x?xf32> {
 *         %0 = tosa.abs %x : (tensor<4x8xf32>) -> tensor<?x?xf32>
 *
 *     func.func @f(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
 *         %0 = tosa.abs %x : (tensor<4x8xf32>) -> tensor<4x8xf32>
 *
 * An operator on shapes, such as tosa.dim, gives way to a constant once its result is known, and
 * the ops after it are inferred from that. It stays behind, unused, for the validator.
 *
 * An op that needs its operand's old type gets it back through a tensor.cast. A function's return
 * needs that if the function is called, or if the pass sees that function alone. */
#include "ir/builtin.h"
#include "ir/verify.h"
#include "passes/registry.h"
#include "tosa/ops.h"
#include "tosa/shape.h"

typedef struct {
    Context *ctx;
    const Op *root;
    Map written;       /* the type that each value of `open` had at the start */
    VEC(Value *) open; /* the values whose shapes were not static */
    Map carried;       /* for each value that a loop carries, what all iterations so far agree on */
    Map folded;        /* for each operator on shapes, the constant that replaced it */
    Map symbols, callees; /* filled when first needed */
} Inference;

/* Always starts from the written type, since a loop's body may be visited again with less known. */
static void learn(Inference *in, Value *value, const Type *known)
{
    const Type *written = map_get(&in->written, value);
    if (!written) {
        written = value->type;
        if (written->kind != TYPE_TENSOR || type_is_static(written))
            return;
        map_put(in->ctx, &in->written, value, written);
        VEC_PUSH(in->ctx, &in->open, value);
    }
    value->type =
        type_dims_compatible(written, known) ? type_meet(in->ctx, written, known) : written;
}

static void infer_block(Inference *in, Block *block);

static void infer_cond_if(Inference *in, Op *op)
{
    for (Block *branch = op->regions; branch < op->regions + 2; branch++) {
        for (int i = 0; i < branch->arguments.count; i++)
            learn(in, branch->arguments.items[i], op_operand_type(op, i + 1));
        infer_block(in, branch);
    }
    for (int i = 0; i < op->result_count; i++)
        learn(in, &op->results[i],
              type_join(in->ctx, op_operand_type(op->regions[0].last, i),
                        op_operand_type(op->regions[1].last, i)));
}

/* Joins the types of the operands of `from` into those that the loop carries. Gives whether less
 * is known of any of them now. */
static bool carry(Inference *in, Op *loop, const Op *from)
{
    bool widened = false;
    for (int i = 0; i < from->operand_count; i++) {
        Value *argument = loop->regions[0].arguments.items[i];
        const Type *before = map_get(&in->carried, argument);
        const Type *type = op_operand_type(from, i);
        if (before)
            type = type_join(in->ctx, before, type);
        widened |= type != before;
        map_put(in->ctx, &in->carried, argument, type);
        learn(in, argument, type);
    }
    return widened;
}

/* In TOSA, the body and the results get the arguments of the loop's test. In scf, they get the
 * operands of scf.condition. */
static void infer_loop_test(Inference *in, Op *loop)
{
    Block *test = &loop->regions[0];
    infer_block(in, test);
    for (int i = 0; i < loop->result_count; i++) {
        const Type *type = tosa_code(loop) ? map_get(&in->carried, test->arguments.items[i])
                                           : op_operand_type(test->last, i + 1);
        learn(in, &loop->results[i], type);
        learn(in, loop->regions[1].arguments.items[i], type);
    }
}

/* Assumes that the body keeps the initial shapes, and forgets each extent that it changes. An
 * inner loop keeps what it has learnt between visits, so nested loops take linear time, not
 * exponential. */
static void infer_while_loop(Inference *in, Op *op)
{
    carry(in, op, op);
    do {
        infer_loop_test(in, op);
        infer_block(in, &op->regions[1]);
    } while (carry(in, op, op->regions[1].last));
}

static void infer_variable_read(Inference *in, Op *op)
{
    const Op *module = builtin_code(in->root) == BUILTIN_MODULE ? in->root : op_parent(in->root);
    if (module && !in->symbols.entries)
        in->symbols = module_symbols(in->ctx, module);
    const Op *variable = map_get(&in->symbols, op_string(op, "name"));
    if (tosa_code(variable) == TOSA_VARIABLE)
        learn(in, op_result(op), tosa_variable_type(in->ctx, variable));
}

/* Undoes the fold of an earlier visit to a loop's body first, since less may be known now. */
static void fold_shape(Inference *in, Op *op)
{
    Value *earlier = map_get(&in->folded, op);
    if (earlier)
        op_replace(earlier->op, (Value *[]){op_result(op)});
    map_put(in->ctx, &in->folded, op, tosa_fold_shape(in->ctx, op));
}

static bool has_open_result(const Inference *in, const Op *op)
{
    for (int i = 0; i < op->result_count; i++)
        if (!type_is_static(op->results[i].type) || map_get(&in->written, &op->results[i]))
            return true;
    return false;
}

static void infer_op(Inference *in, Op *op)
{
    if (builtin_code(op) == BUILTIN_CAST) {
        learn(in, op_result(op), op_operand_type(op, 0));
    } else if (tosa_code(op) == TOSA_VARIABLE_READ) {
        infer_variable_read(in, op);
    } else if (tosa_code(op)) {
        const Type *inferred = tosa_inferred_type(in->ctx, op);
        for (int i = 0; i < op->result_count; i++)
            learn(in, &op->results[i], inferred);
    }
}

static void infer_regions(Inference *in, const Op *op)
{
    for (int r = 0; r < op->region_count; r++)
        infer_block(in, &op->regions[r]);
}

static void infer_block(Inference *in, Block *block)
{
    FOR_EACH_OP (op, block) {
        if (tosa_code(op) == TOSA_COND_IF || builtin_code(op) == BUILTIN_IF)
            infer_cond_if(in, op);
        else if (tosa_code(op) == TOSA_WHILE_LOOP || builtin_code(op) == BUILTIN_WHILE)
            infer_while_loop(in, op);
        else if (op->region_count)
            infer_regions(in, op);
        else if (tosa_is_draft(tosa_code(op)) && tosa_gives_shape(tosa_code(op)))
            fold_shape(in, op);
        else if (has_open_result(in, op))
            infer_op(in, op);
    }
}

static void note_callee(Op *op, void *user)
{
    Inference *in = user;
    if (builtin_code(op) == BUILTIN_CALL)
        map_put(in->ctx, &in->callees, op_string(op, "callee"), op);
}

static bool accepts_refinement(const Inference *in, const Op *user)
{
    if (builtin_code(user) == BUILTIN_RETURN)
        return op_parent(user) != in->root &&
               !map_get(&in->callees, op_string(op_parent(user), "sym_name"));
    const BuiltinCode code = builtin_code(user);
    return tosa_code(user) || code == BUILTIN_CAST || code == BUILTIN_WHILE ||
           code == BUILTIN_CONDITION || code == BUILTIN_YIELD;
}

static Value *build_cast(const Builder *b, Value *value, const Type *type)
{
    return op_result(op_create(b, &builtin_ops[BUILTIN_CAST], 1, &value, 1, &type));
}

static void restore_for_other_users(const Inference *in, Value *value, const Type *written)
{
    Value *cast = NULL;
    for (Use *use = value->uses, *next; use; use = next) {
        next = use->next;
        if (accepts_refinement(in, use->user))
            continue;
        if (!cast) {
            Builder b = builder_after(in->ctx, value);
            b.loc = use->user->loc;
            cast = build_cast(&b, value, written);
        }
        use_set(use, cast);
    }
}

/* Unlike TOSA's control flow, scf's needs each operand to have exactly the type of its target. */
static void cast_operands(Context *ctx, Op *op, int first, Value *const *targets)
{
    const Builder b = builder_before(ctx, op);
    for (int i = first; i < op->operand_count; i++)
        if (op_operand_type(op, i) != targets[i - first]->type)
            op_set_operand(op, i, build_cast(&b, op_operand(op, i), targets[i - first]->type));
}

static void match_scf_types(Context *ctx, Op *op)
{
    Value **results = op_result_values(ctx, op);
    if (builtin_code(op) == BUILTIN_IF) {
        cast_operands(ctx, op->regions[0].last, 0, results);
        cast_operands(ctx, op->regions[1].last, 0, results);
        return;
    }
    cast_operands(ctx, op, 0, op->regions[0].arguments.items);
    cast_operands(ctx, op->regions[0].last, 1, results);
    cast_operands(ctx, op->regions[1].last, 0, op->regions[0].arguments.items);
}

static void tidy(Op *op, void *ctx)
{
    if (builtin_code(op) == BUILTIN_CAST && op_operand_type(op, 0) == op_result(op)->type)
        op_replace(op, (Value *[]){op_operand(op, 0)});
    else if (builtin_code(op) == BUILTIN_IF || builtin_code(op) == BUILTIN_WHILE)
        match_scf_types(ctx, op);
    else if (builtin_code(op) == BUILTIN_FUNC && op->regions[0].first)
        func_update_type(ctx, op);
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    Inference in = {.ctx = ctx, .root = run->root};
    infer_regions(&in, run->root);
    if (in.open.count)
        op_walk(run->root, note_callee, &in);
    for (int i = 0; i < in.open.count; i++) {
        Value *value = in.open.items[i];
        const Type *written = map_get(&in.written, value);
        if (value->type != written)
            restore_for_other_users(&in, value, written);
    }
    op_walk(run->root, tidy, ctx);
    map_clear(ctx, &in.written);
    map_clear(ctx, &in.carried);
    map_clear(ctx, &in.folded);
    map_clear(ctx, &in.symbols);
    map_clear(ctx, &in.callees);
    /* Shapes that were open, or that have been bound since, may turn out not to fit. */
    if (!verify(ctx, run->root))
        diag_note(ctx, NO_LOC, "these are the shapes that follow from the function's arguments");
}

const Pass tosa_infer_shapes_pass = {
    .name = "tosa-infer-shapes",
    .summary = "Carry known shapes forward, through control flow too",
    .anchor = ANCHOR_ANY,
    .run = run,
};
