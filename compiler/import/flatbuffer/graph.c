/* Builds a module from a TOSA flatbuffer. There, a block lists operators and tensors in any order
 * and links them by name, control flow names other blocks, and a variable is a tensor that
 * operators read and write. */
#include "import/flatbuffer/schema.h"
#include "import/syntax.h"
#include "ir/builtin.h"
#include "tosa/environment.h"

typedef struct {
    Table table;
    Vector inputs, outputs;
    int inputs_seen; /* how many inputs have had their producers built */
    bool is_started, is_built;
} Node;

typedef struct {
    Table table;
    bool is_shape_table;
    const char *name;
    const Type *type;
    const char *variable; /* its name, if it is one */
    Node *producer;
    Value *value;
} Tensor;

typedef struct {
    Context *ctx;
    Reader *reader;
    Op *func;
    Map blocks;    /* Tables, by their own names and by their regions' */
    Map variables; /* the declared ones, by name */
} Graph;

typedef struct Scope {
    Graph *graph;
    const struct Scope *outer;
    Table table;
    Map tensors; /* by interned name */
    Builder b;
} Scope;

static void build_block(Graph *graph, const Scope *outer, Table table, Block *block);

static Op *create(const Scope *scope, const OpDef *def, int operand_count, Value *const *operands,
                  int result_count, const Type *const *types)
{
    reader_count_op(scope->graph->reader, scope->b.loc);
    return op_create(&scope->b, def, operand_count, operands, result_count, types);
}

/* The upgrade splits the type into `type` and `var_shape`. */
static void declare_variable(Graph *graph, Tensor *tensor)
{
    Context *ctx = graph->ctx;
    const char *name = table_string(tensor->table, TENSOR_VARIABLE_NAME);
    tensor->variable = *name ? name : tensor->name;
    if (map_get(&graph->variables, tensor->variable))
        return;
    Builder b = builder_before(ctx, graph->func);
    b.loc = table_loc(tensor->table);
    Op *op = op_create(&b, &tosa_ops[TOSA_VARIABLE].def, 0, NULL, 0, NULL);
    op_set_attr(ctx, op, "sym_name", attr_string(ctx, tensor->variable));
    op_set_attr(ctx, op, "type", attr_type(ctx, tensor->type));
    const Attr *initial = schema_data(tensor->table, tensor->type, false);
    if (initial)
        op_set_attr(ctx, op, "initial_value", initial);
    map_put(ctx, &graph->variables, tensor->variable, op);
}

static void index_tensors(Scope *scope, bool are_shapes)
{
    Context *ctx = scope->b.ctx;
    const Vector tables =
        table_vector(scope->table, are_shapes ? BLOCK_SHAPES : BLOCK_TENSORS, OFFSET_SIZE);
    for (int i = 0; i < tables.count; i++) {
        Tensor *tensor = NEW(ctx, Tensor);
        tensor->table = vector_table(tables, i);
        tensor->is_shape_table = are_shapes;
        tensor->name = table_string(tensor->table, are_shapes ? SHAPE_NAME : TENSOR_NAME);
        tensor->type =
            are_shapes ? schema_shape_type(tensor->table) : schema_tensor_type(tensor->table);
        if (map_get(&scope->tensors, tensor->name))
            table_fail(tensor->table, "a block has two tensors named %s",
                       quoted_name(ctx, tensor->name));
        if (!are_shapes && table_int(tensor->table, TENSOR_IS_VARIABLE, 1, false))
            declare_variable(scope->graph, tensor);
        map_put(ctx, &scope->tensors, tensor->name, tensor);
    }
}

static Tensor *named_tensor(const Scope *scope, Vector names, int index)
{
    const char *name = vector_string(names, index);
    Tensor *tensor = map_get(&scope->tensors, name);
    if (tensor)
        return tensor;
    /* Early versions of Arm's serializer let a block use what the blocks around it have made. */
    for (const Scope *outer = scope->outer; outer; outer = outer->outer) {
        tensor = map_get(&outer->tensors, name);
        if (tensor && (tensor->value || tensor->variable))
            return tensor;
    }
    table_fail((Table){names.file, names.at}, "the block has no tensor named %s",
               quoted_name(scope->b.ctx, name));
}

static Value *build_data(const Scope *scope, const Tensor *tensor)
{
    Context *ctx = scope->b.ctx;
    const Attr *data = schema_data(tensor->table, tensor->type, tensor->is_shape_table);
    if (!data)
        table_fail(tensor->table, "tensor %s has no data, and no operator makes it before its use",
                   quoted_name(ctx, tensor->name));
    const TosaCode code = tensor->type->kind == TYPE_SHAPE ? TOSA_CONST_SHAPE : TOSA_CONST;
    Op *op = create(scope, &tosa_ops[code].def, 0, NULL, 1, &tensor->type);
    op_set_attr(ctx, op, "values", data);
    return op_result(op);
}

static Value *read_tensor(const Scope *scope, Tensor *tensor)
{
    if (tensor->variable) {
        Op *op = create(scope, &tosa_ops[TOSA_VARIABLE_READ].def, 0, NULL, 1, &tensor->type);
        op_set_attr(scope->b.ctx, op, "name", attr_string(scope->b.ctx, tensor->variable));
        return op_result(op);
    }
    if (!tensor->value)
        tensor->value = build_data(scope, tensor);
    return tensor->value;
}

static void write_tensor(const Scope *scope, Tensor *tensor, Value *value)
{
    if (tensor->variable) {
        Op *op = create(scope, &tosa_ops[TOSA_VARIABLE_WRITE].def, 1, &value, 0, NULL);
        op_set_attr(scope->b.ctx, op, "name", attr_string(scope->b.ctx, tensor->variable));
    } else if (tensor->value) {
        table_fail(tensor->table, "tensor %s is written twice",
                   quoted_name(scope->b.ctx, tensor->name));
    } else {
        tensor->value = value;
    }
}

static Value **read_tensors(const Scope *scope, Vector names)
{
    Value **values = NEW_ARRAY(scope->b.ctx, Value *, names.count);
    for (int i = 0; i < names.count; i++)
        values[i] = read_tensor(scope, named_tensor(scope, names, i));
    return values;
}

/* The attribute table of control flow names the blocks, in the order of the op's regions. */
static void build_regions(const Scope *scope, Op *op, Table attribute)
{
    Graph *graph = scope->graph;
    op_add_regions(graph->ctx, op, tosa_ops[tosa_code(op)].region_count);
    for (int r = 0; r < op->region_count; r++) {
        const char *name = table_string(attribute, r);
        const Table *block = map_get(&graph->blocks, name);
        if (!block)
            table_fail(attribute, "there is no block named %s", quoted_name(graph->ctx, name));
        build_block(graph, scope, *block, &op->regions[r]);
    }
}

static void build_operator(const Scope *scope, const Node *node, TosaCode code)
{
    const Type **types = NEW_ARRAY(scope->b.ctx, const Type *, node->outputs.count);
    for (int i = 0; i < node->outputs.count; i++)
        types[i] = named_tensor(scope, node->outputs, i)->type;
    Op *op = create(scope, &tosa_ops[code].def, node->inputs.count,
                    read_tensors(scope, node->inputs), node->outputs.count, types);
    schema_add_attrs(op, node->table);
    build_regions(scope, op, table_child(node->table, OPERATOR_ATTRIBUTE));
    for (int i = 0; i < op->result_count; i++)
        write_tensor(scope, named_tensor(scope, node->outputs, i), &op->results[i]);
}

static void build_node(Scope *scope, const Node *node)
{
    const TosaCode code = schema_op_code(node->table);
    const char *layer = schema_layer(node->table);
    if (!layer && node->outputs.count)
        layer = vector_string(node->outputs, 0);
    scope->b.loc = table_loc(node->table);
    scope->b.loc.origin = layer ? origin_name(scope->b.ctx, layer, NULL) : NULL;
    if (code == TOSA_VARIABLE)
        return;
    if (code == TOSA_CONST || code == TOSA_CONST_SHAPE) {
        Tensor *output = named_tensor(scope, node->outputs, 0);
        write_tensor(scope, output, build_data(scope, output));
    } else if (code == TOSA_VARIABLE_READ || code == TOSA_VARIABLE_WRITE) {
        write_tensor(scope, named_tensor(scope, node->outputs, 0),
                     read_tensor(scope, named_tensor(scope, node->inputs, 0)));
    } else {
        build_operator(scope, node, code);
    }
}

static Node *index_nodes(const Scope *scope, Vector operators)
{
    Node *nodes = NEW_ARRAY(scope->b.ctx, Node, operators.count);
    for (int i = 0; i < operators.count; i++) {
        const Table table = vector_table(operators, i);
        nodes[i] = (Node){.table = table,
                          .inputs = table_vector(table, OPERATOR_INPUTS, OFFSET_SIZE),
                          .outputs = table_vector(table, OPERATOR_OUTPUTS, OFFSET_SIZE)};
        for (int k = 0; k < nodes[i].outputs.count; k++)
            named_tensor(scope, nodes[i].outputs, k)->producer = &nodes[i];
    }
    return nodes;
}

/* Builds the operators in the file's order, which orders the reads and writes of variables. An
 * operator's producers are built first if the file lists them later. */
static void build_nodes(Scope *scope)
{
    const Vector operators = table_vector(scope->table, BLOCK_OPERATORS, OFFSET_SIZE);
    Node *nodes = index_nodes(scope, operators);
    VEC(Node *) stack = {0};
    for (int i = operators.count - 1; i >= 0; i--)
        VEC_PUSH(scope->b.ctx, &stack, &nodes[i]);
    while (stack.count) {
        Node *node = VEC_LAST(&stack);
        node->is_started = true;
        if (node->inputs_seen == node->inputs.count) {
            if (!node->is_built)
                build_node(scope, node);
            VEC_POP(&stack)->is_built = true;
            continue;
        }
        const Tensor *input = named_tensor(scope, node->inputs, node->inputs_seen++);
        if (input->variable || input->value || !input->producer || input->producer->is_built)
            continue;
        if (input->producer->is_started)
            table_fail(node->table, "tensor %s depends on itself",
                       quoted_name(scope->b.ctx, input->name));
        VEC_PUSH(scope->b.ctx, &stack, input->producer);
    }
}

static void build_block(Graph *graph, const Scope *outer, Table table, Block *block)
{
    const Loc loc = table_loc(table);
    Scope scope = {.graph = graph,
                   .outer = outer,
                   .table = table,
                   .b = builder_at_end(graph->ctx, block, loc)};
    reader_enter(graph->reader, loc);
    index_tensors(&scope, false);
    index_tensors(&scope, true);
    const Vector inputs = table_vector(table, BLOCK_INPUTS, OFFSET_SIZE);
    for (int i = 0; i < inputs.count; i++) {
        Tensor *input = named_tensor(&scope, inputs, i);
        write_tensor(&scope, input, block_add_argument(graph->ctx, block, input->type));
    }
    build_nodes(&scope);
    scope.b.loc = loc;
    const Vector outputs = table_vector(table, BLOCK_OUTPUTS, OFFSET_SIZE);
    const OpDef *terminator = outer ? &tosa_ops[TOSA_YIELD].def : &builtin_ops[BUILTIN_RETURN];
    create(&scope, terminator, outputs.count, read_tensors(&scope, outputs), 0, NULL);
    map_clear(graph->ctx, &scope.tensors);
    reader_leave(graph->reader);
}

/* Returns the block named "main", or else the first. */
static Table index_blocks(Graph *graph, Table root)
{
    const Vector regions = table_vector(root, GRAPH_REGIONS, OFFSET_SIZE);
    for (int r = 0; r < regions.count; r++) {
        const Table region = vector_table(regions, r);
        const Vector blocks = table_vector(region, REGION_BLOCKS, OFFSET_SIZE);
        for (int i = blocks.count - 1; i >= 0; i--) {
            Table *block = NEW(graph->ctx, Table);
            *block = vector_table(blocks, i);
            map_put(graph->ctx, &graph->blocks, table_string(*block, BLOCK_NAME), block);
            const char *region_name = table_string(region, REGION_NAME);
            if (i == 0 && !map_get(&graph->blocks, region_name))
                map_put(graph->ctx, &graph->blocks, region_name, block);
        }
    }
    const Table *named_main = map_get(&graph->blocks, intern(graph->ctx, "main"));
    if (named_main)
        return *named_main;
    return vector_table(table_vector(vector_table(regions, 0), REGION_BLOCKS, OFFSET_SIZE), 0);
}

static const Attr *port_names(Context *ctx, Vector names)
{
    const Attr **dicts = NEW_ARRAY(ctx, const Attr *, names.count);
    for (int i = 0; i < names.count; i++)
        dicts[i] = port_named(ctx, vector_string(names, i));
    return attr_array(ctx, names.count, dicts);
}

Op *read_tosa_flatbuffer(Reader *reader)
{
    Context *ctx = reader->ctx;
    const Table root = flatbuffer_open(reader, "TOSA flatbuffer");
    const char *version = schema_version(root);
    Graph graph = {.ctx = ctx, .reader = reader};
    const Table entry = index_blocks(&graph, root);
    Op *module = module_create(ctx, table_loc(root));
    op_set_attr(ctx, module, FLATBUFFER_VERSION_ATTR, attr_string(ctx, version));
    Op *func = graph.func = reader_add_function(reader, module, table_loc(entry), "main");
    build_block(&graph, NULL, entry, &func->regions[0]);
    func_update_type(ctx, func);
    op_set_attr(ctx, func, "arg_attrs",
                port_names(ctx, table_vector(entry, BLOCK_INPUTS, OFFSET_SIZE)));
    op_set_attr(ctx, func, "res_attrs",
                port_names(ctx, table_vector(entry, BLOCK_OUTPUTS, OFFSET_SIZE)));
    return module;
}
