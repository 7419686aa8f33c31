#include "import/onnx/graph.h"

#include <ctype.h>
#include <string.h>

#include "import/onnx/order.h"
#include "import/syntax.h"
#include "ir/builtin.h"
#include "onnx/ops.h"

/* Fields of ONNX's schema. */
enum {
    GRAPH_NODES = 1,
    GRAPH_INITIALIZERS = 5,
    GRAPH_INPUTS = 11,
    GRAPH_OUTPUTS,
    GRAPH_SPARSE_INITIALIZERS = 15
};
enum { INFO_NAME = 1, INFO_TYPE };
enum {
    NODE_INPUTS = 1,
    NODE_OUTPUTS,
    NODE_NAME,
    NODE_OPERATOR,
    NODE_ATTRIBUTES,
    NODE_DOMAIN = 7,
    NODE_OVERLOAD
};
enum {
    ATTRIBUTE_NAME = 1,
    ATTRIBUTE_FLOAT,
    ATTRIBUTE_INT,
    ATTRIBUTE_STRING,
    ATTRIBUTE_TENSOR,
    ATTRIBUTE_GRAPH,
    ATTRIBUTE_FLOATS,
    ATTRIBUTE_INTS,
    ATTRIBUTE_STRINGS,
    ATTRIBUTE_KIND = 20,
    ATTRIBUTE_REFERENCE,
    ATTRIBUTE_SPARSE
};
enum {
    HOLDS_FLOAT = 1,
    HOLDS_INT,
    HOLDS_STRING,
    HOLDS_TENSOR,
    HOLDS_GRAPH,
    HOLDS_FLOATS,
    HOLDS_INTS,
    HOLDS_STRINGS,
    HOLDS_SPARSE = 11
};

bool is_default_domain(const char *domain)
{
    return !*domain || strcmp(domain, "ai.onnx") == 0;
}

const char *function_name(Context *ctx, const char *domain, const char *name, const char *overload)
{
    const bool is_default = is_default_domain(domain);
    return intern(ctx, format_string(ctx, "%s%s%s%s%s", is_default ? "" : domain,
                                     is_default ? "" : ".", name, *overload ? ":" : "", overload));
}

void define_value(Graph *g, Message writer, const char *name, Value *value)
{
    if (map_get(&g->values, name))
        message_fail(writer, "the tensor %s is defined twice", quoted_name(g->b.ctx, name));
    if (*name)
        map_put(g->b.ctx, &g->values, name, value);
}

Value *value_named(const Graph *g, Loc user, const char *name)
{
    Context *ctx = g->b.ctx;
    for (const Graph *scope = g; scope; scope = scope->outer)
        if (map_get(&scope->values, name))
            return map_get(&scope->values, name);
    diag_fatal(ctx, user,
               "the tensor %s is missing: it is no input, initializer or result of a node",
               quoted_name(ctx, name));
}

static Loc named_loc(Message m, const char *name)
{
    Loc loc = message_loc(m);
    loc.origin = origin_name(m.reader->ctx, name, NULL);
    return loc;
}

static Op *create_op(Graph *g, Loc loc, const OpDef *def, int result_count)
{
    Context *ctx = g->b.ctx;
    const Type **types = NEW_ARRAY(ctx, const Type *, result_count);
    for (int i = 0; i < result_count; i++)
        types[i] = onnx_value_type(ctx);
    reader_count_op(g->model->reader, loc);
    g->b.loc = loc;
    return op_create(&g->b, def, 0, NULL, result_count, types);
}

static const Attr *single_entry(Context *ctx, const char *key, const Attr *value)
{
    return attr_dict(ctx, NULL, 1, &(NamedAttr){key, value});
}

static const Attr *read_floats(Message attribute)
{
    Text floats = message_numbers(attribute, ATTRIBUTE_FLOATS, NUMBER_FIXED32, sizeof(float));
    const Type *type =
        type_tensor_1d(floats.ctx, ELEM_F32, (int64_t)(floats.length / sizeof(float)));
    return attr_dense(floats.ctx, type, text_string(&floats));
}

static const Attr *read_string(Message string)
{
    return attr_bytes(string.reader->ctx, ATTR_STRING, (const char *)string.bytes, string.length);
}

static const Attr *read_strings(Message attribute)
{
    Context *ctx = attribute.reader->ctx;
    VEC(const Attr *) strings = {0};
    FOR_EACH_ITEM (string, attribute, ATTRIBUTE_STRINGS)
        VEC_PUSH(ctx, &strings, read_string(string));
    return attr_array(ctx, strings.count, strings.items);
}

/* An attribute of any other kind becomes a unit, since no supported operator reads one. */
static const Attr *attribute_value(OnnxModel *model, Message m, Loc loc)
{
    Context *ctx = m.reader->ctx;
    const char *reference = message_string(m, ATTRIBUTE_REFERENCE);
    if (*reference)
        return single_entry(ctx, ONNX_REFERENCE_KEY, attr_string(ctx, reference));
    switch (message_int(m, ATTRIBUTE_KIND, 0)) {
    case HOLDS_FLOAT:
        return attr_scalar(ctx, ELEM_F32, (Scalar){.f = message_float(m, ATTRIBUTE_FLOAT)});
    case HOLDS_INT: return attr_int(ctx, ELEM_I64, message_int(m, ATTRIBUTE_INT, 0));
    case HOLDS_STRING: return read_string(message_child(m, ATTRIBUTE_STRING));
    case HOLDS_TENSOR:
        return read_onnx_tensor(&model->files, message_child(m, ATTRIBUTE_TENSOR), loc);
    case HOLDS_SPARSE:
        return read_onnx_sparse_tensor(&model->files, message_child(m, ATTRIBUTE_SPARSE), loc);
    case HOLDS_FLOATS: return read_floats(m);
    case HOLDS_INTS: return message_ints(m, ATTRIBUTE_INTS);
    case HOLDS_STRINGS: return read_strings(m);
    default: return attr_unit(ctx);
    }
}

/* Names with a dot are refused, because tosa2c's own attributes have such names. */
static const char *attribute_name(Message attribute)
{
    const char *name = message_string(attribute, ATTRIBUTE_NAME);
    if (!*name || strchr(name, '.'))
        message_fail(attribute, "an attribute is named %s",
                     quoted_name(attribute.reader->ctx, name));
    return name;
}

NamedAttr read_attribute(OnnxModel *model, Message attribute, Loc loc)
{
    return (NamedAttr){attribute_name(attribute), attribute_value(model, attribute, loc)};
}

static bool is_subgraph(Message attribute)
{
    return message_int(attribute, ATTRIBUTE_KIND, 0) == HOLDS_GRAPH &&
           !*message_string(attribute, ATTRIBUTE_REFERENCE);
}

static NamedAttr read_subgraph(const Graph *g, Message attribute, Op *op, int region)
{
    Context *ctx = g->b.ctx;
    Graph inner = {g->model, g, .b = builder_at_end(ctx, &op->regions[region], op->loc)};
    reader_enter(g->model->reader, op->loc);
    read_graph(&inner, message_child(attribute, ATTRIBUTE_GRAPH), &onnx_ops[ONNX_YIELD]);
    reader_leave(g->model->reader);
    return (NamedAttr){attribute_name(attribute),
                       single_entry(ctx, ONNX_REGION_KEY, attr_int(ctx, ELEM_I64, region))};
}

static void read_attributes(const Graph *g, Message node, Op *op)
{
    Context *ctx = g->b.ctx;
    int regions = 0;
    FOR_EACH_ITEM (attribute, node, NODE_ATTRIBUTES)
        regions += is_subgraph(attribute);
    op_add_regions(ctx, op, regions);
    VEC(NamedAttr) attrs = {0};
    regions = 0;
    FOR_EACH_ITEM (attribute, node, NODE_ATTRIBUTES)
        VEC_PUSH(ctx, &attrs,
                 is_subgraph(attribute) ? read_subgraph(g, attribute, op, regions++)
                                        : read_attribute(g->model, attribute, op->loc));
    reader_set_attrs(g->model->reader, op, attrs.count, attrs.items);
}

/* An op's name is printed unescaped, so odd characters are replaced. A name that tosa2c uses
 * itself, such as onnx.yield, gets an underscore at its end. */
static const OpDef *operator_def(Context *ctx, const char *name)
{
    Text text = {.ctx = ctx};
    text_puts(&text, ONNX_PREFIX);
    for (const char *c = name; *c; c++)
        text_putc(&text, (char)(isalnum((unsigned char)*c) || strchr(".:-", *c) ? *c : '_'));
    const OpDef *def = onnx_op_named(ctx, text_finish(&text));
    return def->code == ONNX_OPERATOR ? def
                                      : onnx_op_named(ctx, format_string(ctx, "%s_", def->name));
}

/* A node without a name goes by that of its first result. */
static Op *declare_node(Graph *g, Message node)
{
    Context *ctx = g->b.ctx;
    VEC(const Attr *) results = {0};
    FOR_EACH_ITEM (output, node, NODE_OUTPUTS)
        VEC_PUSH(ctx, &results, attr_string(ctx, message_text(output)));
    const char *name = message_string(node, NODE_NAME);
    const char *kind =
        function_name(ctx, message_string(node, NODE_DOMAIN), message_string(node, NODE_OPERATOR),
                      message_string(node, NODE_OVERLOAD));
    const Attr *function = map_get(&g->model->functions, kind);
    Op *op =
        create_op(g, named_loc(node, *name || !results.count ? name : results.items[0]->string),
                  function ? &onnx_ops[ONNX_CALL] : operator_def(ctx, kind), results.count);
    if (function)
        op_set_attr(ctx, op, ONNX_FUNCTION_ATTR, function);
    op_set_attr(ctx, op, RESULT_NAMES_ATTR, attr_array(ctx, results.count, results.items));
    for (int i = 0; i < results.count; i++)
        define_value(g, node, intern(ctx, results.items[i]->string), &op->results[i]);
    return op;
}

static void connect_node(Graph *g, Message node, Op *op)
{
    VEC(Value *) operands = {0};
    FOR_EACH_ITEM (input, node, NODE_INPUTS)
        VEC_PUSH(g->b.ctx, &operands,
                 input.length ? value_named(g, op->loc, message_text(input))
                              : op_result(create_op(g, op->loc, &onnx_ops[ONNX_NONE], 1)));
    op_set_operands(g->b.ctx, op, operands.count, operands.items);
    read_attributes(g, node, op);
}

void read_nodes(Graph *g, Message parent, int field)
{
    VEC(Op *) ops = {0};
    FOR_EACH_ITEM (node, parent, field)
        VEC_PUSH(g->b.ctx, &ops, declare_node(g, node));
    Message node;
    for (int i = 0; i < ops.count && message_next(&parent, field, &node); i++)
        connect_node(g, node, ops.items[i]);
    put_in_order(g->b.ctx, g->b.block);
}

static void read_initializer(Graph *g, Message tensor, bool is_sparse)
{
    Context *ctx = g->b.ctx;
    const char *name =
        message_string(is_sparse ? message_child(tensor, SPARSE_VALUES) : tensor, TENSOR_NAME);
    Op *op = create_op(g, named_loc(tensor, name), operator_def(ctx, "Constant"), 1);
    define_value(g, tensor, name, op_result(op));
    op_set_attr(ctx, op, "value",
                (is_sparse ? read_onnx_sparse_tensor : read_onnx_tensor)(&g->model->files, tensor,
                                                                         op->loc));
}

static const Attr *port_names(Context *ctx, const char *name, const Attr *extent_names)
{
    const NamedAttr entries[] = {{"onnx.name", attr_string(ctx, name)},
                                 {EXTENT_NAMES_ATTR, extent_names}};
    return attr_dict(ctx, NULL, extent_names ? 2 : 1, entries);
}

/* An input that has an initializer is that constant: old files list all their weights so. */
static const Attr *read_inputs(Graph *g, Message graph)
{
    Context *ctx = g->b.ctx;
    VEC(const Attr *) ports = {0};
    FOR_EACH_ITEM (input, graph, GRAPH_INPUTS) {
        const char *name = message_string(input, INFO_NAME);
        const Value *initializer = map_get(&g->values, name);
        if (initializer && initializer->op)
            continue;
        const Message type = message_child(input, INFO_TYPE);
        define_value(g, input, name, block_add_argument(ctx, g->b.block, read_onnx_type(type)));
        VEC_PUSH(ctx, &ports, port_names(ctx, name, read_extent_names(type)));
    }
    return attr_array(ctx, ports.count, ports.items);
}

static const Attr *read_outputs(Graph *g, Message graph, const OpDef *terminator)
{
    Context *ctx = g->b.ctx;
    VEC(const Attr *) ports = {0};
    VEC(Value *) results = {0};
    FOR_EACH_ITEM (output, graph, GRAPH_OUTPUTS) {
        const char *name = message_string(output, INFO_NAME);
        Value *result = value_named(g, message_loc(output), name);
        if (result->op && result->op->parent == g->b.block)
            result->type = read_onnx_type(message_child(output, INFO_TYPE));
        VEC_PUSH(ctx, &results, result);
        VEC_PUSH(ctx, &ports, port_names(ctx, name, NULL));
    }
    op_set_operands(ctx, create_op(g, message_loc(graph), terminator, 0), results.count,
                    results.items);
    return attr_array(ctx, ports.count, ports.items);
}

GraphPorts read_graph(Graph *g, Message graph, const OpDef *terminator)
{
    FOR_EACH_ITEM (tensor, graph, GRAPH_INITIALIZERS)
        read_initializer(g, tensor, false);
    FOR_EACH_ITEM (tensor, graph, GRAPH_SPARSE_INITIALIZERS)
        read_initializer(g, tensor, true);
    GraphPorts ports = {.inputs = read_inputs(g, graph)};
    read_nodes(g, graph, GRAPH_NODES);
    ports.outputs = read_outputs(g, graph, terminator);
    map_clear(g->b.ctx, &g->values);
    return ports;
}
