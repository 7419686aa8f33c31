/* Lowers the operators of a .tflite model to TOSA, in one walk, once its inputs have their shapes.
 *
 *     %s = "tfl.shape"(%x) : (tensor<?x8xf32>) -> tensor<2xi32>
 *     %y = "tfl.fill"(%s, %one) : (tensor<2xi32>, tensor<f32>) -> tensor<?x8xf32>
 *
 * Each rule builds ops of static shapes, and ops on shapes and constants fold as they are built, so
 * the next rule finds them known. A subgraph is lowered anew wherever it is called. */
#include <string.h>

#include "ir/builtin.h"
#include "ir/complete.h"
#include "ir/print.h"
#include "passes/frontend/driver.h"
#include "passes/frontend/ports.h"
#include "passes/registry.h"
#include "passes/tflite/circular_buffer.h"
#include "passes/tflite/operators.h"

enum { MAX_SUBGRAPH_DEPTH = 32 };

static Value *lower_constant(const Builder *b, const Op *op)
{
    const Attr *elements = op_attr(op, "value");
    if (!elements)
        op_fatal(b->ctx, op, "has no data, or a type that tosa2c cannot compute with");
    Value *constant = tosa_const(b, elements);
    checked_type(b, elements->type->elem, shape_of(constant));
    return elements->type->elem == ELEM_U8 ? make_signed(b, constant) : constant;
}

/* The same operator on the real parts, then on the imaginary ones. */
static Value *lower_by_parts(const Layer *l, const Operator *row)
{
    Layer parts[2] = {*l, *l};
    for (int p = 0; p < 2; p++) {
        parts[p].in =
            COPY_ARRAY(l->ctx, Value *, l->in, l->op->operand_count + strlen(row->signature));
        parts[p].results = NEW_ARRAY(l->ctx, Value *, l->op->result_count);
        for (int i = 0; i < l->op->operand_count; i++)
            if (signature_letter(row->signature, i) == 'T')
                parts[p].in[i] = make_slice_at(l->b, l->in[i], 0, p);
        parts[p].results[0] = row->rule(&parts[p]);
    }
    for (int i = 0; i < l->op->result_count; i++)
        l->results[i] =
            make_stack(l->b, 2, (Value *[]){parts[0].results[i], parts[1].results[i]}, 0);
    return l->results[0];
}

/* Chooses the row's rule for plain or for quantized tensors. An i8 or i16 without a scale is a
 * plain integer if the operator also takes int32. */
static Value *apply_row(const Layer *l, const Operator *row)
{
    const Type *type = check_signature(l->ctx, l->op, row);
    if (!type)
        return row->rule(l);
    if (has_element(type, TFL_COMPLEX))
        return lower_by_parts(l, row);
    const bool is_narrow = type->elem == ELEM_I8 || type->elem == ELEM_I16;
    const bool is_quantized =
        type->elem == ELEM_U8 || (is_narrow && (type->quant || !(row->types & TAKES_I32)));
    return (is_quantized && row->quantized ? row->quantized : row->rule)(l);
}

static Shape without_ones(const Type *type)
{
    Shape shape = {0};
    for (int d = 0; d < type->rank; d++)
        if (type->dims[d] != 1)
            shape.dims[shape.rank++] = type->dims[d];
    return shape;
}

/* Whether the result must have its declared shape. A file's shapes hold only for its default input,
 * so they bind only where the operands have theirs too. A rank of 0 may stand for an unknown rank,
 * and never binds. */
static bool has_binding_shape(const Layer *l, const Type *declared)
{
    for (int i = 0; i < l->op->operand_count; i++)
        if (l->in[i] && !type_same_dims(l->in[i]->type, declared_operand(l, i)))
            return false;
    return declared->rank > 0 && type_is_static(declared);
}

/* Checks a result against the file. The file may give it more or fewer extents of 1 than its
 * operator does, and it is then reshaped. */
static Value *as_declared(const Layer *l, int index, Value *result)
{
    const Type *declared = l->op->results[index].type;
    INVARIANT(l->ctx, result);
    if (has_element(declared, TFL_COMPLEX) && (!result->type->rank || result->type->dims[0] != 2))
        layer_fail(l, "gives real numbers, but the model says complex64");
    if (!declared->elem)
        return result;
    const Shape said = without_ones(declared);
    const Shape found = without_ones(result->type);
    const bool is_binding = has_binding_shape(l, declared);
    if (result->type->elem != lowered_elem(declared) ||
        (is_binding &&
         (said.rank != found.rank || memcmp(said.dims, found.dims, sizeof said.dims) != 0)))
        layer_fail(l, "gives %s, but the model says %s", type_string(l->ctx, result->type),
                   type_string(l->ctx, type_with_elem(l->ctx, declared, declared->elem)));
    return is_binding ? make_reshape(l->b, result, shape_of(&l->op->results[index])) : result;
}

static void lower_operator(Conversion *c, const Builder *b, const Op *op, Map *lowered)
{
    Context *ctx = c->ctx;
    const Operator *row = find_operator(c, op);
    const Layer l = {
        ctx,
        b,
        c,
        op,
        row->variant,
        .in = NEW_ARRAY(ctx, Value *, op->operand_count + strlen(row->signature)),
        .results = NEW_ARRAY(ctx, Value *, op->result_count + 1),
        .lowered = lowered,
        .plain_rule = row->rule,
    };
    for (int i = 0; i < op->operand_count; i++)
        l.in[i] = map_get(lowered, op_operand(op, i));
    l.results[0] = apply_row(&l, row);
    for (int i = 0; i < op->result_count; i++)
        map_put(ctx, lowered, &op->results[i], as_declared(&l, i, l.results[i]));
}

static void lower_op(Conversion *c, const Builder *place, const Op *op, Map *lowered)
{
    Builder b = *place;
    b.loc = op->loc;
    if (++c->layer_count > MAX_OPS)
        diag_fatal(c->ctx, op->loc, "the model's subgraphs expand past the limit of %d ops",
                   MAX_OPS);
    if (op->def->family != FAMILY_TFLITE)
        op_fatal(c->ctx, op, "stands among ops of TensorFlow Lite; give tosa2c the .tflite file");
    if (tfl_is(op, TFL_CONST))
        map_put(c->ctx, lowered, op_result(op), lower_constant(&b, op));
    else if (!tfl_is(op, TFL_NO_VALUE))
        lower_operator(c, &b, op, lowered);
}

static Value **lower_body(Conversion *c, const Builder *b, const Op *func, Value *const *arguments)
{
    const Block *body = &func->regions[0];
    Map lowered = {0};
    for (int i = 0; i < body->arguments.count; i++)
        map_put(c->ctx, &lowered, body->arguments.items[i], arguments[i]);
    for (const Op *op = body->first; op != body->last; op = op->next)
        lower_op(c, b, op, &lowered);
    Value **results = op_operand_values(c->ctx, body->last);
    for (int i = 0; i < body->last->operand_count; i++) {
        results[i] = map_get(&lowered, results[i]);
        if (!results[i])
            op_fatal(c->ctx, body->last, "gives no tensor as its result #%d", i);
    }
    map_clear(c->ctx, &lowered);
    return results;
}

static bool has_body(const Op *op)
{
    return builtin_code(op) == BUILTIN_FUNC && op->region_count && op->regions[0].first;
}

/* Whether a subgraph can take the argument. A lowered complex tensor has one axis more than its
 * declared type, so it cannot be a scalar. */
static bool can_pass(const Value *argument, const Type *declared)
{
    return argument && declared->kind == TYPE_TENSOR &&
           (!lowered_elem(declared) || argument->type->elem == lowered_elem(declared)) &&
           (argument->type->rank > 0 || !has_element(declared, TFL_COMPLEX));
}

const Op *subgraph_of(const Layer *l, const char *option)
{
    const char *name = op_string(l->op, option);
    const Op *func = name ? map_get(&l->conversion->variables.symbols, intern(l->ctx, name)) : NULL;
    if (!has_body(func))
        layer_fail(l, "names no subgraph as its %s", option);
    return func;
}

Value **lower_subgraph(const Layer *l, const Builder *b, const char *option, int argument_count,
                       Value *const *arguments, int result_count)
{
    Conversion *c = l->conversion;
    const Op *func = subgraph_of(l, option);
    const Type *type = func_type(func);
    if (type->input_count != argument_count || type->result_count != result_count)
        layer_fail(l, "needs %d inputs and %d outputs of its %s, which has %d and %d",
                   argument_count, result_count, option, type->input_count, type->result_count);
    for (int i = 0; i < argument_count; i++)
        if (!can_pass(arguments[i], type->inputs[i]))
            layer_fail(l, "gives its %s an input #%d of the wrong type", option, i);
    if (++c->depth > MAX_SUBGRAPH_DEPTH)
        layer_fail(l, "calls subgraphs in a cycle, or deeper than the limit of %d",
                   MAX_SUBGRAPH_DEPTH);
    Value **results = lower_body(c, b, func, arguments);
    c->depth--;
    return results;
}

/* The scales and zero points go from the ports' types to their attributes. */
static void take_port_types(Context *ctx, Op *func, const char *name, int count,
                            const Type *const *types)
{
    const Quant **quants = NEW_ARRAY(ctx, const Quant *, count);
    for (int i = 0; i < count; i++) {
        if (types[i]->kind != TYPE_TENSOR || !types[i]->elem)
            diag_fatal(ctx, func->loc,
                       "the model takes or gives %s, but its inputs and outputs must be real "
                       "numbers or booleans",
                       type_string(ctx, types[i]));
        quants[i] = types[i]->quant;
    }
    describe_ports(ctx, func, name, count, quants);
}

static Value *as_output(const Builder *b, int index, Value *result, const Type *declared)
{
    require_output_elements(b, index, result);
    return declared->elem == ELEM_U8 ? make_unsigned(b, result) : result;
}

static void lower_function(void *user, Op *source)
{
    Conversion *c = user;
    Context *ctx = c->ctx;
    const Type *type = func_type(source);
    Op *func = begin_function_like(ctx, source);
    take_port_types(ctx, func, "arg_attrs", type->input_count, type->inputs);
    take_port_types(ctx, func, "res_attrs", type->result_count, type->results);

    const Builder b = builder_at_end(ctx, &func->regions[0], source->loc);
    Value **arguments = NEW_ARRAY(ctx, Value *, type->input_count);
    for (int i = 0; i < type->input_count; i++) {
        const Elem elem = type->inputs[i]->elem;
        const Shape shape = shape_of(source->regions[0].arguments.items[i]);
        Value *argument = block_add_argument(ctx, b.block, checked_type(&b, elem, shape));
        arguments[i] = elem == ELEM_U8 ? make_signed(&b, argument) : argument;
    }
    Value **results = lower_body(c, &b, source, arguments);
    take_early_exits(c, &b, type, results);
    for (int i = 0; i < type->result_count; i++)
        results[i] = as_output(&b, i, results[i], type->results[i]);
    end_function(&b, func, type->result_count, results);
    erase_dead_ops(func);
}

/* A subgraph may have no operator at all. Then only the module's version attribute shows where it
 * came from. */
static bool is_subgraph(Op *op)
{
    return has_body(op) && (holds_tfl_ops(op) || (op_attr(op_parent(op), TFL_VERSION_ATTR) &&
                                                  op->regions[0].first == op->regions[0].last));
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    OpList subgraphs = {0};
    FOR_EACH_OP (op, &run->root->regions[0])
        if (is_subgraph(op))
            VEC_PUSH(ctx, &subgraphs, op);
    if (!subgraphs.count)
        return;
    require_complete(ctx, run->root);
    Conversion c = {ctx, variables_of(ctx, run->root), .scope = pass_option(run, "scope")};
    refuse_missing_operators(&c, run->root);
    replace_functions(ctx, &subgraphs, lower_function, &c);
}

const Pass tfl_to_tosa_pass = {
    .name = "tfl-to-tosa",
    .summary = "Lower the operators of a .tflite model to TOSA, for its inputs' shapes",
    .anchor = ANCHOR_MODULE,
    .options =
        (const PassOption[]){
            {"scope", OPTION_INT, "Starts the names of the variables that belong to a layer", NULL},
            {0},
        },
    .run = run,
};
