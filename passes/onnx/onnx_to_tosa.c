/* Lowers the nodes of an ONNX model to TOSA, in one walk, once its inputs have their shapes.
 *
 *     %s = "onnx.Shape"(%x) : (tensor<2x8xf32>) -> !onnx.value
 *     %y = "onnx.Expand"(%one, %s) : (!onnx.value, !onnx.value) -> tensor<?x8xf32>
 *
 * Each rule builds ops of static shapes, and ops on shapes and constants fold as they are built, so
 * the next rule finds them known. A function is lowered anew wherever it is called. */
#include <inttypes.h>
#include <string.h>

#include "ir/builtin.h"
#include "ir/complete.h"
#include "ir/print.h"
#include "passes/entry/entry.h"
#include "passes/frontend/driver.h"
#include "passes/onnx/operators.h"
#include "passes/onnx/scaling.h"
#include "passes/qdq/qdq.h"
#include "passes/registry.h"

enum { MAX_GRAPH_DEPTH = 64, MAX_FIXED_OPERANDS = 32 };

static Value **lower_block(Frame *frame, const Builder *b, const Block *block, int argument_count,
                           Value *const *arguments);

static Value **lower_nested(const Node *n, Frame *frame, const Builder *b, const Block *block,
                            int argument_count, Value *const *arguments)
{
    Translation *t = frame->translation;
    if (++t->depth > MAX_GRAPH_DEPTH)
        node_fail(n, "calls functions in a cycle, or nests graphs deeper than the limit of %d",
                  MAX_GRAPH_DEPTH);
    Value **results = lower_block(frame, b, block, argument_count, arguments);
    t->depth--;
    return results;
}

Value **lower_graph(const Node *n, const Builder *b, const char *name, int argument_count,
                    Value *const *arguments, int result_count)
{
    const Block *block = node_graph(n, name);
    if (block->arguments.count != argument_count || block->last->operand_count != result_count)
        node_fail(n, "needs %d inputs and %d outputs of its %s, which has %d and %d",
                  argument_count, result_count, name, block->arguments.count,
                  block->last->operand_count);
    Value **results = lower_nested(n, n->frame, b, block, argument_count, arguments);
    for (int i = 0; i < result_count; i++)
        if (!results[i])
            node_fail(n, "gets no value as output #%d of its %s", i, name);
    return results;
}

static Frame frame_for(Translation *t, const Op *func, const Node *caller)
{
    const int64_t opset =
        op_attr(func, ONNX_OPSET_ATTR) ? op_int(func, ONNX_OPSET_ATTR) : ONNX_NEWEST_OPSET;
    if (opset > ONNX_NEWEST_OPSET)
        diag_fatal(t->ctx, func->loc,
                   "the model is of opset %" PRId64 ", and tosa2c knows those up to %d; export it "
                   "for one of them",
                   opset, ONNX_NEWEST_OPSET);
    return (Frame){t, func, caller, .opset = opset};
}

/* A call may leave out inputs and outputs at the end. */
static void lower_call(const Node *n)
{
    Translation *t = n->frame->translation;
    const char *name = op_string(n->op, ONNX_FUNCTION_ATTR);
    const Op *func = name ? map_get(&t->symbols, intern(n->ctx, name)) : NULL;
    if (!func || builtin_code(func) != BUILTIN_FUNC || !func->region_count ||
        !func->regions[0].first)
        node_fail(n, "names no function");
    const Type *type = func_type(func);
    if (n->op->operand_count > type->input_count || n->op->result_count > type->result_count)
        node_fail(n, "has more inputs or outputs than the function %s", quoted_name(n->ctx, name));
    Frame frame = frame_for(t, func, n);
    Value **results = lower_nested(n, &frame, n->b, &func->regions[0], n->op->operand_count, n->in);
    memcpy(n->results, results, (size_t)n->op->result_count * sizeof *results);
    map_clear(n->ctx, &frame.lowered);
}

static void lower_node(Frame *frame, const Builder *b, const Op *op)
{
    Context *ctx = b->ctx;
    const OnnxOperator *row = find_row(frame->translation, op);
    if (!row && !onnx_is(op, ONNX_CALL))
        refuse_missing_rows(frame->translation);
    const Node n = {
        ctx,
        b,
        frame,
        op,
        row ? row->variant : 0,
        .in = NEW_ARRAY(ctx, Value *, op->operand_count + MAX_FIXED_OPERANDS),
        .results = NEW_ARRAY(ctx, Value *, op->result_count + MAX_FIXED_OPERANDS),
    };
    for (int i = 0; i < op->operand_count; i++)
        n.in[i] = map_get(&frame->lowered, op_operand(op, i));
    if (row)
        apply_onnx_row(&n, row);
    else
        lower_call(&n);
    for (int i = 0; i < op->result_count; i++)
        map_put(ctx, &frame->lowered, &op->results[i], n.results[i]);
}

static void count_node(Translation *t, const Op *op)
{
    if (++t->node_count > MAX_OPS)
        diag_fatal(t->ctx, op->loc,
                   "the model's functions and loops expand past the limit of %d ops", MAX_OPS);
}

static Value **lower_block(Frame *frame, const Builder *b, const Block *block, int argument_count,
                           Value *const *arguments)
{
    Context *ctx = b->ctx;
    for (int i = 0; i < argument_count; i++)
        map_put(ctx, &frame->lowered, block->arguments.items[i], arguments[i]);
    count_node(frame->translation, block->last);
    for (const Op *op = block->first; op != block->last; op = op->next) {
        count_node(frame->translation, op);
        if (op->def->family != FAMILY_ONNX)
            op_fatal(ctx, op,
                     "stands among the nodes of an ONNX graph; give tosa2c the .onnx file");
        if (!onnx_is(op, ONNX_NONE))
            lower_node(frame, &(Builder){ctx, b->block, b->before, op->loc}, op);
    }
    Value **results = op_operand_values(ctx, block->last);
    for (int i = 0; i < block->last->operand_count; i++)
        results[i] = map_get(&frame->lowered, results[i]);
    return results;
}

static _Noreturn void refuse_port(const Builder *b, const char *port, const Type *type)
{
    diag_fatal(b->ctx, b->loc, "the model's %s is %s, a type that tosa2c lacks", port,
               type->kind == TYPE_TENSOR ? data_types[data_type_of(type)].name
                                         : "no tensor, but a sequence, map or optional");
}

/* An input without elements is a constant, so that it folds away. */
static Value *add_input(const Builder *b, const Op *source, int index)
{
    const Value *declared = source->regions[0].arguments.items[index];
    if (declared->type->kind != TYPE_TENSOR || !declared->type->elem)
        refuse_port(b, describe_argument(b->ctx, source, index), declared->type);
    const Type *type = checked_type(b, declared->type->elem, shape_of(declared));
    Value *argument = block_add_argument(b->ctx, b->block, type);
    return type_count(type) ? argument : make_splat(b, type->elem, shape_of(declared), 0);
}

/* Files often keep the extents that an output had for other inputs, so only its element type must
 * fit. */
static void check_output(const Builder *b, int index, const Value *result, const Type *declared)
{
    Context *ctx = b->ctx;
    if (!result)
        diag_fatal(ctx, b->loc, "the model's output #%d has no value", index);
    const Builder at = {ctx, .loc = result->op ? result->op->loc : b->loc};
    if (!result->type->elem)
        refuse_port(&at, format_string(ctx, "output #%d", index), result->type);
    require_output_elements(b, index, result);
    if (declared->kind == TYPE_TENSOR && declared->elem != result->type->elem)
        diag_fatal(ctx, at.loc, "the model's output #%d is %s, but the model says %s", index,
                   type_string(ctx, result->type), type_string(ctx, declared));
}

static void lower_function(void *user, Op *source)
{
    Translation *t = user;
    Context *ctx = t->ctx;
    const Type *type = func_type(source);
    Op *func = begin_function_like(ctx, source);
    op_remove_attr(func, ONNX_OPSET_ATTR);

    const Builder b = builder_at_end(ctx, &func->regions[0], source->loc);
    Value **arguments = NEW_ARRAY(ctx, Value *, type->input_count);
    for (int i = 0; i < type->input_count; i++)
        arguments[i] = add_input(&b, source, i);
    Frame frame = frame_for(t, source, NULL);
    Value **results = lower_block(&frame, &b, &source->regions[0], type->input_count, arguments);
    for (int i = 0; i < type->result_count; i++)
        check_output(&b, i, results[i], type->results[i]);
    end_function(&b, func, type->result_count, results);
    describe_scales(t, func);
    compute_in_integers(ctx, func);
    map_clear(ctx, &frame.lowered);
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    OpList functions = {0};
    FOR_EACH_OP (op, &run->root->regions[0])
        if (is_onnx_function(op))
            VEC_PUSH(ctx, &functions, op);
    if (!functions.count)
        return;
    require_complete(ctx, run->root);
    for (int i = 0; i < functions.count; i++)
        erase_dead_ops(functions.items[i]);
    Translation t = {ctx, run->root, .symbols = module_symbols(ctx, run->root)};
    require_rows(&t);
    replace_functions(ctx, &functions, lower_function, &t);
}

const Pass onnx_to_tosa_pass = {
    .name = "onnx-to-tosa",
    .summary = "Lower the nodes of an ONNX model to TOSA, for its inputs' shapes",
    .anchor = ANCHOR_MODULE,
    .run = run,
};
