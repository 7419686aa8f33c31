/* Reads an ONNX file into `onnx` ops: its graph is `main`, and its own functions are private. */

#include "import/onnx/graph.h"
#include "ir/builtin.h"
#include "onnx/ops.h"

/* Fields of ONNX's schema. */
enum { MODEL_GRAPH = 7, MODEL_OPSETS, MODEL_FUNCTIONS = 25 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION };
enum {
    FUNCTION_NAME = 1,
    FUNCTION_INPUTS = 4,
    FUNCTION_OUTPUTS,
    FUNCTION_NODES = 7,
    FUNCTION_OPSETS = 9,
    FUNCTION_DOMAIN,
    FUNCTION_DEFAULTS,
    FUNCTION_OVERLOAD = 13
};

/* The version of the default domain that the field lists, or `version` if it lists none. */
static int64_t opset_in(Message m, int field, int64_t version)
{
    FOR_EACH_ITEM (opset, m, field)
        if (is_default_domain(message_string(opset, OPSET_DOMAIN)))
            version = message_int(opset, OPSET_VERSION, 0);
    return version;
}

static Op *create_function(Op *module, Message stored, const char *name, int64_t opset)
{
    Context *ctx = stored.reader->ctx;
    Op *func = reader_add_function(stored.reader, module, message_loc(stored), name);
    op_set_attr(ctx, func, ONNX_OPSET_ATTR, attr_int(ctx, ELEM_I64, opset));
    return func;
}

static void read_main(OnnxModel *model, Op *module, Message graph, int64_t opset)
{
    Context *ctx = model->reader->ctx;
    Op *func = create_function(module, graph, "main", opset);
    Graph g = {model, .b = builder_at_end(ctx, &func->regions[0], func->loc)};
    const GraphPorts ports = read_graph(&g, graph, &builtin_ops[BUILTIN_RETURN]);
    if (!ports.outputs->count)
        message_fail(graph, "its graph has no output");
    if (ports.inputs->count)
        op_set_attr(ctx, func, "arg_attrs", ports.inputs);
    op_set_attr(ctx, func, "res_attrs", ports.outputs);
    func_update_type(ctx, func);
}

static const char *name_of_function(Message function)
{
    return function_name(function.reader->ctx, message_string(function, FUNCTION_DOMAIN),
                         message_string(function, FUNCTION_NAME),
                         message_string(function, FUNCTION_OVERLOAD));
}

static void declare_function(OnnxModel *model, Message function)
{
    Context *ctx = model->reader->ctx;
    const char *name = name_of_function(function);
    if (map_get(&model->functions, name))
        message_fail(function, "the function %s is defined twice", quoted_name(ctx, name));
    map_put(ctx, &model->functions, name, attr_symbol(ctx, format_string(ctx, "local.%s", name)));
}

static void read_defaults(OnnxModel *model, Message function, Op *func)
{
    Context *ctx = model->reader->ctx;
    VEC(NamedAttr) defaults = {0};
    FOR_EACH_ITEM (attribute, function, FUNCTION_DEFAULTS)
        VEC_PUSH(ctx, &defaults, read_attribute(model, attribute, func->loc));
    if (defaults.count)
        op_set_attr(ctx, func, ONNX_DEFAULTS_ATTR,
                    reader_dict(model->reader, func->loc, NULL, defaults.count, defaults.items));
}

static void read_function(OnnxModel *model, Op *module, Message function, int64_t opset)
{
    Context *ctx = model->reader->ctx;
    const Attr *symbol = map_get(&model->functions, name_of_function(function));
    Op *func = create_function(module, function, symbol->string,
                               opset_in(function, FUNCTION_OPSETS, opset));
    op_set_attr(ctx, func, "sym_visibility", attr_string(ctx, "private"));
    read_defaults(model, function, func);
    Graph g = {model, .b = builder_at_end(ctx, &func->regions[0], func->loc)};
    FOR_EACH_ITEM (input, function, FUNCTION_INPUTS)
        define_value(&g, input, message_text(input),
                     block_add_argument(ctx, g.b.block, onnx_value_type(ctx)));
    read_nodes(&g, function, FUNCTION_NODES);
    VEC(Value *) results = {0};
    FOR_EACH_ITEM (output, function, FUNCTION_OUTPUTS)
        VEC_PUSH(ctx, &results, value_named(&g, message_loc(output), message_text(output)));
    g.b.loc = func->loc;
    op_create(&g.b, &builtin_ops[BUILTIN_RETURN], results.count, results.items, 0, NULL);
    func_update_type(ctx, func);
    map_clear(ctx, &g.values);
}

Op *read_onnx(Reader *reader)
{
    const Message root = message_of_file(reader);
    const Message graph = message_child(root, MODEL_GRAPH);
    if (!graph.is_present)
        diag_fatal(
            reader->ctx, message_loc(root),
            "the file starts as a protocol buffer, but holds no ONNX graph; it is cut short, "
            "or a tensor, or TensorFlow's saved_model.pb, which must be converted first");
    if (!message_count(root, MODEL_OPSETS))
        message_fail(root, "it names no operator set; was the file cut short?");
    const int64_t opset = opset_in(root, MODEL_OPSETS, 0);
    OnnxModel model = {.reader = reader};
    Op *module = module_create(reader->ctx, message_loc(root));
    FOR_EACH_ITEM (function, root, MODEL_FUNCTIONS)
        declare_function(&model, function);
    read_main(&model, module, graph, opset);
    FOR_EACH_ITEM (function, root, MODEL_FUNCTIONS)
        read_function(&model, module, function, opset);
    return module;
}
